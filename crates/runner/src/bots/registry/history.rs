//! The versions of one bot that a registry knows, and which of them a worker offers.

use super::version::Version;
use crate::bots::disk::BotFilesError;
use crate::bots::file::Program;
use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A change that follows another this closely is offered only after as long a pause. Each new offer
/// moves a worker to another queue, and a log among a bot's files changes them all the time.
const PAUSE: Duration = Duration::from_secs(10);
/// How long an earlier version outlasts its last use. The first one stays.
const RETENTION: Duration = Duration::from_secs(600);
const MAX_EARLIER: usize = 4;

pub struct History {
    program: Program,
    first_hash: Option<String>,
    /// The files in place as last hashed, or why they cannot be.
    current: Result<Arc<Version>, BotFilesError>,
    changed_at: Option<Instant>,
    is_settled: bool,
    /// The earlier versions, each with the time of its last use. Each has a copy of its files.
    earlier: Vec<(Arc<Version>, Instant)>,
}

impl History {
    pub fn new(program: &Program, current: Result<Arc<Version>, BotFilesError>) -> History {
        History {
            program: program.clone(),
            first_hash: hash_of(&current).map(str::to_owned),
            current,
            changed_at: None,
            is_settled: true,
            earlier: Vec::new(),
        }
    }

    pub fn is_of(&self, program: &Program) -> bool {
        let ours = &self.program;
        (&ours.command, &ours.files, ours.sandbox)
            == (&program.command, &program.files, program.sandbox)
    }

    pub fn current(&self) -> &Result<Arc<Version>, BotFilesError> {
        &self.current
    }

    /// Whether the current version is offered.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn offered(&self) -> impl Iterator<Item = &Arc<Version>> {
        let current = self.current.iter().filter(|_| self.is_settled);
        current.chain(self.earlier.iter().map(|(version, _)| version))
    }

    pub fn use_version(&mut self, hash: &str, now: Instant) -> Option<Arc<Version>> {
        if hash_of(&self.current) == Some(hash) {
            return self.current.clone().ok();
        }
        let (version, used) = self.earlier.iter_mut().find(|(old, _)| old.hash == hash)?;
        *used = now;
        Some(version.clone())
    }

    /// Takes note of the files as they are now.
    pub fn observe(&mut self, found: Result<Arc<Version>, BotFilesError>, now: Instant) {
        let has_paused = self.changed_at.is_none_or(|then| now - then >= PAUSE);
        if found.is_ok() && hash_of(&found) == hash_of(&self.current) {
            self.is_settled |= has_paused;
        } else {
            let is_found = |(old, _): &mut (Arc<Version>, _)| Some(&*old.hash) == hash_of(&found);
            let restored = self.earlier.extract_if(.., is_found).next();
            self.is_settled = has_paused || restored.is_some() || found.is_err();
            self.changed_at = found.is_ok().then_some(now);
            let current = restored.map_or(found, |(version, _)| Ok(version));
            if let Ok(version) = std::mem::replace(&mut self.current, current) {
                self.retire(version, now);
            }
        }
        let first = self.first_hash.as_ref();
        (self.earlier)
            .retain(|(version, used)| Some(&version.hash) == first || now - *used < RETENTION);
    }

    /// Adds an earlier version, if it can still be played.
    pub fn retire(&mut self, version: Arc<Version>, now: Instant) {
        if version.has_copy() && self.use_version(&version.hash, now).is_none() {
            self.earlier.push((version, now));
            let first = self.first_hash.as_ref();
            (self.earlier)
                .sort_by_key(|(version, used)| Reverse((Some(&version.hash) == first, *used)));
            self.earlier.truncate(MAX_EARLIER);
        }
    }
}

fn hash_of(version: &Result<Arc<Version>, BotFilesError>) -> Option<&str> {
    version.as_ref().ok().map(|version| version.hash.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::hash::Listing;
    use std::path::Path;

    /// A worker that looks at one bot's files, whose hash is a number.
    struct Watch {
        history: History,
        began: Instant,
    }

    fn version(hash: u64) -> Arc<Version> {
        let program = Program {
            command: vec!["bot".into()],
            files: None,
            deterministic: false,
            sandbox: false,
        };
        let mut version = Version::new(Path::new("/"), &program, Listing::default());
        version.hash = hash.to_string();
        Arc::new(version)
    }

    impl Watch {
        fn new() -> Watch {
            let first = version(0);
            let mut watch = Watch {
                history: History::new(&first.program, Ok(first.clone())),
                began: Instant::now(),
            };
            watch.look(0, 0);
            watch
        }

        fn at(&self, seconds: u64) -> Instant {
            self.began + Duration::from_secs(seconds)
        }

        /// What is then offered.
        fn look(&mut self, seconds: u64, hash: u64) -> Vec<u64> {
            self.history.observe(Ok(version(hash)), self.at(seconds));
            let offered = self.history.offered();
            let kept = offered.inspect(|version| version.keep(&Default::default()));
            let mut hashes: Vec<u64> = kept.map(|version| version.hash.parse().unwrap()).collect();
            hashes.sort();
            hashes
        }
    }

    #[test]
    fn a_growing_log_changes_the_offer_when_it_begins_and_when_it_ends() {
        let mut watch = Watch::new();
        let mut offers: Vec<_> = (1..100)
            .map(|look| watch.look(2 * look, look.min(50)))
            .collect();
        offers.dedup();
        assert_eq!(offers, [vec![0, 1], vec![0, 1, 50]]);
    }

    #[test]
    fn an_earlier_version_stays_if_it_is_the_first_or_in_use() {
        let mut watch = Watch::new();
        for hash in 1..9 {
            watch.history.use_version("1", watch.at(20 * hash - 1));
            watch.look(20 * hash, hash);
        }
        assert_eq!(watch.look(200, 8), [0, 1, 6, 7, 8]);
        watch.history.use_version("1", watch.at(700));
        assert_eq!(watch.look(1000, 8), [0, 1, 8]);
        assert_eq!(watch.look(1001, 0), [0, 1, 8]);
        assert_eq!(watch.look(2000, 0), [0]);
    }
}
