//! How a coordinator tells workers which runs are going on, and where their jobs are.
//!
//! The message is JSON, and may only gain fields.

use crate::PeriodFactor;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How often a coordinator lists its runs on a small cluster.
pub const RUN_LIST_PERIOD: Duration = Duration::from_secs(1);

/// All runs of one coordinator. A run that it no longer lists has ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunList {
    /// Random, and kept across connections.
    pub coordinator: u64,
    pub runs: Vec<ListedRun>,
    /// Of the longest time until its next list, and of the time that it allows between announcements.
    pub period_factor: PeriodFactor,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ListedRun {
    /// Random, and kept across connections. A run that is resumed gets a new one.
    pub id: u64,
    /// As in its jobs and its roll call.
    pub name: String,
    /// Where its results go now, whatever an earlier job said.
    pub reply_to: String,
    pub queues: Vec<RunQueue>,
    /// Runs with the same number have one share of a worker between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<u64>,
}

/// A queue that holds the jobs of one run, for one group of workers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunQueue {
    pub name: String,
    /// The [`Presence::queue`](crate::Presence::queue) of the workers that it is for.
    pub group: String,
    /// Its jobs take less time than a round trip, so many are fetched at once.
    pub is_quick: bool,
}

impl RunList {
    pub fn new(coordinator: u64, runs: Vec<ListedRun>) -> Self {
        RunList {
            coordinator,
            runs,
            ..Self::default()
        }
    }
}

impl ListedRun {
    pub fn new(id: u64, reply_to: String) -> Self {
        ListedRun {
            id,
            reply_to,
            ..Self::default()
        }
    }
}

impl RunQueue {
    pub fn new(name: String, group: String, is_quick: bool) -> Self {
        RunQueue {
            name,
            group,
            is_quick,
        }
    }
}
