//! Completes a run whose results a caller needs, and plays it only once however many ask.

use super::roster::Origin;
use super::{POLL, Supervisor};
use crate::error::Error;
use crate::progress::Progress;
use crate::run::{Outcome, ResumeOptions, Run, RunOptions};
use cake_plan::StopToken;
use cake_plan::plan::Plan;
use cake_plan::players::PlayerResolver;
use cake_store::record::Status;
use cake_store::{RunKey, Store, StoreError};
use parking_lot::{Condvar, Mutex};
use std::collections::HashSet;

/// A run that the store may have already, whole or in part.
pub struct WantedRun<'a> {
    /// Callers that want the same run give the same name.
    pub name: &'a str,
    /// Looks for the run in the store.
    pub find: &'a dyn Fn(&Store) -> Result<Option<RunKey>, StoreError>,
    /// The run is created from `plan` and `options` if it is not found.
    pub plan: Plan,
    pub options: RunOptions,
    /// This holds all of the plan's bots, which may be built already.
    pub players: &'a PlayerResolver,
    /// Whether those bots may play without the sandbox.
    pub trust_bots: bool,
    /// The most batches that the run may have out at a time.
    pub most_batches: Option<usize>,
}

impl Supervisor {
    /// Finds, resumes or creates the run, and plays what it lacks on this thread. If another thread
    /// or process is playing it, this waits for that one.
    ///
    /// If `stop` ends that wait, the error is [`StoreError::Stopped`].
    pub fn complete(
        &self,
        wanted: WantedRun,
        store: &Store,
        stop: &StopToken,
        mut on_progress: impl FnMut(&Progress),
    ) -> Result<(RunKey, Outcome), Error> {
        let _claim = self.shared.claims.claim(wanted.name, stop)?;
        let run = loop {
            check_stop(stop)?;
            let Some(key) = (wanted.find)(store)? else {
                break Run::create(store, wanted.plan, wanted.players, wanted.options)?;
            };
            if store.summary(&key)?.status == Status::Complete {
                return Ok((key, Outcome::Complete));
            }
            let options = ResumeOptions {
                trust_bots: wanted.trust_bots,
                ..ResumeOptions::default()
            };
            match Run::resume(store, &key, options) {
                Err(Error::Store(StoreError::Locked { .. })) => std::thread::sleep(POLL),
                run => break run?,
            }
        };
        let key = run.key().clone();
        let mut listing = self.shared.roster.list(run.summary(), Origin::Wanted);
        // The caller needs the results, so a toolchain that is gone must not hold them up.
        let run = run.within(wanted.players, wanted.most_batches).unattended();
        let outcome = run.play(self.executor(), stop, |progress| {
            listing.update(progress);
            on_progress(progress);
        })?;
        Ok((key, outcome))
    }
}

fn check_stop(stop: &StopToken) -> Result<(), StoreError> {
    match stop.is_stopped() {
        true => Err(StoreError::Stopped),
        false => Ok(()),
    }
}

/// The names of the wanted runs that some thread is seeing to. A run's lock cannot do this job, as
/// two threads would each create the run before either had a lock.
#[derive(Default)]
pub(super) struct Claims {
    names: Mutex<HashSet<String>>,
    released: Condvar,
}

struct Claim<'a> {
    claims: &'a Claims,
    name: &'a str,
}

impl Claims {
    /// Waits until no other thread has the name.
    fn claim<'a>(&'a self, name: &'a str, stop: &StopToken) -> Result<Claim<'a>, StoreError> {
        let mut names = self.names.lock();
        while !names.insert(name.to_owned()) {
            check_stop(stop)?;
            self.released.wait_for(&mut names, POLL);
        }
        Ok(Claim { claims: self, name })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.claims.names.lock().remove(self.name);
        self.claims.released.notify_all();
    }
}
