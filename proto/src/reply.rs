//! What a worker answers.

use crate::{Findings, NotableGame, ResourceSample, SeatCost, Tally, Ticket};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    pub ticket: Ticket,
    pub sample: ResourceSample,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Played(Played),
    /// The batch panicked or could not be played, for this reason.
    Failed(String),
    /// A batch to be played alone has begun. If nothing follows, it killed its worker.
    Started,
    /// The batch is given back unplayed, through no fault of its own.
    Returned,
    /// The batch is given back unplayed, because the worker that had it before vanished with it.
    Orphaned,
    /// The batch is given back unplayed, because of this fault of the machine.
    Postponed(String),
    /// The bot in this seat does not start, for a reason of its own. This answers a job that only
    /// starts its bots.
    DoesNotStart {
        seat: u8,
        cause: String,
        missing_package: Option<String>,
    },
}

/// The first games of a ticket's range: all of them, unless the worker ran out of time or room.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Played {
    /// There is one side. A mirrored job has a second, with the seats swapped.
    pub sides: Vec<Side>,
    /// For a mirrored job, the cakes on which the job's first player took 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
    pub paired: PairedMargins,
}

/// Consecutive games of one cell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Side {
    pub tally: Tally,
    pub seats: [SeatCost; 2],
    /// The engine that played the games.
    pub engine: String,
    /// The CPU time of the thread and its bots for them. It includes making cakes and tallies, but
    /// neither the cost sample nor regret.
    pub play_nanos: u64,
    /// The moves of every game if a bot played, else empty.
    pub records: Vec<u8>,
    /// It is empty unless the job asked for regret.
    pub worst_regrets: WorstRegrets,
    /// It is empty unless the games are the chains of a search.
    pub findings: Findings,
}

/// The game in which each seat lost most against perfect play. Like a tally, it merges in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorstRegrets {
    /// The number of games that they were chosen from. A stored run may have regret for more games
    /// than this, and then its worst games are not known.
    pub games: u64,
    /// The `points` of each game are that seat's loss.
    pub seats: [Option<NotableGame>; 2],
}

/// The margins of a mirrored job's first player, with a cake's two games added up. A forfeit counts
/// as the cake's worst margin: all its values, taken as positive, against the bot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairedMargins {
    pub cakes: u64,
    pub sum: i128,
    pub squares: u128,
}

impl PairedMargins {
    pub fn add_cake(&mut self, margin: i64) {
        self.merge(&PairedMargins {
            cakes: 1,
            sum: margin.into(),
            squares: u128::from(margin.unsigned_abs()).pow(2),
        });
    }

    pub fn merge(&mut self, other: &PairedMargins) {
        self.cakes = self.cakes.saturating_add(other.cakes);
        self.sum = self.sum.saturating_add(other.sum);
        self.squares = self.squares.saturating_add(other.squares);
    }
}

impl WorstRegrets {
    pub fn merge(&mut self, other: &WorstRegrets) {
        self.games = self.games.saturating_add(other.games);
        for (ours, theirs) in self.seats.iter_mut().zip(other.seats) {
            *ours = NotableGame::higher(*ours, theirs);
        }
    }
}

impl Played {
    pub fn games(&self) -> u64 {
        self.sides.first().map_or(0, |side| side.tally.games)
    }
}
