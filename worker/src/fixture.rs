//! One side of a job: who plays whom, on which cakes, and until when.

use cake_proto::{Job, Player, Side};
use std::ops::Range;

pub struct Fixture<'a> {
    pub job: &'a Job,
    /// The job's players, swapped for the second side of a mirrored job.
    pub players: [&'a Player; 2],
    /// Begins where the ticket's range does.
    pub games: Range<u64>,
    /// Asked every few milliseconds, between games. Once it says so, the games played so far, at
    /// least one, are the result.
    pub should_stop: &'a dyn Fn() -> bool,
}

pub struct FixtureResult {
    pub side: Side,
    /// For a mirrored job, the first seat's half points in each game; else empty.
    pub half_points: Vec<u8>,
    /// CPU time of bot processes, which the thread's own clock does not see.
    pub child_cpu_nanos: u64,
}
