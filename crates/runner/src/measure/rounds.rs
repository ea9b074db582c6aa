//! Times the two seats of recorded games in short rounds, in turn with the yardstick.

use super::yardstick;
use crate::error::JobError;
use cake_game::Game;
use cake_proto::{OwnCost, ROUNDS, Round};

/// A game that has been played. Its moves may stop short, as after a forfeit.
#[derive(Clone)]
pub struct RecordedGame {
    pub index: u64,
    pub cake: Vec<i64>,
    pub game: Game,
}

/// A player that can make one seat's moves of recorded games, with nothing else between them.
pub(crate) trait Replay {
    /// Returns the CPU time of its own moves in these games, or `None` if that cannot be measured.
    fn cpu_nanos(&mut self, games: &[&RecordedGame]) -> Result<Option<u64>, JobError>;
}

/// Gives each seat's rounds. Game `k` belongs to round `k % ROUNDS`, so a round has the same cakes
/// in every cell. A seat has no rounds if it has no player, or if one of them could not be timed.
pub(crate) fn time_rounds(
    games: &[RecordedGame],
    mut seats: [Option<&mut dyn Replay>; 2],
) -> Result<[OwnCost; 2], JobError> {
    let mut costs = <[OwnCost; 2]>::default();
    if seats.iter().all(Option::is_none) {
        return Ok(costs);
    }
    let mut sorted = Vec::from_iter(games);
    sorted.sort_by_key(|game| game.index % ROUNDS);
    let mut before = yardstick::cpu_nanos();
    for round in sorted.chunk_by(|a, b| a.index % ROUNDS == b.index % ROUNDS) {
        for (seat, cost) in seats.iter_mut().zip(&mut costs) {
            let Some(player) = seat else {
                continue;
            };
            let Some(cpu_nanos) = player.cpu_nanos(round)? else {
                *seat = None;
                cost.rounds.clear();
                continue;
            };
            let after = yardstick::cpu_nanos();
            let timed = round_of(round.len() as u64, cpu_nanos, [before, after]);
            cost.add_round(round[0].index, &timed);
            before = after;
        }
    }
    Ok(costs)
}

/// Makes a round from the times of the yardstick before and after it.
pub(super) fn round_of(games: u64, cpu_nanos: u64, [before, after]: [u64; 2]) -> Round {
    Round {
        games,
        cpu_nanos,
        yardstick_nanos: games * before.midpoint(after),
    }
}
