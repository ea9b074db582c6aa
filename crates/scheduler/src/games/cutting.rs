//! Cutting batches for workers that can play them.

use super::abilities::can_play;
use super::{Batch, Games, coverage};
use crate::work::{Abilities, Cost, Work};
use cake_plan::plan::Plan;
use cake_proto::{Job, JobKind};
use cake_runner::builtin::is_tiny_batch;
use std::collections::BTreeSet;
use std::time::Duration;

/// A batch is quick if it takes less than this, which is about a round trip to the broker.
pub const QUICK_BATCH: Duration = Duration::from_millis(2);

/// Pairs are played in blocks of this many players a side, so that a host that cannot keep all bots
/// running need not start one for every cell.
const BLOCK: usize = 20;

/// A cell, ordered by when it is played: its setting, its block, and its number.
type Place = (usize, [usize; 2], usize);

fn place(plan: &Plan, cell: usize) -> Place {
    let [first, second] = plan.pairs[cell % plan.pairs.len()].map(|player| player / BLOCK);
    (
        cell / plan.pairs.len(),
        [first.max(second), first.min(second)],
        cell,
    )
}

/// The cells that some workers can play, and that may have games to send.
pub struct OpenCells {
    cells: BTreeSet<Place>,
    next_turn: Place,
}

impl OpenCells {
    /// Cells take turns, so that an unfinished run has something to say about each.
    fn next(&mut self) -> Option<usize> {
        let later = self.cells.range(self.next_turn..).next();
        let &(setting, block, cell) = later.or(self.cells.first())?;
        self.next_turn = (setting, block, cell + 1);
        Some(cell)
    }
}

impl Work for Games {
    type Batch = Batch;
    type Job = Job;

    fn cut(&mut self, abilities: &Abilities, threads: usize) -> Option<Batch> {
        let plan = self.jobs.plan();
        let threads = threads as u64;
        if !self.open.contains_key(abilities) {
            let cells = (0..self.cells.len().min(self.jobs.known_cells()))
                .filter(|&cell| can_play(abilities, plan, &self.foreign, cell))
                .map(|cell| place(plan, cell))
                .collect();
            self.open.insert(
                abilities.clone(),
                OpenCells {
                    cells,
                    next_turn: Place::default(),
                },
            );
        }
        let open = self.open.get_mut(abilities)?;
        let (cell, unsent) = loop {
            let cell = open.next()?;
            match self.cells[cell].unsent.first() {
                Some(unsent) => break (cell, unsent.clone()),
                None => open.cells.remove(&place(plan, cell)),
            };
        };
        let left =
            coverage::count(&self.cells[cell].unsent).saturating_mul(open.cells.len() as u64);
        let paced = || {
            self.paces
                .of(plan, cell)
                .batch_games(left / (4 * threads), threads)
        };
        let size = plan.batch_games.unwrap_or_else(paced).max(1);
        let end = unsent
            .end
            .min(unsent.start.saturating_add(size))
            .min(plan.stop().next_checkpoint(unsent.start));
        let games = self.jobs.fitting(cell, unsent.start..end);
        self.cells[cell].unsent.remove(games.clone());
        Some(Batch { cell, games })
    }

    fn cut_for_idle(&mut self, abilities: &Abilities) -> Option<Batch> {
        self.next_to_confirm(abilities)
    }

    fn suits(&self, batch: &Batch, abilities: &Abilities) -> bool {
        can_play(abilities, self.jobs.plan(), &self.foreign, batch.cell)
    }

    fn remainder(&self, &Batch { cell, ref games }: &Batch) -> Vec<Batch> {
        let missing = self.cells[cell].missing(games.clone());
        missing
            .into_iter()
            .map(|games| Batch { cell, games })
            .collect()
    }

    fn release(&mut self, batch: &Batch) {
        for Batch { cell, games } in self.remainder(batch) {
            self.cells[cell].unsent.insert(games);
            for (abilities, open) in &mut self.open {
                if can_play(abilities, self.jobs.plan(), &self.foreign, cell) {
                    open.cells.insert(place(self.jobs.plan(), cell));
                }
            }
        }
    }

    fn job(&self, Batch { cell, games }: &Batch, id: u64, alone: bool) -> (Job, Cost) {
        let mut job = Job {
            alone,
            is_last_resort: self.is_foreign(*cell),
            ..self.jobs.job(id, *cell, games.clone())
        };
        if self.foreign.await_start(self.jobs.plan(), *cell) {
            job.kind = JobKind::Start;
        }
        let pace = self.pace(*cell);
        let time = pace.time_of(games.end - games.start);
        let is_quick = self.was_quick
            && if pace.is_measured() {
                time < QUICK_BATCH
            } else {
                is_tiny_batch(&job)
            };
        (job, Cost { time, is_quick })
    }

    fn programs(&self, batch: &Batch) -> Vec<String> {
        // This machine could not play all cells of a program that meets a bot whose toolchain it lacks.
        if !self.foreign.is_empty() {
            return Vec::new();
        }
        super::abilities::programs(self.jobs.plan(), batch.cell)
    }

    fn retain_abilities(&mut self, current: &[Abilities]) {
        self.open.retain(|abilities, _| current.contains(abilities));
    }

    fn describe(&self, Batch { cell, games }: &Batch) -> String {
        let [first, second] = self.jobs.players(*cell);
        format!(
            "the batch of games {} to {} of cell {cell} ({first} against {second})",
            games.start,
            games.end - 1
        )
    }
}
