//! Measures a built-in strategy as it plays. That takes two clock reads a move, so it is for those
//! whose moves are slow.

use super::allocator::Footprint;
use super::replay::plain_cost;
use super::rounds::round_of;
use super::{Stopwatch, yardstick};
use cake_game::{GameRules, Position, Strategy};
use cake_proto::{OwnCost, SeatCost};

pub(crate) struct Metered<'a> {
    strategy: &'a mut dyn Strategy,
    rounds: OwnCost,
    footprint: Footprint,
    positions: u64,
    /// The CPU time of the game under way.
    game_nanos: u64,
    /// The time of `begin`, until the first move takes it over.
    preparing_nanos: u64,
    /// The time of the yardstick when the game began.
    yardstick_nanos: u64,
}

impl<'a> Metered<'a> {
    /// `strategy` must not have played yet, or what it already holds would be missed.
    pub fn new(strategy: &'a mut dyn Strategy) -> Self {
        Metered {
            strategy,
            rounds: OwnCost::default(),
            footprint: Footprint::default(),
            positions: 0,
            game_nanos: 0,
            preparing_nanos: 0,
            yardstick_nanos: yardstick::cpu_nanos(),
        }
    }

    /// Books the game that has just ended, whose number is `index`.
    pub fn end_game(&mut self, index: u64) {
        let yardsticks = [self.yardstick_nanos, yardstick::cpu_nanos()];
        let round = round_of(1, std::mem::take(&mut self.game_nanos), yardsticks);
        self.rounds.add_round(index, &round);
        self.yardstick_nanos = yardsticks[1];
        self.positions += self.strategy.positions();
    }

    pub fn cost(self) -> SeatCost {
        plain_cost(self.rounds, self.footprint.peak_bytes(), self.positions)
    }

    fn measure<T>(&mut self, work: impl FnOnce(&mut dyn Strategy) -> T) -> (T, u64) {
        let mut stopwatch = Stopwatch::start();
        let result = self.footprint.during(|| work(self.strategy));
        let nanos = stopwatch.lap();
        self.game_nanos += nanos;
        (result, nanos)
    }
}

impl Strategy for Metered<'_> {
    fn begin(&mut self, cake: &[i64], rules: GameRules, seed: u64) {
        ((), self.preparing_nanos) = self.measure(|strategy| strategy.begin(cake, rules, seed));
    }

    fn choose(&mut self, position: &Position) -> usize {
        let (slice, nanos) = self.measure(|strategy| strategy.choose(position));
        let nanos = nanos + std::mem::take(&mut self.preparing_nanos);
        self.rounds.slowest_move_nanos = self.rounds.slowest_move_nanos.max(Some(nanos));
        slice
    }
}
