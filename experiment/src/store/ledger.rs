//! What a driver writes while a run goes on.

use super::error::Result;
use super::{Queried, RunKey, Store};
use crate::record::Counters;
use cake_proto::{Details, Played, ResourceSample};
use rusqlite::{Connection, params};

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
    /// An audit failed, so nothing that this worker played can be trusted.
    Distrusted {
        worker: String,
        cause: String,
    },
}

impl Store {
    pub fn reopen(&self, run: &RunKey) -> Result<()> {
        self.write(|db| {
            Ok(db
                .execute(
                    "UPDATE runs SET status = 'unfinished', cause = NULL WHERE seq = ?",
                    [run.seq],
                )
                .map(drop)?)
        })
    }

    /// Writes all or nothing, and tells whether the run has been cancelled.
    pub fn commit(
        &self,
        run: &RunKey,
        entries: Vec<Entry>,
        state: &RunState,
    ) -> Result<AfterCommit> {
        self.write(|db| {
            for entry in entries {
                enter(db, run.seq, entry)?;
            }
            let Counters {
                duplicates,
                refused,
                failures,
                resent,
                audited,
            } = state.counters;
            let mut update = db.prepare_cached(
                "UPDATE runs SET duplicates = ?, refused = ?, failures = ?, resent = ?, audited = ?,
                     wall_seconds = ?, on_broker = ?, in_flight = ?, workers = ?
                 WHERE seq = ? RETURNING status = 'cancelled'",
            )?;
            let RunState {
                wall_seconds,
                on_broker,
                in_flight,
                workers,
                ..
            } = state;
            let values = params![
                duplicates,
                refused,
                failures,
                resent,
                audited,
                wall_seconds,
                on_broker,
                in_flight,
                workers,
                run.seq
            ];
            Ok(if update.query_row(values, |row| row.get(0))? {
                AfterCommit::Cancelled
            } else {
                AfterCommit::Continue
            })
        })
    }

    pub fn end(&self, run: &RunKey, ending: &Ending) -> Result<()> {
        self.write(|db| {
            let (status, cause) = match ending {
                Ending::Complete => ("complete", None),
                Ending::Failed(cause) => ("failed", Some(cause)),
                Ending::Distrusted { worker, cause } => {
                    forget_worker(db, run.seq, worker)?;
                    ("failed", Some(cause))
                }
            };
            db.execute(
                "UPDATE runs SET status = ?, cause = ?, in_flight = 0, workers = 0 WHERE seq = ?",
                params![status, cause, run.seq],
            )?;
            Ok(())
        })
    }
}

fn enter(db: &Connection, run: i64, entry: Entry) -> Queried<()> {
    match entry {
        Entry::Batch {
            cell,
            start,
            played,
            details,
            sample,
            audit_due,
        } => {
            let mut details = details.into_iter();
            let mut pentanomial = (played.sides.len() == 2)
                .then(|| serde_json::to_string(&played.pentanomial))
                .transpose()?;
            let mut sample_json = Some(serde_json::to_string(&sample)?);
            for (cell, mut side) in (cell..).zip(played.sides) {
                let records = std::mem::take(&mut side.records);
                let (games, wins, draws) = (side.tally.games, side.tally.wins, side.tally.draws);
                let audit_due = audit_due && sample_json.is_some();
                db.prepare_cached(
                    "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                )?
                .execute(params![
                    run,
                    cell,
                    start,
                    games,
                    wins,
                    draws,
                    sample.worker,
                    audit_due,
                    sample_json.take(),
                    pentanomial.take(),
                    format!(
                        "{{\"details\":{},{}",
                        serde_json::to_string(&details.next().unwrap_or_default())?,
                        &serde_json::to_string(&side)?[1..]
                    ),
                    records
                ])?;
                db.prepare_cached("UPDATE cells SET games = games + ?, wins = wins + ?, draws = draws + ? WHERE run = ? AND cell = ?")?
                    .execute(params![games, wins, draws, run, cell])?;
            }
        }
        Entry::Stopped { cells, games } => {
            for cell in cells {
                db.prepare_cached("DELETE FROM batches WHERE run = ? AND cell = ? AND start >= ?")?
                    .execute(params![run, cell, games])?;
                db.prepare_cached("UPDATE cells SET stopped_at = ? WHERE run = ? AND cell = ?")?
                    .execute(params![games, run, cell])?;
                recount(db, run, cell)?;
            }
        }
        Entry::Audited { cell, start } | Entry::AuditSkipped { cell, start } => {
            db.prepare_cached(
                "UPDATE batches SET audit_due = 0 WHERE run = ? AND cell = ? AND start = ?",
            )?
            .execute(params![run, cell, start])?;
        }
    }
    Ok(())
}

fn forget_worker(db: &Connection, run: i64, worker: &str) -> Queried<()> {
    let cells: std::collections::BTreeSet<usize> = db
        .prepare("DELETE FROM batches WHERE run = ? AND worker = ? RETURNING cell")?
        .query_map(params![run, worker], |row| row.get(0))?
        .collect::<rusqlite::Result<_>>()?;
    for cell in cells {
        db.execute(
            "UPDATE cells SET stopped_at = NULL WHERE run = ? AND cell = ?",
            params![run, cell],
        )?;
        recount(db, run, cell)?;
    }
    Ok(())
}

pub(super) fn recount(db: &Connection, run: i64, cell: usize) -> Queried<()> {
    db.prepare_cached(
        "UPDATE cells SET (games, wins, draws) = (
             SELECT coalesce(sum(games), 0), coalesce(sum(wins), 0), coalesce(sum(draws), 0)
             FROM batches WHERE run = ?1 AND cell = ?2)
         WHERE run = ?1 AND cell = ?2",
    )?
    .execute(params![run, cell])?;
    Ok(())
}
