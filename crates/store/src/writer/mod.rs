//! Changes one run's results within a transaction, and keeps the totals of its cells and workers true.

mod change;
mod merge;

pub use change::ResultChange;

use crate::Sql;
use crate::schema::run::{CellRow, RunRow, WorkerRow, WorkerTotals};
use crate::tables::batches::{BatchRow, Extent, Sums};
use crate::tables::moves::MovesRow;
use cake_proto::{Played, ResourceSample};
use rusqlite::Connection;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};

/// Nothing is sure to be written until [`RunWriter::finish`].
pub struct RunWriter<'a> {
    db: &'a Connection,
    run: RunRow,
    /// The rows that have changed.
    cells: BTreeMap<usize, CellRow>,
    workers: BTreeMap<String, WorkerRow>,
    /// These rows are counted but not written, so that a commit's batches can be merged in memory.
    pending: Vec<BatchRow>,
}

/// This limit bounds the memory of a migration.
const MOST_PENDING: usize = 512;

impl<'a> RunWriter<'a> {
    pub fn new(db: &'a Connection, run: RunRow) -> Self {
        RunWriter {
            db,
            run,
            cells: BTreeMap::new(),
            workers: BTreeMap::new(),
            pending: Vec::new(),
        }
    }

    /// Adds the run's next cell.
    pub fn add_cell(&mut self, cell: CellRow) {
        self.run.games_planned += cell.planned();
        self.cells.insert(self.run.cells as usize, cell);
        self.run.cells += 1;
    }

    pub fn apply(&mut self, changes: Vec<ResultChange>) -> Sql<()> {
        changes.into_iter().try_for_each(|change| match change {
            ResultChange::Batch {
                cell,
                start,
                played,
                sample,
                audit_due,
            } => self.add_batch(cell, start, played, Some(sample), audit_due),
            ResultChange::Stopped { cells, games } => {
                self.write_pending()?;
                self.discard_from(cells.start, games)?;
                cells
                    .into_iter()
                    .try_for_each(|cell| self.set_stop(cell, Some(games)))
            }
            ResultChange::Audited { cell, start } => self.close_audit(cell, start, true),
            ResultChange::AuditSkipped { cell, start } => self.close_audit(cell, start, false),
        })
    }

    /// `sample` is `None` for a batch that no worker of this run played.
    pub fn add_batch(
        &mut self,
        cell: usize,
        start: u64,
        played: Played,
        sample: Option<ResourceSample>,
        audit_due: bool,
    ) -> Sql<()> {
        let games = start..start + played.games();
        let sums = Sums::of(&played, sample.as_ref());
        if let Some(sample) = sample {
            let worker = self.worker(&sample.worker)?;
            worker.is_unverified |= audit_due;
            add_to_totals(&mut worker.totals, &played, sample);
        }
        for (cell, side) in (cell..).zip(played.sides) {
            if self.cell(cell)?.has_bot() {
                let moves = MovesRow {
                    cell,
                    games: games.clone(),
                    records: side.records,
                };
                moves.put(self.db, &self.run)?;
            }
        }
        self.add_row(BatchRow {
            cell,
            games,
            audit_due,
            sums,
        })
    }

    /// Copies a row of another run, with its moves, into `cell`.
    pub fn take_over(&mut self, from: &RunRow, mut batch: BatchRow, cell: usize) -> Sql<()> {
        let row = self.cell(cell)?;
        row.reused_from = Some(from.id.clone());
        let has_moves = row.has_bot();
        let mut game = batch.games.start;
        while has_moves && game < batch.games.end {
            let moves = MovesRow::holding(self.db, from, batch.cell, game)?;
            game = moves.games.end;
            MovesRow { cell, ..moves }.put(self.db, &self.run)?;
        }
        batch.sums.workers.clear();
        self.add_row(BatchRow { cell, ..batch })
    }

    /// Discards every row in which the worker had a part, and in a staged run all that follow.
    pub fn discard_worker(&mut self, worker: &str) -> Sql<()> {
        let mut tainted = Vec::new();
        BatchRow::each(self.db, &self.run, |batch| {
            if batch.sums.workers.contains_key(worker)
                || (self.run.is_staged && !tainted.is_empty())
            {
                tainted.push(batch);
            }
            Ok(())
        })?;
        for batch in tainted {
            for side in 0..batch.sums.sides.len() {
                self.set_stop(batch.cell + side, None)?;
            }
            self.discard(batch)?;
        }
        Ok(())
    }

    /// Makes the cell as it was before its first game. A mirror's games go with the cell before it.
    pub fn discard_cell(&mut self, cell: usize) -> Sql<()> {
        for batch in BatchRow::of_cell(self.db, &self.run, cell)? {
            // Only a grid takes over games, and those are the ones that no worker of its own played.
            let games = batch.games.end - batch.games.start;
            let played: u64 = batch
                .sums
                .workers
                .values()
                .map(|[_, games, ..]| games)
                .sum();
            let reused = games.saturating_sub(played);
            self.run.games_reused = self.run.games_reused.saturating_sub(reused);
            self.discard(batch)?;
        }
        self.cell(cell)?.reused_from = None;
        self.set_stop(cell, None)
    }

