//! The cost of one seat on the plain engine, apart from its opponent's.

use super::allocator::Footprint;
use super::{Stopwatch, peak_bytes};
use crate::error::JobError;
use cake_game::{Engine, Game, Position, Seat, Shape, Spec, Strategy, seat_seed};
use cake_proto::{SeatCost, Timed};

/// A game that has been played. Its moves may stop short, as after a forfeit.
pub struct RecordedGame {
    pub index: u64,
    pub cake: Vec<i64>,
    pub game: Game,
}

fn plain_cost(timed: Timed, peak_bytes: u64, positions: u64) -> SeatCost {
    let mut cost = SeatCost {
        peak_bytes,
        positions,
        ..SeatCost::default()
    };
    cost.charge(Engine::Plain.name(), timed);
    cost
}

/// Has a built-in make its moves of the recorded games again, alone, between two clock reads.
/// It is an error if it moves otherwise than recorded.
pub fn replay_seat(
    spec: &Spec,
    seat: Seat,
    shape: Shape,
    run_seed: u64,
    games: &[RecordedGame],
) -> Result<SeatCost, JobError> {
    replay_strategy(spec.build(), spec, seat, shape, run_seed, games)
}

/// As [`replay_seat`], with a new `strategy` that was built from `spec`.
pub(crate) fn replay_strategy(
    mut strategy: Box<dyn Strategy>,
    spec: &Spec,
    seat: Seat,
    shape: Shape,
    run_seed: u64,
    games: &[RecordedGame],
) -> Result<SeatCost, JobError> {
    let mut positions = 0;
    let mut stopwatch = Stopwatch::start();
    let (differing, peak) = peak_bytes(|| {
        games.iter().find(|RecordedGame { index, cake, game }| {
            let seed = seat_seed(run_seed, *index, seat);
            let same = game.replay_seat(cake, shape, seat, strategy.as_mut(), seed);
            positions += strategy.positions();
            !same
        })
    });
    let timed = Timed {
        games: games.len() as u64,
        cpu_nanos: stopwatch.lap(),
    };
    match differing {
        Some(game) => Err(JobError::ReplayDiffers {
            strategy: spec.to_string(),
            game: game.index,
        }),
        None => Ok(plain_cost(timed, peak, positions)),
    }
}

/// Measures a strategy as it plays, with two clock reads a move: for those whose moves are slow.
pub(crate) struct Metered<'a> {
    strategy: &'a mut dyn Strategy,
    timed: Timed,
    footprint: Footprint,
    earlier_positions: u64,
}

impl<'a> Metered<'a> {
    /// `strategy` must not have played yet, or what it already holds would be missed.
    pub fn new(strategy: &'a mut dyn Strategy) -> Self {
        Metered {
            strategy,
            timed: Timed::default(),
            footprint: Footprint::default(),
            earlier_positions: 0,
        }
    }

    pub fn cost(&self) -> SeatCost {
        let positions = self.earlier_positions + self.strategy.positions();
        plain_cost(self.timed, self.footprint.peak_bytes(), positions)
    }

    fn measure<T>(&mut self, work: impl FnOnce(&mut dyn Strategy) -> T) -> T {
        let mut stopwatch = Stopwatch::start();
        let result = self.footprint.during(|| work(self.strategy));
        self.timed.cpu_nanos += stopwatch.lap();
        result
    }
}

impl Strategy for Metered<'_> {
    fn begin(&mut self, cake: &[i64], shape: Shape, seed: u64) {
        self.timed.games += 1;
        self.earlier_positions += self.strategy.positions();
        self.measure(|strategy| strategy.begin(cake, shape, seed));
    }

    fn choose(&mut self, position: &Position) -> usize {
        self.measure(|strategy| strategy.choose(position))
    }
}
