//! Times each of a built-in strategy's moves in one game, to find the slowest.

use super::Stopwatch;
use cake_game::{Game, GameRules, Position, Strategy};

/// About this many games of a cost sample have each move timed.
pub const WATCHED_GAMES: u64 = 8;

/// A built-in's moves get no slower as the cake shrinks, so only this many of them are timed.
const TIMED_MOVES: usize = 64;

pub(super) struct MoveClock<'a> {
    strategy: &'a mut dyn Strategy,
    /// The time of `begin`, which counts towards the first move.
    preparing_nanos: u64,
    /// The CPU time of each move so far.
    pub nanos: Vec<u64>,
}

impl<'a> MoveClock<'a> {
    pub fn new(strategy: &'a mut dyn Strategy) -> Self {
        MoveClock {
            strategy,
            preparing_nanos: 0,
            nanos: Vec::with_capacity(TIMED_MOVES),
        }
    }

    /// Cuts a game to the moves that are timed.
    pub(super) fn timed_part(game: &Game) -> Game {
        Game {
            moves: game.moves.iter().copied().take(2 * TIMED_MOVES).collect(),
            ..*game
        }
    }
}

impl Strategy for MoveClock<'_> {
    fn begin(&mut self, cake: &[i64], rules: GameRules, seed: u64) {
        let mut stopwatch = Stopwatch::start();
        self.strategy.begin(cake, rules, seed);
        self.preparing_nanos = stopwatch.lap();
    }

    fn choose(&mut self, position: &Position) -> usize {
        if self.nanos.len() == TIMED_MOVES {
            return self.strategy.choose(position);
        }
        let mut stopwatch = Stopwatch::start();
        let slice = self.strategy.choose(position);
        let nanos = stopwatch.lap() + std::mem::take(&mut self.preparing_nanos);
        self.nanos.push(nanos);
        slice
    }
}
