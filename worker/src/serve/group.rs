//! The name of a worker's group, which is that of the queue that the group shares.

use cake_game::Engine;
use cake_proto::broker::topology;
use sha2::{Digest, Sha256};

const FAILURES_TO_MOVE: u32 = 2;
const QUEUES: u32 = 4;

/// Which of a few equal queues to use. A broker that is killed just after a quorum queue was made
/// can come back with that queue unable to answer, for good. Coordinators follow the announcements.
#[derive(Default)]
pub struct QueueChoice {
    failures: u32,
}

impl QueueChoice {
    /// Named after the best engine, which implies the others, and a hash of the bots if there are any.
    pub fn queue_for(&self, bots: &[String]) -> String {
        let mut name = Engine::available()
            .pop()
            .unwrap_or(Engine::Plain)
            .to_string();
        if !bots.is_empty() {
            let hash = format!("{:x}", Sha256::digest(bots.join(" ")));
            name += &format!(".bots-{}", &hash[..16]);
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
