//! How many games go into a batch.

use cake_plan::plan::Plan;
use cake_runner::pool::LONGEST_BATCH;
use std::collections::HashMap;
use std::time::Duration;

/// The usual batch is long enough to dwarf a message's cost, and short enough for runs to share
/// threads and to stop at once.
const BATCH_NANOS: f64 = 200e6;
/// A broker carries a few thousand batches a second, so a large cluster gets longer ones.
const BATCHES_A_SECOND: f64 = 250.0;
/// The longest batch leaves room under the time at which a worker cuts a batch short.
const LONG_BATCH_NANOS: f64 = 0.75 * LONGEST_BATCH.as_nanos() as f64;
/// Batches are short while their cost is only a guess, and at the end of a run, so that workers
/// finish together.
const SHORT_BATCH_NANOS: f64 = 20e6;
/// Even the short batches at the end of a run must not come faster than this.
const MOST_BATCHES_A_SECOND: f64 = 650.0;
/// This minimum keeps a guess that is far too low from filling the queue.
const LEAST_GUESS_NANOS: f64 = 3e6;
/// Whole vectors of games waste no lanes.
const LANES: u64 = 64;

/// The paces of all cells of a run.
pub struct Paces {
    cells: Vec<Pace>,
    /// For each setting and player, the time of a game in its quickest cell with a bot.
    quickest: HashMap<(usize, usize), f64>,
}

impl Paces {
    pub fn new(cells: Vec<Pace>) -> Self {
        Paces {
            cells,
            quickest: HashMap::new(),
        }
    }

    /// Until a cell with a bot has been timed, its players' other cells are the best guess. Else each
    /// cell of a tournament would begin with a batch of one game.
    pub fn of(&self, plan: &Plan, cell: usize) -> Pace {
        let pace = self.cells[cell];
        let known = seats_with_a_bot(plan, cell).filter(|_| !pace.is_measured);
        match known.map(|seats| seats.map(|seat| self.quickest.get(&seat))) {
            Some([Some(first), Some(second)]) => Pace::guessed(first.max(*second)),
            _ => pace,
        }
    }

    pub fn measure(&mut self, plan: &Plan, cell: usize, games: u64, wall_nanos: u64) {
        self.cells[cell].measure(games, wall_nanos);
        for seat in seats_with_a_bot(plan, cell).into_iter().flatten() {
            let quickest = self.quickest.entry(seat).or_insert(f64::MAX);
            *quickest = quickest.min(self.cells[cell].game_nanos);
        }
    }
}

fn seats_with_a_bot(plan: &Plan, cell: usize) -> Option<[(usize, usize); 2]> {
    let pair = plan.pairs[cell % plan.pairs.len()];
    let has_bot = pair.iter().any(|&player| plan.players[player].is_bot());
    has_bot.then(|| pair.map(|player| (cell / plan.pairs.len(), player)))
}

/// The time that a game of one cell takes.
#[derive(Clone, Copy)]
pub struct Pace {
    game_nanos: f64,
    is_measured: bool,
}

impl Pace {
    pub fn guessed(game_nanos: f64) -> Self {
        Pace {
            game_nanos: game_nanos.max(1.0),
            is_measured: false,
        }
    }

    fn measure(&mut self, games: u64, wall_nanos: u64) {
        let game_nanos = (wall_nanos as f64 / games as f64).max(1.0);
        self.game_nanos = if self.is_measured {
            (self.game_nanos * game_nanos).sqrt()
        } else {
            game_nanos
        };
        self.is_measured = true;
    }

    /// `fair_share` is the most that one batch can take and still leave work for every thread.
    pub fn batch_games(&self, fair_share: u64, threads: u64) -> u64 {
        let games_in = |nanos: f64| (nanos / self.game_nanos) as u64;
        let at_rate = |batches: f64| threads as f64 * 1e9 / batches;
        let [shortest, longest] = if self.is_measured {
            [
                at_rate(MOST_BATCHES_A_SECOND).clamp(SHORT_BATCH_NANOS, LONG_BATCH_NANOS),
                at_rate(BATCHES_A_SECOND).clamp(BATCH_NANOS, LONG_BATCH_NANOS),
            ]
        } else {
            [SHORT_BATCH_NANOS; 2]
        };
        match fair_share.clamp(games_in(shortest), games_in(longest)) {
            games if games > LANES => games / LANES * LANES,
            games => games.max(1),
        }
    }

    pub fn is_measured(&self) -> bool {
        self.is_measured
    }

    pub fn game_seconds(&self) -> f64 {
        self.game_nanos / 1e9
    }

    pub fn time_of(&self, games: u64) -> Duration {
        let least = if self.is_measured {
            0.0
        } else {
            LEAST_GUESS_NANOS
        };
        // The time is capped, so that a sum of them cannot overflow.
        Duration::from_nanos((self.game_nanos * games as f64).clamp(least, 1e15) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_lengthen_with_the_cluster_but_are_never_cut_short() {
        let mut pace = Pace::guessed(1.0);
        pace.measure(1, 1_000);
        let seconds = |threads| {
            pace.time_of(pace.batch_games(u64::MAX, threads))
                .as_secs_f64()
        };
        for (threads, expected) in [(1, 0.2), (50, 0.2), (200, 0.8), (100_000, 1.5)] {
            assert!((seconds(threads) - expected).abs() < 1e-3, "{threads}");
        }
        assert!(seconds(u64::MAX) < LONGEST_BATCH.as_secs_f64());
        for (threads, last) in [(1, 0.02), (13, 0.02), (130, 0.2), (1000, 1.5)] {
            let time = pace.time_of(pace.batch_games(0, threads));
            assert!((time.as_secs_f64() - last).abs() < 1e-3, "{threads}");
        }
    }
}
