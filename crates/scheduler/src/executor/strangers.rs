//! The workers that are heard, but speak another protocol and so get no jobs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// No more workers than this are named at a time, so that a large cluster does not flood the log.
const MOST_STRANGERS: usize = 64;
/// A worker that is silent for this long has gone. On the largest cluster it misses two
/// announcements in that time.
const SILENCE: Duration = Duration::from_secs(50);

/// The strangers, by their ids.
#[derive(Default)]
pub struct Strangers(BTreeMap<String, Stranger>);

struct Stranger {
    version: String,
    last_heard: Instant,
}

impl Stranger {
    fn is_there(&self, now: Instant) -> bool {
        now.saturating_duration_since(self.last_heard) < SILENCE
    }
}

impl Strangers {
    /// Returns whether the worker is new, and should be named in the log.
    pub fn hear(&mut self, worker: &str, version: &str, now: Instant) -> bool {
        self.0.retain(|_, stranger| stranger.is_there(now));
        if self.0.len() >= MOST_STRANGERS && !self.0.contains_key(worker) {
            return false;
        }
        let stranger = Stranger {
            version: version.to_owned(),
            last_heard: now,
        };
        self.0.insert(worker.to_owned(), stranger).is_none()
    }

    /// The versions of those that are still there, each once.
    pub fn versions(&self, now: Instant) -> Vec<String> {
        let present = self.0.values().filter(|stranger| stranger.is_there(now));
        let versions: BTreeSet<_> = present.map(|stranger| stranger.version.clone()).collect();
        versions.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stranger_is_named_once_and_forgotten_when_it_has_gone() {
        let mut strangers = Strangers::default();
        let start = Instant::now();
        assert!(strangers.hear("ann", "0.1.0", start));
        assert!(strangers.hear("bob", "9.0.0", start));
        assert!(!strangers.hear("ann", "0.1.0", start + SILENCE / 2));
        assert_eq!(strangers.versions(start), ["0.1.0", "9.0.0"]);
        assert_eq!(strangers.versions(start + SILENCE), ["0.1.0"]);
    }

    #[test]
    fn a_thousand_strangers_do_not_flood_the_log() {
        let mut strangers = Strangers::default();
        let now = Instant::now();
        let workers = (0..1000).chain(0..1000);
        let named = workers.filter(|id| strangers.hear(&id.to_string(), "0.1.0", now));
        assert_eq!(named.count(), MOST_STRANGERS);
        assert_eq!(strangers.versions(now), ["0.1.0"]);
    }
}
