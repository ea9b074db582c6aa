//! How a store survives a crash in the middle of a write.
//!
//! A store that is made on a local disk has a write-ahead log, with which nobody waits to read. That
//! log needs memory that all its users share, so a store on any other file system has a rollback
//! journal. It never goes back to a log, because a file server sees the same file as a local one.

use super::open::connect;
use super::upgrade::Header;
use super::wait::is_busy;
use super::{Store, side_file};
use crate::Sql;
use crate::error::{Result, StoreError};
use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_LOG_ON_CLOSE;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Another process that is giving the log up needs much less time than this.
const LOG_PATIENCE: Duration = Duration::from_secs(5);
/// A connection that waits for the store tries again within this time.
const TURN_FOR_OTHERS: Duration = Duration::from_millis(30);

/// Whether the file is known to be on a disk of this machine. A rollback journal is safe everywhere,
/// so an unknown file system counts as a network's.
#[cfg(target_os = "linux")]
fn is_on_local_disk(path: &Path) -> bool {
    /// These are the numbers by which the kernel tells its file systems apart.
    const LOCAL: [u32; 12] = [
        0x0000_ef53, // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683e, // Btrfs
        0x2fc1_2fc1, // ZFS
        0xf2f5_2010, // F2FS
        0xca45_1a4e, // bcachefs
        0x3153_464a, // JFS
        0x0102_1994, // tmpfs
        0x794c_7630, // overlayfs
        0x0000_4d44, // FAT
        0x2011_bab0, // exFAT
        0x7366_746e, // NTFS
    ];
    rustix::fs::statfs(path).is_ok_and(|disk| LOCAL.contains(&(disk.f_type as u32)))
}

/// Whether the file is known to be on a disk of this machine.
#[cfg(not(target_os = "linux"))]
fn is_on_local_disk(path: &Path) -> bool {
    const MNT_LOCAL: u64 = 0x1000;
    rustix::fs::statfs(path).is_ok_and(|disk| u64::from(disk.f_flags) & MNT_LOCAL != 0)
}

impl Store {
    /// Chooses the journal for `connection`, which is about to make or upgrade the store while the
    /// store's own connection reads it.
    pub(super) fn choose_journal(&self, connection: &Connection) -> Result<()> {
        let setting = if is_on_local_disk(&self.path) {
            "PRAGMA journal_mode = WAL"
        } else {
            // The changes wait in memory until the commit, as writing them would shut the reader out.
            "PRAGMA cache_spill = OFF"
        };
        self.when_free(|| connection.execute_batch(setting))
    }

    /// Gives a store that is not on a local disk a rollback journal, if it has a write-ahead log.
    /// This comes before the store's own connection reads anything.
    pub(super) fn make_journal_safe(&self) -> Result<()> {
        if is_on_local_disk(&self.path) {
            return Ok(());
        }
        let began = Instant::now();
        let is_log_in_use = || began.elapsed() > LOG_PATIENCE && log_of(&self.path).exists();
        self.when_free(|| match give_up_log(&self.path) {
            Err(error) if is_busy(&error) && is_log_in_use() => Ok(Err(StoreError::LogInUse {
                path: self.path.clone(),
            })),
            outcome => outcome.map(Ok),
        })?
    }

    /// With a log, a commit survives kill -9 without waiting for the disk, and a power cut costs only
    /// the last batches. Without one, a commit must wait, or a power cut could damage the store.
    pub(super) fn sync_as_usual(&self) -> Result<()> {
        if self.has_write_ahead_log()? {
            self.set_sync("NORMAL")
        } else {
            self.set_sync("FULL")
        }
    }

    /// Makes each commit survive a power cut, with either journal.
    pub(super) fn sync_every_commit(&self) -> Result<()> {
        self.set_sync("EXTRA")
    }

    /// Without a log, a write shuts readers out. So a run on a slow disk, which would write all the
    /// time, pauses before each write.
    pub(super) fn let_others_in(&self) -> Result<()> {
        if !self.has_write_ahead_log()? {
            std::thread::sleep(TURN_FOR_OTHERS);
        }
        Ok(())
    }

    fn set_sync(&self, level: &str) -> Result<()> {
        self.when_free(|| self.connection.pragma_update(None, "synchronous", level))
    }

    fn has_write_ahead_log(&self) -> Result<bool> {
        self.when_free(|| is_in_log_mode(&self.connection))
    }
}

/// Moves the log into the file. Each attempt has a connection of its own, because two processes
/// that kept their locks while they waited would wait for each other.
fn give_up_log(path: &Path) -> Sql<()> {
    let connection = connect(path)?;
    connection.busy_timeout(Duration::ZERO)?;
    // In this mode SQLite reads a log without shared memory, and only if nobody else has it open.
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    connection.set_db_config(KEEP_LOG_ON_CLOSE, true)?;
    let is_ours = Header::of(&connection)?.known_format().is_some();
    if is_ours && is_in_log_mode(&connection)? {
        connection.set_db_config(KEEP_LOG_ON_CLOSE, false)?;
        connection.execute_batch("PRAGMA journal_mode = DELETE")?;
        // Nothing reads the log's index again, so it does no harm if it stays.
        let _ = std::fs::remove_file(side_file(path, "-shm"));
    }
    Ok(())
}

fn is_in_log_mode(connection: &Connection) -> Sql<bool> {
    let mode: String = connection.query_row("PRAGMA journal_mode", [], |row| row.get(0))?;
    Ok(mode == "wal")
}

pub(super) fn log_of(store: &Path) -> PathBuf {
    side_file(store, "-wal")
}
