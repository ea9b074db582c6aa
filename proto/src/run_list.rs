//! How a coordinator tells workers which runs are going on, and where their jobs are.

use crate::PeriodFactor;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How often a coordinator lists its runs on a small cluster.
pub const RUN_LIST_PERIOD: Duration = Duration::from_secs(1);

/// All runs of one coordinator. A run that it no longer lists has ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunList {
    /// The coordinator's id is random, and stays the same across connections.
    pub coordinator: u64,
    pub runs: Vec<ListedRun>,
    /// Its next list comes within this many periods, and it allows workers as many between their
    /// announcements.
    pub period_factor: PeriodFactor,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedRun {
    /// The id is random, and stays the same across connections. A resumed run gets a new one.
    pub id: u64,
    /// Runs with the same number here have one share of a worker between them.
    pub owner: u64,
    /// The queue to which its results go. It changes when the coordinator connects again.
    pub reply_to: String,
    pub queues: Vec<RunQueue>,
}

/// A queue that holds the jobs of one run, for one group of workers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunQueue {
    pub name: String,
    /// The [`Presence::group`](crate::Presence::group) of the workers that it is for.
    pub group: String,
    /// Its jobs take less time than a round trip, so many are fetched at once.
    pub is_quick: bool,
}
