//! Cutting batches for workers that can play them, and saying what is lacking if none can.

use super::{Batch, Games, coverage};
use crate::plan::Plan;
use crate::progress::Wait;
use crate::scheduler::work::{Abilities, Cost, Work};
use cake_game::Engine;
use cake_proto::{Job, Player};
use cake_runner::builtin::is_tiny_batch;
use std::collections::BTreeSet;
use std::time::Duration;

/// About a round trip to the broker.
pub const QUICK_BATCH: Duration = Duration::from_millis(2);

/// The cells that some workers can play, and that may have games to send.
pub struct OpenCells {
    cells: BTreeSet<usize>,
    next_turn: usize,
}

impl OpenCells {
    /// Cells take turns, so that an unfinished run has something to say about each.
    fn next(&mut self) -> Option<usize> {
        let cell = *self
            .cells
            .range(self.next_turn..)
            .next()
            .or(self.cells.first())?;
        self.next_turn = cell + 1;
        Some(cell)
    }
}

impl Work for Games {
    type Batch = Batch;
    type Job = Job;

    fn cut(&mut self, abilities: &Abilities, threads: usize) -> Option<Batch> {
        let (plan, threads) = (self.jobs.plan(), threads as u64);
        if !self.open.contains_key(abilities) {
            let cells = (0..self.cells.len())
                .filter(|&cell| can_play(abilities, plan, cell))
                .collect();
            self.open.insert(
                abilities.clone(),
                OpenCells {
                    cells,
                    next_turn: 0,
                },
            );
        }
        let open = self.open.get_mut(abilities)?;
        let (cell, unsent) = loop {
            let cell = open.next()?;
            match self.cells[cell].unsent.first() {
                Some(unsent) => break (cell, unsent.clone()),
                None => open.cells.remove(&cell),
            };
        };
        let left =
            coverage::count(&self.cells[cell].unsent).saturating_mul(open.cells.len() as u64);
        let paced = || self.paces[cell].batch_games(left / (4 * threads), threads);
        let size = plan.batch_games.unwrap_or_else(paced).max(1);
        let end = unsent
            .end
            .min(unsent.start.saturating_add(size))
            .min(plan.stop.next_checkpoint(unsent.start));
        let games = self.jobs.fitting(cell, unsent.start..end);
        self.cells[cell].unsent.remove(games.clone());
        Some(Batch { cell, games })
    }

    fn suits(&self, batch: &Batch, abilities: &Abilities) -> bool {
        can_play(abilities, self.jobs.plan(), batch.cell)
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
                if can_play(abilities, self.jobs.plan(), cell) {
                    open.cells.insert(cell);
                }
            }
        }
    }

    fn job(&self, Batch { cell, games }: &Batch, id: u64, alone: bool) -> (Job, Cost) {
        let job = Job {
            alone,
            ..self.jobs.job(id, *cell, games.clone())
        };
        let pace = &self.paces[*cell];
        let time = pace.time_of(games.end - games.start);
        let is_quick = self.was_quick
            && if pace.is_measured() {
                time < QUICK_BATCH
            } else {
                is_tiny_batch(&job)
            };
        (job, Cost { time, is_quick })
    }

    fn describe(&self, Batch { cell, games }: &Batch) -> String {
        let [first, second] = self.jobs.plan().cell(*cell).players.map(Player::name);
        format!(
            "the batch of games {} to {} of cell {cell} ({first} against {second})",
            games.start,
            games.end - 1
        )
    }
}

impl Games {
    /// Why some of the remaining games suit none of these groups of workers, if that is so.
    pub fn lack<'a>(&self, groups: impl Iterator<Item = &'a Abilities>) -> Option<Wait> {
        let (plan, mut groups) = (self.jobs.plan(), groups.peekable());
        if self.unfinished_cells == 0 {
            return None;
        }
        if groups.peek().is_none() {
            return Some(Wait::NoWorker);
        }
        let groups: Vec<_> = groups
            .filter(|group| has_engine(group, plan.engine))
            .collect();
        if groups.is_empty() {
            return Some(Wait::NoEngine(plan.engine));
        }
        let mut missing = BTreeSet::new();
        for cell in (0..self.cells.len()).filter(|&cell| !self.cells[cell].is_complete()) {
            if !groups.iter().any(|group| can_play(group, plan, cell)) {
                let players = plan.cell(cell).players;
                let is_absent =
                    |player: &&Player| !groups.iter().any(|group| has_player(group, player));
                let absent: Vec<_> = players.into_iter().filter(is_absent).collect();
                if absent.is_empty() {
                    missing.insert(players.map(with_version).join(" together with "));
                }
                missing.extend(absent.into_iter().map(with_version));
            }
        }
        (!missing.is_empty()).then(|| Wait::MissingBots(missing.into_iter().collect()))
    }
}

fn has_engine(abilities: &Abilities, engine: Engine) -> bool {
    match abilities {
        Abilities::Only { engines, .. } if engine != Engine::Auto => {
            engines.contains(&engine.to_string())
        }
        _ => true,
    }
}

fn has_player(abilities: &Abilities, player: &Player) -> bool {
    match (abilities, player) {
        (Abilities::Only { bots, .. }, Player::Process { hash, .. }) => bots.contains(hash),
        _ => true,
    }
}

fn can_play(abilities: &Abilities, plan: &Plan, cell: usize) -> bool {
    let players = plan.cell(cell).players;
    has_engine(abilities, plan.engine) && players.iter().all(|player| has_player(abilities, player))
}

fn with_version(bot: &Player) -> String {
    let hash: String = bot
        .bot_hash()
        .unwrap_or_default()
        .chars()
        .take(12)
        .collect();
    format!("{} ({hash})", bot.name())
}
