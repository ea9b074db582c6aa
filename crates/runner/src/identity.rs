//! Who this process is, as its results and announcements say.

use std::hash::{BuildHasher, RandomState};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug)]
pub struct Identity {
    /// It differs at each start, as process ids repeat in containers.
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
}

/// The CPUs that this process may use: its affinity mask and its container's quota both count.
pub fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("give a number of threads from 1 to 1,024")]
pub struct ThreadsError;

/// Reads a `--threads` flag.
pub fn parse_threads(text: &str) -> Result<usize, ThreadsError> {
    text.parse()
        .ok()
        .filter(|threads| (1..=1024).contains(threads))
        .ok_or(ThreadsError)
}

/// A number from the system's entropy, for names. Games never use it.
pub fn random_word() -> u64 {
    RandomState::new().hash_one(std::process::id())
}
