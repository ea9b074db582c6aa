//! A run that has been stored, and following it to its end.

use super::meter::{GameCount, ProgressMeter, Update};
use crate::error::{Ending, Result, RunsError};
use cake_plan::StopToken;
use cake_scheduler::{Executor, Outcome, Run};
use serde_json::{Map, Value};
use std::sync::Arc;

/// Gives the token that stops a run. It is called once, just before the run is stored or sent, so
/// a program can let Ctrl-C end it at once until then, and hold that signal back afterwards.
pub type Hold<'a> = &'a dyn Fn() -> StopToken;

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

    /// Following this run plays it on the executor.
    pub(crate) fn here(run: Run<'a>, executor: Arc<Executor>, stop: StopToken) -> Self {
        let id = run.key().id.clone();
        let is_duel = run.plan().duel().is_some();
        let games = run.summary().games_done;
        StartedRun::new(id, is_duel, games, move |tell| {
            let outcome = run.play(&executor, &stop, |progress| tell(progress.into()));
            match outcome {
                Ok(Outcome::Complete) => Ok(()),
                Ok(Outcome::Failed(cause)) => Err(Ending::Failed(cause)),
                Ok(Outcome::Cancelled) => Err(Ending::Cancelled),
                Ok(Outcome::Stopped) => Err(Ending::Interrupted),
                Err(error) => Err(Ending::Broke(Box::new(error.into()))),
            }
        })
    }

    /// Waits until the run is complete. Any other ending is a [`RunsError::Unfinished`].
    pub fn follow(self, on_update: &mut dyn FnMut(&Update)) -> Result<()> {
        let mut meter = ProgressMeter::new(self.games_at_start);
        let ended = (self.follow)(&mut |count| on_update(&meter.update(count)));
        ended.map_err(|ending| RunsError::Unfinished {
            run: self.id,
            ending,
        })
    }
}
