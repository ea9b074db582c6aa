//! A run that has been stored, and following it to its end.

use crate::error::{Ending, Result, RunsError};
use crate::notices::Notice;
use crate::progress::describe_progress;
use cake_scheduler::supervisor::Rate;
use serde_json::{Map, Value};
use std::time::{Duration, Instant};

/// A wait that lasts is logged again after this time.
const REMINDER: Duration = Duration::from_secs(60);

type Follow<'a> = Box<dyn FnOnce(&mut dyn FnMut(GameCount)) -> Result<(), Ending> + 'a>;

/// A service plays its run in any case. A local run is played only while it is followed, and
/// dropping it leaves it to be resumed.
pub struct StartedRun<'a> {
    pub id: String,
    pub is_duel: bool,
    pub service: Option<ServedRun>,
    games_at_start: u64,
    follow: Follow<'a>,
}

/// What a service said when it accepted a run.
pub struct ServedRun {
    /// The address of the run's page.
    pub link: String,
    /// The service's whole answer, with the key `link` added.
    pub status: Map<String, Value>,
}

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

impl<'a> StartedRun<'a> {
    /// `follow` blocks until the run has ended, and tells its count of games meanwhile.
    pub fn new(
        id: String,
        is_duel: bool,
        games_at_start: u64,
        follow: impl FnOnce(&mut dyn FnMut(GameCount)) -> Result<(), Ending> + 'a,
    ) -> Self {
        StartedRun {
            id,
            is_duel,
            service: None,
            games_at_start,
            follow: Box::new(follow),
        }
    }

    /// Waits until the run is complete. Any other ending is a [`RunsError::Unfinished`].
    pub fn follow(self, on_update: &mut dyn FnMut(&Update)) -> Result<()> {
        let began = Instant::now();
        let mut rate = Rate::new(self.games_at_start);
        let mut waits = WaitLog::default();
        let ended = (self.follow)(&mut |count| {
            let now = began.elapsed();
            let rate = rate.update(count.done, now);
            let rate = rate.filter(|_| count.waiting_for.is_none());
            if let Some(wait) = waits.news(count.waiting_for, now) {
                Notice::warning(wait).log();
            }
            on_update(&Update {
                done: count.done,
                planned: count.planned,
                text: describe_progress(count.done, count.planned, rate),
            });
        });
        ended.map_err(|ending| RunsError::Unfinished {
            run: self.id,
            ending,
        })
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
