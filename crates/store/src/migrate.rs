//! The formats of the store, and the way from each to the next.

use super::error::{Result, StoreError, classify, damaged, failure};
use super::lock::is_driven;
use super::wait::{Wait, is_busy};
use super::{Notice, Sql, Store, format1, open};
use rusqlite::{Connection, Transaction, TransactionBehavior, ffi};
use rusqlite_migration::{Error, M, Migrations};
use std::path::{Path, PathBuf};

/// `CAKE` in ASCII.
const APPLICATION_ID: i32 = 0x4341_4b45;
/// A change to the tables, or to the JSON in them, needs a higher number and a migration.
pub(super) const FORMAT: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    Blank,
    Format1,
    /// Without the tables of a service.
    Format2,
    Current,
}

impl Version {
    pub fn of_number(format: i32, path: &Path) -> Result<Version> {
        let path = || path.to_owned();
        match format {
            1 => Ok(Version::Format1),
            2 => Ok(Version::Format2),
            FORMAT => Ok(Version::Current),
            ..1 => Err(StoreError::Foreign { path: path() }),
            _ => Err(StoreError::NewerFormat {
                path: path(),
                format,
            }),
        }
    }
}

impl Store {
    /// An error unless the database is blank, or a store that this version can read.
    pub(super) fn version(&self) -> Result<Version> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        let header = || self.connection.query_row(query, [], |row| row.try_into());
        match self.when_free::<(i32, i32, i64)>(header)? {
            (0, 0, 0) => Ok(Version::Blank),
            (APPLICATION_ID, format, _) => Version::of_number(format, &self.path),
            _ => Err(StoreError::Foreign {
                path: self.path.clone(),
            }),
        }
    }

    /// Brings the store to the current format, once no older version drives a run in it.
    pub(super) fn upgrade(&self) -> Result<()> {
        let mut wait = Wait::new(self);
        while let Some(obstacle) = self.try_upgrade()? {
            wait.pause(obstacle)?;
        }
        Ok(())
    }

    /// Returns what is in the way, if anything.
    pub(super) fn try_upgrade(&self) -> Result<Option<Notice>> {
        let version = self.version()?;
        if version == Version::Current {
            return self.keep_log_on_close(false).map(|()| None);
        }
        // The migration has a connection of its own, which would not be refused.
        if self
            .connection
            .pragma_query_value(None, "query_only", |row| row.get(0))
            == Ok(true)
        {
            return Err(StoreError::ReadOnly {
                path: self.path.clone(),
            });
        }
        // Without the write lock, which that run needs to finish.
        if version == Version::Format1
            && let Some(run) = self.read(|db| match db.is_format_1 {
                true => driven_run(&db, &self.path),
                false => Ok(None),
            })?
        {
            return Ok(Some(Notice::WaitingForOlderVersion { run }));
        }
        match migrate(&self.path, version) {
            Ok(()) if version == Version::Blank => {}
            Ok(()) => {
                self.tell(&Notice::Upgraded { format: FORMAT });
                self.shrink();
            }
            // Another process may have been quicker.
            Err(error) if is_busy(&error) || self.version()? != version => {
                return Ok(Some(Notice::WaitingForWriter));
            }
            Err(error) => return Err(classify(&self.path, error)),
        }
        self.keep_log_on_close(false).map(|()| None)
    }

    /// Gives free pages back to the disk. If the disk is too full for that or the store is busy,
    /// nothing is lost, and the next deletion tries again.
    pub(super) fn shrink(&self) {
        let db = &self.connection;
        // A store that began in format 1 has to be rewritten once, to shrink by itself from then on.
        if db.pragma_query_value(None, "auto_vacuum", |row| row.get(0)) == Ok(0) {
            let _ = db.execute_batch("PRAGMA auto_vacuum = FULL; VACUUM");
        }
        let _ = db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }
}

/// A store without runs, in memory.
pub(super) fn empty() -> Sql<Connection> {
    let mut connection = Connection::open_in_memory()?;
    to_latest(&mut connection, PathBuf::new())?;
    Ok(connection)
}

fn migrate(path: &Path, from: Version) -> Sql<()> {
    let mut connection = open::connect(path)?;
    if from == Version::Blank {
        connection.execute_batch("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")?;
    }
    to_latest(&mut connection, path.to_owned())
}

/// In one transaction, so a process that is killed leaves the store as it was.
fn to_latest(connection: &mut Connection, path: PathBuf) -> Sql<()> {
    let convert = move |db: &Transaction| {
        // An older version may have begun a run since we looked.
        if driven_run(db, &path)?.is_some() {
            return Err(failure(ffi::SQLITE_BUSY, "a run is being driven").into());
        }
        Ok(format1::convert(db)?)
    };
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    Migrations::new(vec![
        M::up(include_str!("format1.sql")),
        M::up_with_hook(include_str!("format2.sql"), convert),
        M::up(include_str!("format3.sql")),
    ])
    .to_latest(connection)
    .map_err(|error| match error {
        Error::RusqliteError { err, .. } => err,
        other => damaged(other),
    })
}

fn driven_run(db: &Connection, store: &Path) -> Sql<Option<String>> {
    Ok(format1::ids(db)?
        .into_iter()
        .find(|id| is_driven(store, id)))
}
