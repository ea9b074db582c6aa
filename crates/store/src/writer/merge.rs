//! Which rows of batches become one. `docs/store.md` gives the rules and their reasons.

use super::RunWriter;
use crate::Sql;
use crate::error::{damaged, failure};
use crate::tables::batches::{BatchRow, Extent};
use crate::tables::moves::MovesRow;
use cake_plan::plan::StopRule;

/// The rows that an unfinished run's cells share. A cell may reach twice its part before it is merged down.
const ROWS_IN_A_RUN: u64 = 1024;
const LEAST_ROWS_IN_A_CELL: u64 = 2;

impl RunWriter<'_> {
    /// Leaves one row in each cell of a complete run, which no audit can reject. A duel keeps one
    /// for each checkpoint, as they are the path of its test.
    pub fn merge_all(&mut self) -> Sql<()> {
        self.write_pending()?;
        for cell in 0..self.run.cells as usize {
            let extents = Extent::of_cell(self.db, &self.run, cell)?;
            let joins = |pair: &[Extent]| {
                pair[0].games.end == pair[1].games.start
                    && !(self.run.is_duel() && self.is_checkpoint(pair[1].games.start))
            };
            let joins: Vec<bool> = extents.windows(2).map(joins).collect();
            self.merge_where(cell, &extents, &joins, |merged| merged.sums.workers.clear())?;
        }
        Ok(())
    }

    pub(super) fn write_pending(&mut self) -> Sql<()> {
        let mut pending = std::mem::take(&mut self.pending);
        pending.sort_by_key(|batch| (batch.cell, batch.games.start));
        let mut pending = pending.into_iter().peekable();
        while let Some(mut batch) = pending.next() {
            while let Some(next) = pending.next_if(|next| {
                next.cell == batch.cell && self.merges_freely(&batch.extent(), &next.extent())
            }) {
                self.append(&mut batch, next)?;
            }
            let last = Extent::up_to(self.db, &self.run, batch.cell, batch.games.end - 1)?;
            if last.is_some_and(|last| last.games.end > batch.games.start) {
                let cause = format!("run {} has some of these games already", self.run.id);
                return Err(failure(rusqlite::ffi::SQLITE_CONSTRAINT, cause));
            }
            self.place(batch)?;
        }
        Ok(())
    }

    /// Writes a row, as part of its neighbours if the same worker played them.
    pub(super) fn place(&mut self, mut batch: BatchRow) -> Sql<()> {
        let cell = batch.cell;
        let extent = batch.extent();
        let neighbour = |game| Extent::up_to(self.db, &self.run, cell, game);
        let left = extent
            .games
            .start
            .checked_sub(1)
            .map(neighbour)
            .transpose()?;
        let left = left
            .flatten()
            .filter(|left| self.merges_freely(left, &extent));
        let right = neighbour(extent.games.end)?.filter(|right| self.merges_freely(&extent, right));
        if let Some(right) = &right {
            let right = self.load(cell, right)?;
            right.delete(self.db, &self.run)?;
            self.append(&mut batch, right)?;
        }
        if let Some(left) = &left {
            batch.delete(self.db, &self.run)?;
            let later = std::mem::replace(&mut batch, self.load(cell, left)?);
            self.append(&mut batch, later)?;
        }
        batch.put(self.db, &self.run)?;
        if left.is_none() && right.is_none() {
            self.note_new_row(cell)?;
        }
        Ok(())
    }

    pub(super) fn load(&self, cell: usize, extent: &Extent) -> Sql<BatchRow> {
        BatchRow::get(self.db, &self.run, cell, extent.games.start)?
            .ok_or_else(|| damaged(format!("a batch of run {} is missing", self.run.id)))
    }

    /// Now and then, merges the cell's smallest neighbours whoever played them, down to its limit.
    /// It takes the smallest, because a failed audit discards a row whole.
    fn note_new_row(&mut self, cell: usize) -> Sql<()> {
        let limit = (ROWS_IN_A_RUN / self.run.cells).max(LEAST_ROWS_IN_A_CELL);
        let row = self.cell(cell)?;
        row.new_rows = (row.new_rows + 1) % limit;
        if row.new_rows > 0 {
            return Ok(());
        }
        let extents = Extent::of_cell(self.db, &self.run, cell)?;
        let mut seams: Vec<usize> = (1..extents.len())
            .filter(|&seam| self.can_merge(&extents[seam - 1], &extents[seam]))
            .collect();
        seams.sort_by_key(|&seam| extents[seam].games.end - extents[seam - 1].games.start);
        let mut joins = vec![false; extents.len()];
        for seam in seams
            .into_iter()
            .take(extents.len().saturating_sub(limit as usize))
        {
            joins[seam - 1] = true;
        }
        self.merge_where(cell, &extents, &joins, |_| {})
    }

    /// `joins[i]` tells whether row `i` takes in the next.
    fn merge_where(
        &mut self,
        cell: usize,
        extents: &[Extent],
        joins: &[bool],
        adjust: impl Fn(&mut BatchRow),
    ) -> Sql<()> {
        let mut first = 0;
        while first < extents.len() {
            let more = joins[first..].iter().take_while(|&&joins| joins).count();
            if more > 0 {
                let mut merged = self.load(cell, &extents[first])?;
                for extent in &extents[first + 1..=first + more] {
                    let next = self.load(cell, extent)?;
                    next.delete(self.db, &self.run)?;
                    self.append(&mut merged, next)?;
                }
                merged.audit_due = false;
                adjust(&mut merged);
                merged.put(self.db, &self.run)?;
            }
            first += more + 1;
        }
        Ok(())
    }

    fn append(&mut self, batch: &mut BatchRow, next: BatchRow) -> Sql<()> {
        for cell in batch.cell..batch.cell + batch.sums.sides.len() {
            if self.cell(cell)?.has_bot() {
                MovesRow::join_at(self.db, &self.run, cell, next.games.start)?;
            }
        }
        batch.games.end = next.games.end;
        batch.sums.merge(next.sums);
        Ok(())
    }

    /// A failed audit would discard both or neither, so merging them costs nothing.
    fn merges_freely(&self, left: &Extent, right: &Extent) -> bool {
        left.worker.is_some() && left.worker == right.worker && self.can_merge(left, right)
    }

    /// A due audit needs its batch's own tally, and a stopping rule the counts at each checkpoint.
    fn can_merge(&self, left: &Extent, right: &Extent) -> bool {
        left.games.end == right.games.start
            && !(left.audit_due || right.audit_due || self.is_checkpoint(right.games.start))
    }

    fn is_checkpoint(&self, games: u64) -> bool {
        StopRule::from(self.run.stop).next_checkpoint(games - 1) == games
    }
}
