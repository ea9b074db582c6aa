//! Works out a run's rate from its counts of games, and logs what it waits for.

use crate::advice;
use crate::notices::Notice;
use crate::progress::describe_progress;
use cake_scheduler::Progress;
use cake_scheduler::supervisor::Rate;
use std::time::{Duration, Instant};

/// A wait that lasts is logged again after this time.
const REMINDER: Duration = Duration::from_secs(60);

/// What an implementation of `Runs` tells of a run that it follows.
pub struct GameCount {
    pub done: u64,
    pub planned: u64,
    /// Why the run cannot go on at present, with the advice for that.
    pub waiting_for: Option<String>,
}

/// How far a run is.
#[derive(Clone, Debug)]
pub struct Update {
    pub done: u64,
    pub planned: u64,
    /// The same in words, with the rate and the time left.
    pub text: String,
}

pub struct ProgressMeter {
    began: Instant,
    rate: Rate,
    waits: WaitLog,
}

impl From<&Progress> for GameCount {
    fn from(progress: &Progress) -> Self {
        GameCount {
            done: progress.done,
            planned: progress.planned,
            waiting_for: progress.waiting_for.as_ref().and_then(advice::for_wait),
        }
    }
}

impl ProgressMeter {
    /// `done` is the number of games that have been played already.
    pub fn new(done: u64) -> Self {
        ProgressMeter {
            began: Instant::now(),
            rate: Rate::new(done),
            waits: WaitLog::default(),
        }
    }

    pub fn update(&mut self, count: impl Into<GameCount>) -> Update {
        let count = count.into();
        let now = self.began.elapsed();
        let rate = self.rate.update(count.done, now);
        let rate = rate.filter(|_| count.waiting_for.is_none());
        if let Some(wait) = self.waits.news(count.waiting_for, now) {
            Notice::warning(wait).log();
        }
        Update {
            done: count.done,
            planned: count.planned,
            text: describe_progress(count.done, count.planned, rate),
        }
    }
}

/// Remembers which wait was logged last, and when.
#[derive(Default)]
struct WaitLog {
    wait: Option<String>,
    logged_at: Duration,
}

impl WaitLog {
    /// Gives the wait back if it is due to be logged.
    fn news(&mut self, wait: Option<String>, now: Duration) -> Option<&str> {
        if wait == self.wait && now <= self.logged_at + REMINDER {
            return None;
        }
        self.wait = wait;
        self.logged_at = now;
        self.wait.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_logged_when_it_begins_and_once_a_minute() {
        let mut log = WaitLog::default();
        let mut is_logged = |wait: Option<&str>, seconds| {
            let now = Duration::from_secs(seconds);
            log.news(wait.map(str::to_owned), now).is_some()
        };
        assert!(is_logged(Some("no worker"), 1));
        assert!(!is_logged(Some("no worker"), 61));
        assert!(is_logged(Some("no worker"), 62));
        assert!(is_logged(Some("no engine"), 63));
        assert!(!is_logged(None, 64));
        assert!(is_logged(Some("no engine"), 65));
    }
}
