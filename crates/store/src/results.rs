//! Reading what a run has recorded.

use super::batches::{BatchRow, Extent, add_each};
use super::checksum::check_count;
use super::error::{Result, StoreError};
use super::moves::MovesRow;
use super::plans::{self, StoredPlan};
use super::rows::{CellRow, RunRow, WorkerRow};
use super::{Db, RunKey, Sql, Store, format1};
use crate::record::{CellRecord, Digest, RunRecord, RunStatus, Status, WorkerRecord};
use cake_plan::stats::paired::Paired;
use cake_proto::{Details, Tally};
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

/// As much of a batch, or of several that are merged, as the scheduler needs to go on from it.
#[derive(Clone, Debug)]
pub struct RecordedBatch {
    /// A mirrored batch is of the first of its two cells.
    pub cell: usize,
    pub games: Range<u64>,
    pub wins: u64,
    pub paired: Paired,
}

/// A recorded batch that has yet to be played again.
#[derive(Clone, Debug, Default)]
pub struct DueAudit {
    pub worker: String,
    pub cell: usize,
    pub games: Range<u64>,
    /// One for each side.
    pub tallies: Vec<Tally>,
    /// One for each side. The default if the worker sent none.
    pub details: Vec<Details>,
}

impl Store {
    pub fn record(&self, run: &RunKey) -> Result<RunRecord> {
        self.read_with_status(run, |db, run| self.record_of(db, &run), |run| &run.summary)
    }

    /// As [`Self::record`], for showing single games, which a tuning does not keep.
    pub fn record_of_games(&self, run: &RunKey) -> Result<RunRecord> {
        let record = self.record(run)?;
        match record.plan.tuning() {
            Some(_) => Err(StoreError::other_kind(run, &record.plan, "single games")),
            None => Ok(record),
        }
    }

    /// Reads neither the run's cakes nor its batches.
    pub fn status(&self, run: &RunKey) -> Result<RunStatus> {
        let status = |db: Db, run: RunRow| {
            let is_running = self.status_of(&run) == Status::Running;
            let games_per_second = run.games_per_second().filter(|_| is_running);
            if db.is_format_1 {
                let status = RunStatus::from(&self.record_of(db, &run)?);
                return Ok(RunStatus {
                    games_per_second,
                    ..status
                });
            }
            let (mut digest, mut reused_from) = (Digest::default(), Vec::new());
            CellRow::each(db, &run, |cell| {
                digest.add_cell(cell.games, cell.checksum);
                reused_from.extend(cell.reused_from);
            })?;
            let plan = StoredPlan::get(db, &run)?;
            Ok(RunStatus {
                summary: self.summary_of(&run),
                digest: digest.finish(),
                workers: workers(db, &run)?,
                games_per_second,
                outline: plan.outline,
                listed_cakes: plan.lists.first().map(|list| list.cakes),
                reused_from,
            })
        };
        self.read_with_status(run, status, |run| &run.summary)
    }

    /// Visits the batches cell by cell, and within a cell in the order of their games. Consecutive
    /// ones may come merged: across a checkpoint only from game 0, in a complete run or taken over from one.
    pub fn each_batch(&self, run: &RunKey, mut visit: impl FnMut(RecordedBatch)) -> Result<()> {
        self.read_run(run, |db, run| {
            BatchRow::each(db, &run, |batch| {
                let side = batch.sums.sides.first();
                visit(RecordedBatch {
                    cell: batch.cell,
                    games: batch.games,
                    wins: side.map_or(0, |side| side.tally.wins),
                    paired: Paired {
                        pentanomial: batch.sums.pentanomial,
                        margins: side.map(|side| side.details.paired).unwrap_or_default(),
                    },
                });
                Ok(())
            })
        })
    }

    /// A range of the cell's recorded games that holds `game`, or else the first after that, with
    /// its records of moves (empty unless a bot played). Ask again from its end to walk a cell.
    pub fn batch_from(
        &self,
        run: &RunKey,
        cell: usize,
        game: u64,
    ) -> Result<Option<(Range<u64>, Vec<u8>)>> {
        let game = game.min(i64::MAX as u64);
        let found = self.read(|db| {
            if db.is_format_1 {
                return format1::batch_from(&db, run.seq, cell, game).map(Some);
            }
            let run = RunRow::get(db, run)?;
            run.map(|run| recorded_from(db, &run, cell, game))
                .transpose()
        })?;
        found.ok_or_else(|| self.no_such_run(&run.id))
    }

