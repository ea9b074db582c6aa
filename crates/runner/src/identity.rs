//! Who this process is, as its results and announcements say.

use cake_game::Engine;
use cake_proto::Presence;
use cake_proto::codec::PROTOCOL;
use std::hash::{BuildHasher, RandomState};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug)]
pub struct Identity {
    /// Differs at each start, as process ids repeat in containers.
    pub id: String,
    pub host: String,
    pub threads: usize,
}

impl Identity {
    pub fn new(threads: usize) -> Self {
        let host = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        Identity {
            id: format!("{host}-{:08x}", random_word() >> 32),
            host,
            threads,
        }
    }

    /// Of a worker that holds nothing yet.
    pub fn presence(&self, queue: String, bots: Vec<String>) -> Presence {
        Presence {
            worker: self.id.clone(),
            version: VERSION.to_owned(),
            protocol: PROTOCOL,
            threads: self.threads as u32,
            queue,
            engines: Engine::available().iter().map(Engine::to_string).collect(),
            bots,
            ..Presence::default()
        }
    }
}

/// The CPUs that this process may use: its affinity mask and its container's quota both count.
pub fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Reads a `--threads` flag.
pub fn parse_threads(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|threads| (1..=1024).contains(threads))
        .ok_or_else(|| "give a number of threads from 1 to 1,024".to_owned())
}

/// From the system's entropy, for names. Games never use it.
pub fn random_word() -> u64 {
    RandomState::new().hash_one(std::process::id())
}
