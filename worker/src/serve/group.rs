//! A worker's group: what its members can play, and the queue that they share, which names it.

use cake_game::Engine;
use cake_proto::broker::topology;
use cake_runner::bots::BotRegistry;
use cake_runner::bots::entry::Language;
use sha2::{Digest, Sha256};

const FAILURES_TO_MOVE: u32 = 2;
const QUEUES: u32 = 4;

/// The programs that a worker plays.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Offer {
    /// The hashes of the bots of its bots file.
    pub bots: Vec<String>,
    /// Of the entries that it accepts.
    pub languages: Vec<String>,
    /// The hashes of bots and entries that did not start.
    pub suspended: Vec<String>,
}

impl Offer {
    pub fn new(registry: &BotRegistry, languages: &[Language]) -> Self {
        Offer {
            bots: registry.hashes(),
            languages: languages.iter().map(|it| it.name().to_owned()).collect(),
            suspended: registry.suspended(),
        }
    }
}

/// Which of a few equal queues to use. A broker that is killed just after a quorum queue was made
/// can come back with that queue unable to answer, for good. Coordinators follow the announcements.
#[derive(Default)]
pub struct QueueChoice {
    failures: u32,
}

impl QueueChoice {
    /// Named after the best engine, which implies the others, and the offer.
    pub fn queue_for(&self, offer: &Offer) -> String {
        let mut name = Engine::available()
            .pop()
            .unwrap_or(Engine::Plain)
            .to_string();
        if !offer.languages.is_empty() {
            name += &format!(".entries-{}", offer.languages.join("-"));
        }
        for (label, hashes) in [("bots", &offer.bots), ("without", &offer.suspended)] {
            if !hashes.is_empty() {
                let hash = format!("{:x}", Sha256::digest(hashes.join(" ")));
                name += &format!(".{label}-{}", &hash[..16]);
            }
        }
        match self.failures / FAILURES_TO_MOVE % QUEUES {
            0 => topology::jobs_queue(&name),
            spare => topology::jobs_queue(&format!("{name}.spare-{spare}")),
        }
    }

    pub fn note(&mut self, has_answered: bool) {
        self.failures = if has_answered {
            self.failures - self.failures % FAILURES_TO_MOVE
        } else {
            self.failures.wrapping_add(1)
        };
    }
}
