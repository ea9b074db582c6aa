//! The thread of one accepted run.

use super::crashes::Crashes;
use super::roster::{Hold, Listing, Origin};
use super::{POLL, Resumption, Supervisor};
use crate::error::Error;
use crate::progress::Progress;
use crate::run::{Outcome, Run};
use cake_store::record::Status;
use cake_store::{RunKey, Store, StoreError};
use parking_lot::MutexGuard;
use std::time::{Duration, Instant};

/// How long a run waits before it tries a full or unusable store again.
const STORE_RETRY: Duration = Duration::from_secs(5);

/// The run is on the roster until this is dropped.
pub(super) struct AcceptedRun<'a> {
    supervisor: &'a Supervisor,
    store: &'a Store,
    key: RunKey,
    crashes: Crashes<'a>,
    trial: Option<MutexGuard<'a, ()>>,
    listing: Listing<'a>,
}

impl<'a> AcceptedRun<'a> {
    pub fn new(supervisor: &'a Supervisor, store: &'a Store, run: &Run, crashes: u32) -> Self {
        AcceptedRun {
            supervisor,
            store,
            key: run.key().clone(),
            crashes: Crashes::new(store, run.key().clone(), crashes),
            trial: None,
            listing: (supervisor.shared.roster).list(run.summary(), Origin::Accepted),
        }
    }

    /// Plays the run until it ends or the supervisor stops. A disk that is full for a while fails no run.
    pub fn finish(mut self, run: Run) {
        let id = self.key.id.clone();
        let choices = Resumption {
            engine: Some(run.plan().engine),
            play_again: run.may_play_again(),
        };
        let mut outcome = self.play(run);
        while let Err(Error::Store(
            error @ (StoreError::Full { .. } | StoreError::Unusable { .. }),
        )) = &outcome
        {
            let hold = Hold::Store(error.to_string());
            tracing::warn!("run {id}: {hold}");
            self.trial = None;
            let began = Instant::now();
            if !self.wait_until(&hold, |_| began.elapsed() > STORE_RETRY) {
                return;
            }
            match self.supervisor.take_up(self.store, &self.key, choices) {
                Ok(run) => outcome = self.play(run),
                Err(error) => tracing::debug!("run {id} cannot be taken up yet: {error}"),
            }
        }
        if let Err(error) = self.crashes.drop_charge() {
            tracing::debug!("run {id} stays charged with a crash: {error}");
        }
        match outcome {
            Ok(Outcome::Failed(cause)) => tracing::warn!("run {id} failed: {cause}"),
            Ok(_) | Err(Error::Store(StoreError::Stopped)) => {}
            Err(error) => {
                tracing::warn!("run {id} failed: {error}");
                if let Err(error) = self.store.fail(&self.key, &error.to_string()) {
                    tracing::warn!("the failure of run {id} could not be stored: {error}");
                }
            }
        }
    }

    fn play(&mut self, run: Run) -> Result<Outcome, Error> {
        // Playing would undo a cancellation that came before the run was taken up.
        if run.summary().status != Status::Running {
            return Ok(Outcome::Stopped);
        }
        if self.crashes.needs_trial() && !self.wait_until(&Hold::Trial, Self::begin_trial) {
            return Ok(Outcome::Stopped);
        }
        self.crashes.charge()?;
        let supervisor = self.supervisor;
        run.play(supervisor.executor(), supervisor.stop_token(), |progress| {
            self.on_progress(progress)
        })
    }

    fn begin_trial(&mut self) -> bool {
        self.trial = self.supervisor.shared.trial.try_lock();
        self.trial.is_some()
    }

    /// Returns `false` if the run is cancelled or deleted meanwhile, or the supervisor stops.
    fn wait_until(&mut self, hold: &Hold, is_over: impl Fn(&mut Self) -> bool) -> bool {
        while !is_over(self) {
            self.listing.set_hold(Some(hold.clone()));
            let has_ended = match self.store.summary(&self.key) {
                Ok(run) => !matches!(run.status, Status::Running | Status::Interrupted),
                Err(error) => matches!(error, StoreError::NoSuchRun { .. }),
            };
            if has_ended || self.supervisor.is_stopping() {
                return false;
            }
            std::thread::sleep(POLL);
        }
        true
    }

    fn on_progress(&mut self, progress: &Progress) {
        // A failed write leaves the charge, and is tried again at the next call.
        let is_cleared = progress.has_played_every_cell && self.crashes.clear().is_ok();
        // A run that waits for workers must not keep others from their trials.
        if is_cleared || progress.waiting_for.is_some() {
            self.trial = None;
        }
        self.listing.update(progress);
    }
}
