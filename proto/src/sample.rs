//! What an algorithm itself costs, as measured on the cost sample of a cell.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The games of a cost sample are timed in at most this many rounds.
pub const ROUNDS: u64 = 16;

/// One seat's own cost. It leaves out the protocol and the runtime of a bot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnCost {
    /// The rounds by their number, which is below [`ROUNDS`]. It is empty if nothing was timed.
    pub rounds: BTreeMap<u8, Round>,
    /// The most memory that the algorithm held at once in one game, if that was measured.
    pub peak_bytes: Option<u64>,
    /// The CPU time of its slowest move, if that was measured.
    pub slowest_move_nanos: Option<u64>,
}

/// The CPU time of a few games, and of the yardstick that was timed beside them.
///
/// The yardstick is a fixed piece of work. Whatever slows the machine slows it too, so the ratio of
/// the two times can be compared between moments and between machines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    pub games: u64,
    pub cpu_nanos: u64,
    /// The time of one run of the yardstick, added up once for each of the games.
    pub yardstick_nanos: u64,
}

impl Round {
    pub fn merge(&mut self, other: &Round) {
        self.games = self.games.saturating_add(other.games);
        self.cpu_nanos = self.cpu_nanos.saturating_add(other.cpu_nanos);
        self.yardstick_nanos = self.yardstick_nanos.saturating_add(other.yardstick_nanos);
    }
}

impl OwnCost {
    pub fn add_round(&mut self, number: u64, round: &Round) {
        let number = (number % ROUNDS) as u8;
        self.rounds.entry(number).or_default().merge(round);
    }

    pub fn merge(&mut self, other: &OwnCost) {
        for (&number, round) in &other.rounds {
            self.add_round(number.into(), round);
        }
        self.peak_bytes = self.peak_bytes.max(other.peak_bytes);
        self.slowest_move_nanos = self.slowest_move_nanos.max(other.slowest_move_nanos);
    }

    /// Adds up all the rounds.
    pub fn total(&self) -> Round {
        let mut total = Round::default();
        self.rounds.values().for_each(|round| total.merge(round));
        total
    }
}

/// The cost sample of a cell that is played on a user's own cakes. A file may be sorted, so its
/// first cakes are no sample of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedSample {
    /// The number of cakes in the whole list.
    pub listed_games: u64,
    /// Cakes from all over the list, each with the number of its game. Only the first batch of a
    /// cell with a bot has them, as that batch measures the whole sample.
    pub cakes: Vec<(u64, Vec<i64>)>,
}

impl ListedSample {
    /// Whether a game is in a sample of about `cost_games`. A larger sample holds every smaller
    /// one, and game 0 is in all but the empty one.
    pub fn holds(&self, game: u64, cost_games: u64) -> bool {
        let place = u128::from(ListedSample::place_of(game));
        place * u128::from(self.listed_games) < u128::from(cost_games) << 64
    }

    /// Games join a growing sample in the order of this number.
    pub fn place_of(game: u64) -> u64 {
        // Multiples of the golden ratio spread evenly, and fall in step with no period of a file.
        game.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}
