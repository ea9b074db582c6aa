//! What a worker answers.

use crate::{ResourceSample, SeatCost, Tally, Ticket};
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
    /// The batch panicked or could not be played; with the cause.
    Failed(String),
    /// A batch to be played alone has begun. If nothing follows, it killed its worker.
    Started,
    /// Given back unplayed, through no fault of the batch.
    Returned,
    /// Given back unplayed, because the worker that had it before vanished with it.
    Orphaned,
}

/// The first games of a ticket's range: all of them, unless the worker ran out of time or room.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Played {
    /// One; for a mirrored job two, the second with the seats swapped.
    pub sides: Vec<Side>,
    /// For a mirrored job: cakes on which the job's first player took 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
}

/// Consecutive games of one cell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Side {
    pub tally: Tally,
    pub seats: [SeatCost; 2],
    /// The engine that played the games.
    pub engine: String,
    /// Thread CPU time of playing them, cakes and tallies included, without cost sample and regret.
    pub play_nanos: u64,
    /// The moves of every game if a bot played, else empty.
    pub records: Vec<u8>,
}

impl Played {
    pub fn games(&self) -> u64 {
        self.sides.first().map_or(0, |side| side.tally.games)
    }
}
