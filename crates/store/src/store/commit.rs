//! What is written while a run is driven.

use super::Store;
use crate::error::Result;
use crate::record::{Counters, RunKey};
use crate::schema::run::StoredStatus;
use crate::tables::unix_time;
use crate::writer::{ResultChange, RunWriter};

/// What a commit found out about its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterCommit {
    Continue,
    Cancelled,
}

/// The state of a run that is being driven.
#[derive(Clone, Copy, Debug)]
pub struct RunState {
    pub counters: Counters,
    pub wall_seconds: f64,
    pub on_broker: bool,
    pub in_flight: usize,
    pub workers: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    Failed(String),
    /// An audit failed, so all that this worker played is discarded, with whatever has been merged
    /// with it.
    Distrusted {
        worker: String,
        cause: String,
    },
}

impl Store {
    /// Makes a cancelled or failed run unfinished again.
    pub fn reopen(&self, run: &RunKey) -> Result<()> {
        self.write_run(run, |db, mut row| {
            row.status = StoredStatus::Unfinished;
            row.cause = None;
            row.put(db)
        })
    }

    /// Writes all or nothing.
    pub fn commit(
        &self,
        run: &RunKey,
        changes: Vec<ResultChange>,
        state: &RunState,
    ) -> Result<AfterCommit> {
        self.let_others_in()?;
        self.write_run(run, |db, mut row| {
            row.counters = state.counters.into();
            row.wall_seconds = state.wall_seconds;
            row.on_broker = state.on_broker;
            row.in_flight = state.in_flight as u64;
            row.workers_attached = state.workers as u64;
            if changes
                .iter()
                .any(|change| matches!(change, ResultChange::Batch { .. }))
            {
                row.last_batch_at = Some(unix_time());
            }
            let after = match row.status {
                StoredStatus::Cancelled => AfterCommit::Cancelled,
                _ => AfterCommit::Continue,
            };
            let mut writer = RunWriter::new(db, row);
            writer.apply(changes)?;
            writer.finish()?;
            Ok(after)
        })
    }

    pub fn end(&self, run: &RunKey, ending: &Ending) -> Result<()> {
        self.write_run(run, |db, mut row| {
            row.in_flight = 0;
            row.workers_attached = 0;
            (row.status, row.cause) = match ending {
                Ending::Complete => (StoredStatus::Complete, None),
                Ending::Failed(cause) | Ending::Distrusted { cause, .. } => {
                    (StoredStatus::Failed, Some(cause.clone()))
                }
            };
            let mut writer = RunWriter::new(db, row);
            match ending {
                Ending::Complete => writer.merge_all()?,
                Ending::Distrusted { worker, .. } => writer.discard_worker(worker)?,
                Ending::Failed(_) => {}
            }
            writer.finish()
        })
    }
}
