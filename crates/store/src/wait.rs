//! Waiting for another process, for as long as it takes.

use super::error::{Result, StoreError, classify};
use super::{Sql, Store};
use rusqlite::ErrorCode;
use std::time::{Duration, Instant};

/// Writes of a process that is not suspended end well within this.
const QUIET: Duration = Duration::from_secs(1);
const REMINDER: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(10);

/// What a user of the store would want to be told. A wait is told after a second, and then each minute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// Another process is in the middle of a write.
    WaitingForWriter,
    /// The store has to be upgraded, and an older version is driving this run in it.
    WaitingForOlderVersion { run: String },
    /// Older versions can no longer open the store.
    Upgraded { format: i32 },
}

pub(super) struct Wait<'a> {
    store: &'a Store,
    began: Instant,
    next_notice: Duration,
}

impl<'a> Wait<'a> {
    pub fn new(store: &'a Store) -> Self {
        Wait {
            store,
            began: Instant::now(),
            next_notice: QUIET,
        }
    }

    /// To be called between attempts.
    pub fn pause(&mut self, reason: Notice) -> Result<()> {
        let waited = self.began.elapsed();
        if waited >= QUIET && self.store.stop.borrow().is_stopped() {
            return Err(StoreError::Stopped);
        }
        if waited >= self.next_notice {
            self.next_notice = waited + REMINDER;
            self.store.tell(&reason);
        }
        std::thread::sleep(PAUSE);
        Ok(())
    }
}

impl Store {
    /// Repeats `attempt` until no other process is in its way.
    pub(super) fn when_free<T>(&self, mut attempt: impl FnMut() -> Sql<T>) -> Result<T> {
        let mut wait = Wait::new(self);
        loop {
            match attempt() {
                Err(error) if is_busy(&error) => wait.pause(Notice::WaitingForWriter)?,
                done => return done.map_err(|cause| classify(&self.path, cause)),
            }
        }
    }

    pub(super) fn tell(&self, notice: &Notice) {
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
