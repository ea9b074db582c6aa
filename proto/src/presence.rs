//! How coordinators and workers find each other.
//!
//! These two messages are JSON, so that a program of another protocol can read an
//! [`Introduction`](crate::codec::Introduction) from them.

use crate::{Language, PeriodFactor};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::Duration;

/// How often a worker announces itself, unless all coordinators allow a [`PeriodFactor`].
pub const PRESENCE_PERIOD: Duration = Duration::from_secs(2);

/// A worker's announcement to all coordinators: who it is, what it can play, and what it holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Presence {
    pub worker: String,
    pub version: String,
    pub threads: u32,
    /// All workers with the same offer give the same name here, and share each run's queues.
    pub group: String,
    pub offer: Offer,
    /// The batches that it is playing or has waiting, of any run.
    pub held: Vec<u64>,
    /// The ids of the runs from whose queues it would take more jobs. Those queues must be empty.
    pub has_room_for: Vec<u64>,
    /// A worker that has just joined its group wants the run lists now. This number names the
    /// queue of its connection, to which they are sent.
    pub wants_run_lists: Option<u64>,
    /// Its next announcement comes within this many periods.
    pub period_factor: PeriodFactor,
    /// It takes no more jobs.
    pub leaving: bool,
}

/// What a worker can play.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Offer {
    /// The engines that its CPU can run, with the best one last.
    pub engines: Vec<String>,
    /// The hashes of the bots in its bots file.
    pub bots: BTreeSet<String>,
    /// The languages of the entries that it accepts.
    pub languages: Vec<Language>,
    /// The hashes of bots and entries that did not start there. It takes no jobs of them for now.
    pub suspended: BTreeSet<String>,
}

/// A coordinator's request that workers announce themselves now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RollCall {
    pub version: String,
}
