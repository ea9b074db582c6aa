//! The SQLite store: the only truth about runs. `docs/store.md` describes its format.

mod access;
mod batches;
mod checksum;
mod commit;
mod error;
mod format1;
mod gauges;
mod labels;
mod league;
mod lock;
mod migrate;
mod moves;
mod open;
mod plans;
pub mod record;
mod results;
pub mod reuse;
mod rows;
mod runs;
mod served;
#[cfg(test)]
mod tests;
mod uploads;
mod wait;
mod writer;

pub use access::{Credential, CredentialKind, Role};
pub use commit::{AfterCommit, Ending, Entry, RunState};
pub use error::StoreError;
pub use gauges::{CellGauges, RunGauges};
pub use league::LeagueRows;
pub use lock::RunLock;
pub use lock::ServiceLock;
pub use open::StoreOptions;
pub use results::{DueAudit, RecordedBatch};
pub use runs::NewRun;
pub use served::{DueRun, Request};
pub use uploads::{Upload, UploadQuota};
pub use wait::Notice;

use cake_plan::StopToken;
use error::Result;
use migrate::Version;
use rows::RunRow;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use std::cell::RefCell;
use std::path::{Path, PathBuf};

/// One connection to a store. Any number of threads and processes can each have one.
pub struct Store {
    connection: Connection,
    path: PathBuf,
    options: StoreOptions,
    stop: RefCell<StopToken>,
}

/// A run that was found in a store.
#[derive(Clone, Debug)]
pub struct RunKey {
    seq: i64,
    pub id: String,
}

/// The result of a query. [`error::classify`] makes its error a [`StoreError`].
type Sql<T> = rusqlite::Result<T>;

/// A transaction, and the format that the store has during it.
#[derive(Clone, Copy)]
struct Db<'a> {
    connection: &'a Connection,
    is_format_1: bool,
}

impl std::ops::Deref for Db<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection
    }
}

impl Store {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Once `stop` is stopped, a wait for another process ends with [`StoreError::Stopped`].
    /// What needs no wait, or one of under a second, still succeeds.
    pub fn set_stop_token(&self, stop: StopToken) {
        self.stop.replace(stop);
    }

    /// As [`StoreOptions::owner`], for a connection that serves one person after another.
    pub fn set_owner(&mut self, name: &str) {
        self.options.owner = Some(name.to_owned());
    }

    /// Another connection to this store with the same options, for another thread.
    pub fn for_another_thread(&self) -> Result<Store> {
        self.options.open(&self.path)
    }

    /// The path for commands in reports, unless they find the store without it.
    pub fn path_to_show(&self) -> Option<PathBuf> {
        let path = std::path::absolute(&self.path).ok()?;
        (!self.options.is_served && Store::default_path().ok().as_ref() != Some(&path))
            .then_some(path)
    }

    /// Runs `query` on one snapshot of the store.
    fn read<T>(&self, query: impl FnOnce(Db) -> Sql<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Deferred, query)
    }

    /// Makes all of a change or none.
    fn write<T>(&self, change: impl FnOnce(Db) -> Sql<T>) -> Result<T> {
        // A transaction that began by reading could not wait for another process's write.
        self.transaction(TransactionBehavior::Immediate, change)
    }

    /// As [`Self::write`], and the change survives a power cut.
    fn write_durably<T>(&self, change: impl FnOnce(Db) -> Sql<T>) -> Result<T> {
        let set =
            |level| self.when_free(|| self.connection.pragma_update(None, "synchronous", level));
        set("FULL")?;
        let written = self.write(change);
        set("NORMAL").and(written)
    }

    fn read_run<T>(&self, run: &RunKey, query: impl FnOnce(Db, RunRow) -> Sql<T>) -> Result<T> {
        self.read(|db| RunRow::get(db, run)?.map(|row| query(db, row)).transpose())?
            .ok_or_else(|| self.no_such_run(&run.id))
    }

    fn write_run<T>(&self, run: &RunKey, change: impl FnOnce(Db, RunRow) -> Sql<T>) -> Result<T> {
        self.write(|db| RunRow::get(db, run)?.map(|row| change(db, row)).transpose())?
            .ok_or_else(|| self.no_such_run(&run.id))
    }

    fn transaction<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(Db) -> Sql<T>,
    ) -> Result<T> {
        // The format is read each time, as another process may have upgraded the store.
        let (transaction, format) = self.when_free(|| {
            let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
            let mut query = self.connection.prepare_cached("PRAGMA user_version")?;
            Ok((transaction, query.query_row([], |row| row.get(0))?))
        })?;
        let db = Db {
            connection: &self.connection,
            is_format_1: Version::of_number(format, &self.path)? == Version::Format1,
        };
        work(db)
            .and_then(|value| transaction.commit().map(|()| value))
            .map_err(|cause| error::classify(&self.path, cause))
    }

    fn no_such_run(&self, name: &str) -> StoreError {
        StoreError::NoSuchRun {
            run: name.to_owned(),
            owner: self.options.owner_name(),
            path: self.path.clone(),
        }
    }
}
