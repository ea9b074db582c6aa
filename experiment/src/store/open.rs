//! Finding a store, making one, and refusing a file that is not one.

use super::error::{Result, StoreError};
use super::{Queried, Store, unusable};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// `CAKE` in ASCII.
const APPLICATION_ID: i32 = 0x4341_4b45;
/// A change to the schema, or to the JSON in it, needs a higher number and a migration.
const FORMAT: i32 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const FOREIGN: &str = "it is not a Cake Arena store, and was left as it is; name another with --db";

impl Store {
    /// `cake-arena/runs.db` in the user's data folder.
    pub fn default_path() -> Result<PathBuf> {
        use etcetera::BaseStrategy;
        let folders = etcetera::choose_base_strategy().map_err(|_| StoreError::NoHome)?;
        Ok(folders.data_dir().join("cake-arena/runs.db"))
    }

    /// For a caller that only looks: a store that does not exist is empty, and is not made.
    pub fn open_existing(path: &Path) -> Result<Store> {
        if path.try_exists().map_err(|cause| unusable(path, cause))? {
            return Store::open(path);
        }
        let connection = Connection::open_in_memory().map_err(|cause| unusable(path, cause))?;
        Store {
            connection,
            path: path.to_owned(),
            stop: Default::default(),
        }
        .ready()
    }

    /// Makes the store and its folder if need be.
    pub fn open(path: &Path) -> Result<Store> {
        let connect = || -> Queried<Store> {
            if path.is_dir() {
                return Err("it is a folder; --db names a file".into());
            }
            // Absolute, so that SQLite takes no name for a URI or for `:memory:`.
            let path = std::path::absolute(path)?;
            std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
            // SQLite takes a file of one byte for an empty one.
            if path
                .metadata()
                .is_ok_and(|file| file.len() == 1 || !file.is_file())
            {
                return Err(FOREIGN.into());
            }
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
                | OpenFlags::SQLITE_OPEN_CREATE
                | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(&path, flags)?;
            // Canonical, so that two names of one store share their runs' locks.
            Ok(Store {
                connection,
                path: path.canonicalize()?,
                stop: Default::default(),
            })
        };
        connect().map_err(|cause| unusable(path, cause))?.ready()
    }

    fn ready(self) -> Result<Store> {
        self.connection
            .busy_timeout(BUSY_TIMEOUT)
            .map_err(|cause| unusable(&self.path, cause))?;
        let is_new = self.read(is_blank)?;
        self.configure(is_new)
            .map_err(|cause| unusable(&self.path, cause))?;
        if is_new {
            self.write(|db| {
                // Another process may have been quicker.
                if is_blank(db)? {
                    db.execute_batch(include_str!("schema.sql"))?;
                    db.pragma_update(None, "application_id", APPLICATION_ID)?;
                    db.pragma_update(None, "user_version", FORMAT)?;
                }
                Ok(())
            })?;
        }
        Ok(self)
    }

    /// With a write-ahead log, a commit survives kill -9 without waiting for the disk. A power cut
    /// may cost the last batches, which `resume` plays again, but leaves the store whole.
    fn configure(&self, is_new: bool) -> rusqlite::Result<()> {
        self.connection
            .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
        let began = Instant::now();
        while is_new && let Err(error) = self.connection.pragma_update(None, "journal_mode", "WAL")
        {
            // This one statement ignores the busy timeout.
            if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy)
                || began.elapsed() > BUSY_TIMEOUT
            {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }
}

/// An error unless the database is blank, or a store that this version can read.
fn is_blank(db: &Connection) -> Queried<bool> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match db.query_row(query, [], |row| <(i32, i32, i64)>::try_from(row)) {
        Ok((0, 0, 0)) => Ok(true),
        Ok((APPLICATION_ID, FORMAT, _)) => Ok(false),
        Ok((APPLICATION_ID, format, _)) if format > FORMAT => Err(format!(
            "it is of the newer format {format}, and this coordinator ({}) reads format {FORMAT}; upgrade it",
            env!("CARGO_PKG_VERSION")
        )
        .into()),
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => Err(error.into()),
        _ => Err(FOREIGN.into()),
    }
}
