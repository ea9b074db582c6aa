//! Measures what a seat's algorithm itself costs, in a cell that has a bot.
//!
//! The batch that holds game 0 measures the cell's whole cost sample, after its own games and apart
//! from them. A fresh copy of the player plays the sample against `greedy`, and then makes its moves
//! of those games again with nothing else between them. A bot that fails in this has no figure, and
//! loses nothing.

mod bot;
mod recording;
mod request;

pub use request::{Question, ReplayRequest};

use super::contestant::{BotError, Contestant};
use super::players::Builtin;
use crate::matchup::Matchup;
use crate::measure::{BuiltinReplay, WATCHED_GAMES, time_rounds};
use cake_game::Seat;
use cake_proto::SeatCost;
use recording::Sample;
use std::time::{Duration, Instant};

/// A bot that can be measured on recorded games.
pub(super) trait Measurable {
    /// Gives the figures that the request asks for, or `None` if the bot has failed or is not done
    /// by `deadline`. The list is empty if its language has no such figure for these games.
    fn figures(&mut self, request: &ReplayRequest, deadline: Instant) -> Option<Vec<u64>>;

    /// The bot as a player, if it can [`forget`](Measurable::forget) the games that it plays.
    fn contestant(&mut self) -> Option<&mut dyn Contestant>;

    /// Makes it as it was before its first game. A bot may keep what it has worked out for a cake,
    /// so no game that it remembers is measured.
    fn forget(&mut self) {}

    /// The CPU time that it has used outside this thread, without that of its starts.
    fn child_cpu(&mut self) -> Duration {
        Duration::ZERO
    }

    /// The CPU time after which its runtime has compiled it.
    fn warming(&self) -> Duration {
        Duration::ZERO
    }

    /// Whether its memory can be measured, if one of its games takes this long.
    fn can_weigh(&self, game: Duration) -> bool;
}

/// Tracing its memory slows Python many times, so that is done only for games as quick as this.
pub(super) const LONGEST_TRACED_GAME: Duration = Duration::from_millis(500);

/// What a bot reports of itself goes only into [`SeatCost::own`].
pub(super) fn of_bot(
    bot: &mut dyn Measurable,
    matchup: &Matchup,
    seat: Seat,
) -> Result<SeatCost, BotError> {
    let sample = Sample::of(matchup, seat)?;
    Ok(SeatCost {
        own: bot::measure(bot, &sample).unwrap_or_default(),
        ..SeatCost::default()
    })
}

pub(super) fn of_builtin(
    builtin: Builtin,
    matchup: &Matchup,
    seat: Seat,
) -> Result<SeatCost, BotError> {
    let mut sample = Sample::of(matchup, seat)?;
    let rules = sample.rules;
    sample.keep_sizes(|slices| builtin.spec.checked(rules, slices).is_ok());
    let abandon = &matchup.interrupt.abandon;
    let slices = sample.most_slices();
    let mut builtin = builtin.fitted(rules, slices, abandon)?;
    let games = sample.record_builtin(&mut builtin)?;
    let spec = builtin.spec;
    if games.is_empty() {
        return Ok(SeatCost::default());
    }
    let strategy = abandon.build(&spec, slices);
    let mut replay = BuiltinReplay::new(strategy, &spec, seat, sample.run_seed);
    let [rounds, _] = time_rounds(&games, [Some(&mut replay), None])?;
    let mut cost = replay.cost(rounds);
    let watched = games.iter().take(WATCHED_GAMES as usize);
    cost.own.slowest_move_nanos = watched.map(|game| replay.slowest_move(game)).max();
    Ok(cost)
}
