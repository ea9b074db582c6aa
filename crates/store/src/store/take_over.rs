//! Copying the games of an earlier run into a new one.

use super::Store;
use crate::Sql;
use crate::error::Result;
use crate::record::RunKey;
use crate::schema::run::{RunRow, StoredStatus, WorkerRow};
use crate::tables::batches::BatchRow;
use crate::writer::RunWriter;
use rusqlite::Connection;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Which cells of an earlier run a new run takes over. [`crate::reuse::find`] works that out.
#[derive(Clone, Debug)]
pub struct TakeOver {
    pub(crate) source: RunKey,
    /// For a cell of the earlier run, the same cell of the new plan and the most games that it takes.
    pub(crate) targets: HashMap<usize, (usize, u64)>,
}

impl TakeOver {
    /// The new cell that takes these games of the earlier run's `cell`. A tally cannot be split.
    pub(crate) fn target(&self, cell: usize, games: &Range<u64>) -> Option<usize> {
        let &(target, cap) = self.targets.get(&cell)?;
        (games.end <= cap).then_some(target)
    }

    /// What is trusted is decided again here, as the earlier run may still be going on.
    pub(super) fn copy_games(&self, db: &Connection, writer: &mut RunWriter) -> Sql<()> {
        let Some(from) = RunRow::get(db, &self.source)? else {
            return Ok(());
        };
        each_trusted(db, &from, |batch| {
            match self.target(batch.cell, &batch.games) {
                Some(cell) => writer.take_over(&from, batch, cell),
                None => Ok(()),
            }
        })
    }
}

impl Store {
    /// The cell and the games of each row that another run may take over.
    pub(crate) fn trusted_games(&self, run: &RunKey) -> Result<Vec<(usize, Range<u64>)>> {
        let mut trusted = Vec::new();
        self.read_run(run, |db, run| {
            each_trusted(db, &run, |batch| {
                trusted.push((batch.cell, batch.games));
                Ok(())
            })
        })?;
        Ok(trusted)
    }
}

/// Visits all rows of a complete run. Of another, it leaves out those of workers that have an audit
/// due, or whose last audit could not be compared.
fn each_trusted(
    db: &Connection,
    run: &RunRow,
    mut visit: impl FnMut(BatchRow) -> Sql<()>,
) -> Sql<()> {
    let mut suspects = HashSet::new();
    if run.status != StoredStatus::Complete {
        BatchRow::each(db, run, |batch| {
            suspects.extend(batch.sums.workers.into_keys().filter(|_| batch.audit_due));
            Ok(())
        })?;
        let unverified = WorkerRow::all(db, run)?
            .into_iter()
            .filter(|row| row.is_unverified);
        suspects.extend(unverified.map(|row| row.totals.id));
    }
    BatchRow::each(db, run, |batch| {
        if batch.sums.workers.keys().any(|id| suspects.contains(id)) {
            return Ok(());
        }
        visit(BatchRow {
            audit_due: false,
            ..batch
        })
    })
}
