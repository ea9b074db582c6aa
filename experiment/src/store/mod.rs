//! The SQLite store: the only truth about runs.

mod error;
mod gauges;
mod ledger;
mod lock;
mod open;
mod results;
mod runs;

pub use error::StoreError;
pub use gauges::RunGauges;
pub use ledger::{AfterCommit, Ending, Entry, RunState};
pub use lock::RunLock;
pub use results::{DueAudit, RecordedBatch};
pub use runs::{NewRun, Reuse};

use error::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use std::path::PathBuf;

pub struct Store {
    connection: Connection,
    path: PathBuf,
    stop: std::cell::RefCell<crate::StopToken>,
}

/// A run that was found in a store.
#[derive(Clone, Debug)]
pub struct RunKey {
    seq: i64,
    pub id: String,
}

/// SQLite's errors, and those of the JSON that it holds.
type Queried<T> = Result<T, Box<dyn std::error::Error>>;

impl Store {
    /// Once `stop` is stopped, a wait for another process ends with [`StoreError::Stopped`].
    pub fn set_stop_token(&self, stop: crate::StopToken) {
        self.stop.replace(stop);
    }

    /// Runs `query` on one snapshot of the store.
    fn read<T>(&self, query: impl FnOnce(&Connection) -> Queried<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Deferred, query)
    }

    /// Makes all of a change or none.
    fn write<T>(&self, change: impl FnOnce(&Connection) -> Queried<T>) -> Result<T> {
        // A transaction that began by reading could not wait for another process's write.
        self.transaction(TransactionBehavior::Immediate, change)
    }

    fn transaction<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Connection) -> Queried<T>,
    ) -> Result<T> {
        let attempt = || -> Queried<T> {
            let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        };
        attempt().map_err(|cause| unusable(&self.path, cause))
    }
}

fn unusable(path: &std::path::Path, cause: impl std::fmt::Display) -> StoreError {
    StoreError::Unusable {
        path: path.to_owned(),
        cause: cause.to_string(),
    }
}
