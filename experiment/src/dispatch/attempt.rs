//! A range of games on its way to a result, and what has gone wrong with it so far.

use std::ops::Range;
use std::time::Duration;

/// A batch lost once was probably a bystander.
const LOSSES_TO_SUSPECT: u32 = 2;
const FAILURES_TO_GIVE_UP: u32 = 3;
/// Higher, since a result that does not fit is its worker's fault, and another may do better.
const MISFITS_TO_GIVE_UP: u32 = 20;

#[derive(Clone, Debug)]
pub struct Attempt {
    pub cell: usize,
    pub games: Range<u64>,
    pub history: History,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct History {
    /// Its worker vanished, for whatever reason.
    pub losses: u32,
    /// It panicked, or its worker vanished while playing it alone.
    pub failures: u32,
    pub misfits: u32,
}

/// An attempt that has been sent.
pub struct Flight {
    pub attempt: Attempt,
    pub queue: String,
    pub sent: Duration,
    pub expected: Duration,
    /// The worker that began to play it alone.
    pub begun_by: Option<String>,
    /// Since when it has been neither in its queue nor in a worker's announcement.
    pub missing_since: Option<Duration>,
}

impl History {
    pub fn is_suspect(&self) -> bool {
        self.losses >= LOSSES_TO_SUSPECT
    }

    pub fn is_hopeless(&self) -> bool {
        self.failures >= FAILURES_TO_GIVE_UP || self.misfits >= MISFITS_TO_GIVE_UP
    }
}
