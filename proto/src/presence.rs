//! How coordinators and workers find each other.
//!
//! These two messages are JSON, so that a program of another protocol can read an
//! [`Introduction`](crate::codec::Introduction) from them.

use crate::{PeriodFactor, Player, Toolchain};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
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
    /// The toolchain of each of those bots that has one, with the packages that the bot imports.
    pub bot_toolchains: BTreeMap<String, Toolchain>,
    /// The toolchains with which it plays entries, each with all its packages.
    pub toolchains: Vec<Toolchain>,
    /// The hashes of bots and entries that did not start there. It takes no jobs of them for now.
    pub suspended: BTreeSet<String>,
}

impl Offer {
    /// The toolchain that it has for a bundle, whichever one the bundle's run has chosen.
    pub fn toolchain_for(&self, bundle: &Player) -> Option<&Toolchain> {
        match bundle.language() {
            Some(language) => self.toolchains.iter().find(|own| own.language == language),
            None => self.bot_toolchains.get(bundle.bot_hash()?),
        }
    }

    /// Whether it has a bundle's toolchain, and for a command its files too, even if it has suspended
    /// the bundle. An entry is played nowhere until its run has chosen a toolchain.
    pub fn has_bundle(&self, bundle: &Player) -> bool {
        let is_listed = |hash| self.bots.contains(hash) || self.suspended.contains(hash);
        let is_entry = bundle.language().is_some();
        let has_toolchain = match (self.toolchain_for(bundle), bundle.toolchain()) {
            (Some(own), Some(wanted)) => own.provides(wanted),
            (None, None) => !is_entry,
            _ => false,
        };
        has_toolchain && (is_entry || bundle.bot_hash().is_some_and(is_listed))
    }
}

/// A coordinator's request that workers announce themselves now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RollCall {
    pub version: String,
}