    pub fn due_audits(&self, run: &RunKey) -> Result<Vec<DueAudit>> {
        let mut audits = Vec::new();
        self.read_run(run, |db, run| {
            BatchRow::each(db, &run, |batch| {
                if let Some(worker) = batch.extent().worker.filter(|_| batch.audit_due) {
                    let sides = batch.sums.sides.into_iter();
                    let (tallies, details) = sides.map(|side| (side.tally, side.details)).unzip();
                    audits.push(DueAudit {
                        worker,
                        cell: batch.cell,
                        games: batch.games,
                        tallies,
                        details,
                    });
                }
                Ok(())
            })
        })?;
        Ok(audits)
    }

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

    fn record_of(&self, db: Db, run: &RunRow) -> Sql<RunRecord> {
        let mut record = RunRecord {
            summary: self.summary_of(run),
            plan: plans::load(db, run)?,
            cells: Vec::new(),
            workers: Vec::new(),
            pentanomial: [0; 5],
        };
        CellRow::each(db, run, |cell| {
            record.cells.push(CellRecord {
                reused_from: cell.reused_from,
                ..CellRecord::default()
            });
        })?;
        if db.is_format_1 {
            let mut workers = BTreeMap::new();
            format1::each_batch(&db, run, |batch| {
                batch.add_to_workers(&mut workers);
                add_to_record(&mut record, &batch.row());
                Ok(())
            })?;
            record.workers = workers.into_values().collect();
        } else {
            BatchRow::each(db, run, |batch| {
                add_to_record(&mut record, &batch);
                Ok(())
            })?;
            record.workers = workers(db, run)?;
        }
        Ok(record)
    }
}

fn add_to_record(record: &mut RunRecord, batch: &BatchRow) {
    let cells = record.cells.iter_mut().skip(batch.cell);
    cells
        .zip(&batch.sums.sides)
        .for_each(|(cell, side)| cell.merge(side));
    add_each(&mut record.pentanomial, batch.sums.pentanomial);
}

fn workers(db: Db, run: &RunRow) -> Sql<Vec<WorkerRecord>> {
    let workers = WorkerRow::all(db, run)?.into_iter().map(|row| row.totals);
    Ok(workers.filter(|worker| worker.games > 0).collect())
}

fn recorded_from(
    db: Db,
    run: &RunRow,
    cell: usize,
    game: u64,
) -> Sql<Option<(Range<u64>, Vec<u8>)>> {
    if cell as u64 >= run.cells {
        return Ok(None);
    }
    let totals = CellRow::get(db, run, cell)?;
    let Some(games) = games_from(db, run, cell, &totals, game)? else {
        return Ok(None);
    };
    if !totals.has_bot() {
        return Ok(Some((games, Vec::new())));
    }
    // From `game` only, as it may have been joined to what the caller has walked already.
    let moves = MovesRow::holding(db, run, cell, games.start)?;
    let games = games.start..moves.games.end;
    Ok(Some((games.clone(), moves.records_from(games.start)?)))
}

/// The games from `game` on of the first row that has any.
fn games_from(
    db: Db,
    run: &RunRow,
    cell: usize,
    totals: &CellRow,
    game: u64,
) -> Sql<Option<Range<u64>>> {
    let cell = if run.is_duel() { 0 } else { cell };
    if let Some(near) = Extent::up_to(db, run, cell, game)?
        && near.games.end > game
        && let Some(batch) = BatchRow::get(db, run, cell, near.games.start)?
        && batch.games.contains(&game)
    {
        return Ok(Some(game..batch.games.end));
    }
    // A gap or the cell's end, unless damage hides a row.
    let rows = BatchRow::of_cell(db, run, cell)?;
    let found = rows.iter().map(|row| row.games.end - row.games.start).sum();
    check_count(found, totals.games, "games in a cell", &run.id)?;
    let next = rows.into_iter().find(|row| row.games.end > game);
    Ok(next.map(|row| row.games.start.max(game)..row.games.end))
}

/// Visits all rows of a complete run. Of another, it leaves out those of workers that have an audit
/// due, or whose last audit could not be compared.
pub(super) fn each_trusted(
    db: Db,
    run: &RunRow,
    mut visit: impl FnMut(BatchRow) -> Sql<()>,
) -> Sql<()> {
    let mut suspects = HashSet::new();
    if run.status != Status::Complete {
        BatchRow::each(db, run, |batch| {
            suspects.extend(batch.sums.workers.into_keys().filter(|_| batch.audit_due));
            Ok(())
        })?;
        if !db.is_format_1 {
            let workers = WorkerRow::all(db, run)?.into_iter();
            suspects.extend(
                workers
                    .filter(|row| row.is_unverified)
                    .map(|row| row.totals.id),
            );
        }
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
