//! Waiting for another process, for as long as it takes.

use super::Store;
use crate::Sql;
use crate::error::{Result, StoreError, classify};
use rusqlite::ErrorCode;
use std::time::{Duration, Instant};

/// Writes of a process that is not suspended end well within this.
const QUIET: Duration = Duration::from_secs(1);
const REMINDER: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(10);

/// What a user of the store would want to be told. A wait is told after a second, and then each minute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoreNotice {
    /// Another process is in the middle of a write, or of a read on a network file system.
    WaitingForWriter,
    /// Older versions can no longer open the store.
    Upgraded { format: i32 },
    /// The upgrade found this run damaged. It is still listed, but can only be deleted.
    DamagedRun { run: String, cause: String },
}

impl Store {
    /// Repeats `attempt` until no other process is in its way.
    pub(super) fn when_free<T>(&self, mut attempt: impl FnMut() -> Sql<T>) -> Result<T> {
        let began = Instant::now();
        let mut next_notice = QUIET;
        loop {
            match attempt() {
                Err(error) if is_busy(&error) => {}
                done => return done.map_err(|cause| classify(&self.path, cause)),
            }
            let waited = began.elapsed();
            if waited >= QUIET && self.stop.borrow().is_stopped() {
                return Err(StoreError::Stopped);
            }
            if waited >= next_notice {
                next_notice = waited + REMINDER;
                self.tell(&StoreNotice::WaitingForWriter);
            }
            std::thread::sleep(PAUSE);
        }
    }

    pub(super) fn tell(&self, notice: &StoreNotice) {
        if let Some(listener) = &self.options.listener {
            listener(notice);
        }
    }
}

/// SQLite gives the second code if a process is suspended while it changes the log's index.
pub(super) fn is_busy(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseBusy | ErrorCode::FileLockingProtocolFailed)
    )
}
