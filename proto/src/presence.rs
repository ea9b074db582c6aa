//! How coordinators and workers find each other.
//!
//! These messages are JSON and may only gain fields, so that any two versions can at least
//! tell each other that they do not match.

use crate::PeriodFactor;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How often a worker announces itself, unless all coordinators allow a [`PeriodFactor`].
pub const PRESENCE_PERIOD: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    pub worker: String,
    pub version: String,
    pub protocol: u16,
    pub threads: u32,
    /// Where it takes jobs from. Workers share a queue if they can play the same jobs.
    pub queue: String,
    pub engines: Vec<String>,
    /// The hashes of its process bots.
    pub bots: Vec<String>,
    /// The batches that it is playing or has waiting, of any run.
    pub held: Vec<u64>,
    /// It takes no more jobs.
    pub leaving: bool,
}

/// A [`Presence`] with the fields that it has gained. As JSON they are one object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Announcement {
    #[serde(flatten)]
    pub presence: Presence,
    /// It takes jobs from the queues of a [`RunList`](crate::RunList) too, and fetches the content
    /// of a [`JobByHash`](crate::JobByHash).
    pub follows_run_lists: bool,
    /// It plays searches, gives bots their parameters, and sends [`PairedMargins`](crate::PairedMargins).
    pub plays_searches: bool,
    /// It has just joined its group, and wants the run lists now, in this connection's queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wants_run_lists: Option<u64>,
    /// Of the longest time until its next announcement.
    pub period_factor: PeriodFactor,
    /// The listed runs from whose queues it would take more jobs, which are therefore empty.
    pub has_room_for: Vec<u64>,
    /// The languages of the entries that it plays.
    pub languages: Vec<String>,
    /// The hashes of the bots and entries that it takes no jobs of for now, as they did not start.
    pub suspended: Vec<String>,
}

impl From<Presence> for Announcement {
    fn from(presence: Presence) -> Self {
        Announcement {
            presence,
            ..Self::default()
        }
    }
}

/// A coordinator's request that all workers announce themselves now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RollCall {
    pub run: String,
    pub version: String,
    pub protocol: u16,
}
