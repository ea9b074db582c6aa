//! Plays games of the cost sample on the plain engine, and measures each seat.

use super::CheckedMatchup;
use super::estimate::moves_slowly;
use super::plain::{Step, play_game};
use crate::error::JobError;
use crate::measure::{
    BuiltinReplay, Metered, RecordedGame, Replay, Stopwatch, WATCHED_GAMES, time_rounds,
};
use cake_game::{Seat, Strategy};
use cake_proto::SeatCost;

/// A strategy is timed as it plays if its moves are slow, and else by a replay.
enum Measured<'a> {
    Live(Metered<'a>),
    Replayed(&'a mut dyn Strategy, BuiltinReplay<'a>),
}

/// Plays `games`, and adds what each seat cost to `costs`.
pub(super) fn play(
    checked: &CheckedMatchup,
    games: &[u64],
    costs: &mut [SeatCost; 2],
) -> Result<Step, JobError> {
    let mut stopwatch = Stopwatch::start();
    let [mut first, mut second] = checked.players.each_ref().map(|spec| checked.build(spec));
    let mut seats = [
        Measured::new(checked, Seat::First, first.as_mut()),
        Measured::new(checked, Seat::Second, second.as_mut()),
    ];
    let mut recorded = Vec::with_capacity(games.len());
    for &index in games {
        let players = seats.each_mut().map(Measured::strategy);
        recorded.push(play_game(checked, index, players)?);
        for seat in &mut seats {
            if let Measured::Live(meter) = seat {
                meter.end_game(index);
            }
        }
    }
    let step = Step {
        games: recorded,
        nanos: stopwatch.lap(),
    };
    let rounds = time_rounds(&step.games, seats.each_mut().map(Measured::replay))?;
    let is_watched = |game: &&RecordedGame| checked.job.is_in_sample_of(WATCHED_GAMES, game.index);
    for ((measured, rounds), cost) in seats.into_iter().zip(rounds).zip(costs) {
        cost.merge(&match measured {
            Measured::Live(meter) => meter.cost(),
            Measured::Replayed(_, mut replay) => {
                let mut cost = replay.cost(rounds);
                let watched = step.games.iter().filter(is_watched);
                cost.own.slowest_move_nanos = watched.map(|game| replay.slowest_move(game)).max();
                cost
            }
        });
    }
    Ok(step)
}

impl<'a> Measured<'a> {
    fn new(checked: &'a CheckedMatchup, seat: Seat, strategy: &'a mut dyn Strategy) -> Self {
        let spec = &checked.players[seat.index()];
        if moves_slowly(spec, checked.most_slices) {
            return Measured::Live(Metered::new(strategy));
        }
        let replay = BuiltinReplay::new(checked.build(spec), spec, seat, checked.job.seed);
        Measured::Replayed(strategy, replay)
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        match self {
            Measured::Live(meter) => meter,
            Measured::Replayed(strategy, _) => *strategy,
        }
    }

    fn replay(&mut self) -> Option<&mut dyn Replay> {
        match self {
            Measured::Live(_) => None,
            Measured::Replayed(_, replay) => Some(replay),
        }
    }
}
