//! What is written while a run is driven.

use super::error::Result;
use super::rows::unix_time;
use super::writer::RunWriter;
use super::{RunKey, Store};
use crate::record::{Counters, Status};
use cake_proto::{Details, Played, ResourceSample};

/// In a duel, what is said of a cell holds for its mirror, the next cell, too.
#[derive(Clone, Debug)]
pub enum Entry {
    Batch {
        cell: usize,
        start: u64,
        played: Played,
        /// One for each side, or none at all.
        details: Vec<Details>,
        sample: ResourceSample,
        audit_due: bool,
    },
    /// The stopping rule ended these cells. Games played past that point are forgotten.
    Stopped {
        cells: std::ops::Range<usize>,
        games: u64,
    },
    Audited {
        cell: usize,
        start: u64,
    },
    /// The results could not be compared. The audit is no longer due, and vouches for nothing.
    AuditSkipped {
        cell: usize,
        start: u64,
    },
}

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
            (row.status, row.cause) = (Status::Interrupted, None);
            row.put(db)
        })
    }

    /// Writes all or nothing.
    pub fn commit(
        &self,
        run: &RunKey,
        entries: Vec<Entry>,
        state: &RunState,
    ) -> Result<AfterCommit> {
        self.write_run(run, |db, mut row| {
            (row.counters, row.wall_seconds) = (state.counters, state.wall_seconds);
            (row.on_broker, row.in_flight) = (state.on_broker, state.in_flight as u64);
            row.workers_attached = state.workers as u64;
            if entries
                .iter()
                .any(|entry| matches!(entry, Entry::Batch { .. }))
            {
                row.last_batch_at = Some(unix_time());
            }
            let after = match row.status {
                Status::Cancelled => AfterCommit::Cancelled,
                _ => AfterCommit::Continue,
            };
            let mut writer = RunWriter::new(db, row);
            writer.apply(entries)?;
            writer.finish()?;
            Ok(after)
        })
    }

    pub fn end(&self, run: &RunKey, ending: &Ending) -> Result<()> {
        self.write_run(run, |db, mut row| {
            (row.in_flight, row.workers_attached) = (0, 0);
            (row.status, row.cause) = match ending {
                Ending::Complete => (Status::Complete, None),
                Ending::Failed(cause) | Ending::Distrusted { cause, .. } => {
                    (Status::Failed, Some(cause.clone()))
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