    pub fn finish(mut self) -> Sql<()> {
        self.write_pending()?;
        for (&index, cell) in &self.cells {
            cell.put(self.db, &self.run, index)?;
        }
        for (id, worker) in &self.workers {
            worker.put(self.db, &self.run, id)?;
        }
        self.run.put(self.db)
    }

    fn add_row(&mut self, batch: BatchRow) -> Sql<()> {
        self.count(&batch, u64::wrapping_add)?;
        if batch.sums.workers.is_empty() {
            self.run.games_reused += batch.games.end - batch.games.start;
        }
        self.pending.push(batch);
        if self.pending.len() >= MOST_PENDING {
            self.write_pending()?;
        }
        Ok(())
    }

    /// Adds a row to the totals of its cells and the run, or takes it from them.
    fn count(&mut self, batch: &BatchRow, change: fn(u64, u64) -> u64) -> Sql<()> {
        for (index, side) in (batch.cell..).zip(&batch.sums.sides) {
            let cell = self.cell(index)?;
            let tally = &side.tally;
            cell.games = change(cell.games, tally.games);
            cell.wins = change(cell.wins, tally.wins);
            cell.draws = change(cell.draws, tally.draws);
            cell.checksum = change(cell.checksum, tally.checksum);
            self.run.games_done = change(self.run.games_done, tally.games);
        }
        Ok(())
    }

    /// No row holds games from both sides of the count at which its cell stops.
    fn discard_from(&mut self, cell: usize, game: u64) -> Sql<()> {
        for extent in Extent::of_cell(self.db, &self.run, cell)? {
            if extent.games.start >= game {
                let batch = self.load(cell, &extent)?;
                self.discard(batch)?;
            }
        }
        Ok(())
    }

    fn discard(&mut self, batch: BatchRow) -> Sql<()> {
        batch.delete(self.db, &self.run)?;
        for side in 0..batch.sums.sides.len() {
            MovesRow::delete(self.db, &self.run, batch.cell + side, &batch.games)?;
        }
        self.count(&batch, u64::wrapping_sub)?;
        for (id, [batches, games, wall_nanos, cpu_nanos]) in batch.sums.workers {
            let totals = &mut self.worker(&id)?.totals;
            totals.batches = totals.batches.saturating_sub(batches);
            totals.games = totals.games.saturating_sub(games);
            totals.wall_nanos = totals.wall_nanos.saturating_sub(wall_nanos);
            totals.cpu_nanos = totals.cpu_nanos.saturating_sub(cpu_nanos);
        }
        Ok(())
    }

    fn set_stop(&mut self, cell: usize, games: Option<u64>) -> Sql<()> {
        let cell = self.cell(cell)?;
        let before = cell.planned();
        cell.stopped_at = games;
        let after = cell.planned();
        self.run.games_planned = self.run.games_planned - before + after;
        Ok(())
    }

    /// The batch is gone if its cell stopped before it.
    fn close_audit(&mut self, cell: usize, start: u64, has_passed: bool) -> Sql<()> {
        self.write_pending()?;
        let batch = BatchRow::get(self.db, &self.run, cell, start)?;
        let Some(mut batch) = batch.filter(|batch| batch.audit_due) else {
            return Ok(());
        };
        for id in batch.sums.workers.keys().filter(|_| has_passed) {
            self.worker(id)?.is_unverified = false;
        }
        batch.audit_due = false;
        self.place(batch)
    }

    fn cell(&mut self, index: usize) -> Sql<&mut CellRow> {
        Ok(match self.cells.entry(index) {
            Occupied(cell) => cell.into_mut(),
            Vacant(place) => place.insert(CellRow::get(self.db, &self.run, index)?),
        })
    }

    fn worker(&mut self, id: &str) -> Sql<&mut WorkerRow> {
        Ok(match self.workers.entry(id.to_owned()) {
            Occupied(worker) => worker.into_mut(),
            Vacant(place) => {
                let known = WorkerRow::get(self.db, &self.run, id)?;
                self.run.worker_rows += u64::from(known.is_none());
                place.insert(known.unwrap_or_default())
            }
        })
    }
}

fn add_to_totals(totals: &mut WorkerTotals, played: &Played, sample: ResourceSample) {
    for side in &played.sides {
        totals.games += side.tally.games;
        totals.engines.insert(side.engine.clone());
    }
    totals.batches += 1;
    totals.wall_nanos = totals.wall_nanos.saturating_add(sample.wall_nanos);
    totals.cpu_nanos = totals.cpu_nanos.saturating_add(sample.cpu_nanos);
    totals.peak_resident_bytes = totals.peak_resident_bytes.max(sample.resident_bytes);
    totals.threads = totals.threads.max(sample.threads);
    totals.id = sample.worker;
    totals.host = sample.host;
    totals.version = sample.version;
    totals.machine = sample.machine.into();
}
