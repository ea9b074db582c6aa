//! Measures a built-in strategy by having it make its moves of recorded games again.

use super::allocator::Footprint;
use super::moves::MoveClock;
use super::{RecordedGame, Replay, Stopwatch, time_rounds};
use crate::error::JobError;
use cake_game::{Engine, Seat, Spec, Strategy, seat_seed};
use cake_proto::{OwnCost, SeatCost, Timed};

/// Games that take less than this together are timed twice more, as one interrupt would dwarf them.
pub const QUICK_NANOS: u64 = 50_000;

/// A single move that seems quicker than this may be mostly the noise of reading the clock.
const CLOCK_NOISE_NANOS: u64 = 3_000;

/// One seat of a built-in. It is an error if it moves otherwise than recorded.
pub(crate) struct BuiltinReplay<'a> {
    strategy: Box<dyn Strategy>,
    spec: &'a Spec,
    seat: Seat,
    run_seed: u64,
    footprint: Footprint,
    positions: u64,
    /// Whether it has played a game, and so has the memory that it needs.
    is_warm: bool,
}

impl<'a> BuiltinReplay<'a> {
    /// `strategy` was built from `spec`, and has not played yet.
    pub fn new(strategy: Box<dyn Strategy>, spec: &'a Spec, seat: Seat, run_seed: u64) -> Self {
        BuiltinReplay {
            strategy,
            spec,
            seat,
            run_seed,
            footprint: Footprint::default(),
            positions: 0,
            is_warm: false,
        }
    }

    /// Returns the CPU time of the seat's slowest move in a game. Call this after the rounds.
    pub fn slowest_move(&mut self, game: &RecordedGame) -> u64 {
        let mut least = self.time_moves(game);
        for _ in 0..more_tries(least.iter().sum()) {
            for (least, again) in least.iter_mut().zip(self.time_moves(game)) {
                *least = again.min(*least);
            }
        }
        let slowest = least.into_iter().max().unwrap_or(0);
        if slowest >= CLOCK_NOISE_NANOS {
            return slowest;
        }
        // No move takes longer than its whole game, which many repeats can time.
        const REPEATS: usize = 16;
        let repeated = self.time_games(&[game; REPEATS]);
        repeated.map_or(slowest, |(nanos, _)| slowest.min(nanos / REPEATS as u64))
    }

    /// Makes the seat's moves of these games. Returns their CPU time, and the positions visited.
    fn time_games(&mut self, games: &[&RecordedGame]) -> Result<(u64, u64), JobError> {
        let mut positions = 0;
        let mut stopwatch = Stopwatch::start();
        let differing = self.footprint.during(|| {
            games.iter().find(|RecordedGame { index, cake, game }| {
                let seed = seat_seed(self.run_seed, *index, self.seat);
                let strategy = self.strategy.as_mut();
                let is_same = game.replay_seat(cake, self.seat, strategy, seed);
                positions += self.strategy.positions();
                !is_same
            })
        });
        let nanos = stopwatch.lap();
        match differing {
            Some(game) => Err(JobError::ReplayDiffers {
                strategy: self.spec.to_string(),
                game: game.index,
            }),
            None => Ok((nanos, positions)),
        }
    }

    fn time_moves(&mut self, recorded: &RecordedGame) -> Vec<u64> {
        let seed = seat_seed(self.run_seed, recorded.index, self.seat);
        let mut clock = MoveClock::new(self.strategy.as_mut());
        let opening = MoveClock::timed_part(&recorded.game);
        opening.replay_seat(&recorded.cake, self.seat, &mut clock, seed);
        clock.nanos
    }

    /// Completes the rounds that [`time_rounds`] gave for this seat.
    pub fn cost(&self, rounds: OwnCost) -> SeatCost {
        plain_cost(rounds, self.footprint.peak_bytes(), self.positions)
    }
}

impl Replay for BuiltinReplay<'_> {
    fn cpu_nanos(&mut self, games: &[&RecordedGame]) -> Result<Option<u64>, JobError> {
        // A strategy's first game also takes pages from the system, which would make its time
        // depend on how a cell is cut into batches.
        if !std::mem::replace(&mut self.is_warm, true) {
            self.time_games(games.get(..1).unwrap_or_default())?;
        }
        let (mut least, positions) = self.time_games(games)?;
        for _ in 0..more_tries(least) {
            least = least.min(self.time_games(games)?.0);
        }
        self.positions += positions;
        Ok(Some(least))
    }
}

fn more_tries(nanos: u64) -> usize {
    if nanos < QUICK_NANOS { 2 } else { 0 }
}

/// All that a built-in costs on the plain engine is its own.
pub(super) fn plain_cost(rounds: OwnCost, peak_bytes: u64, positions: u64) -> SeatCost {
    let total = rounds.total();
    let mut cost = SeatCost {
        peak_bytes,
        positions,
        own: OwnCost {
            peak_bytes: Some(peak_bytes),
            ..rounds
        },
        ..SeatCost::default()
    };
    let timed = Timed {
        games: total.games,
        cpu_nanos: total.cpu_nanos,
    };
    cost.charge(Engine::Plain.name(), timed);
    cost
}

/// Measures one built-in seat of recorded games by itself.
pub fn replay_seat(
    spec: &Spec,
    seat: Seat,
    run_seed: u64,
    games: &[RecordedGame],
) -> Result<SeatCost, JobError> {
    let mut replay = BuiltinReplay::new(spec.build(), spec, seat, run_seed);
    let [rounds, _] = time_rounds(games, [Some(&mut replay), None])?;
    Ok(replay.cost(rounds))
}
