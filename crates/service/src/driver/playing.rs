//! One run's thread.

use super::crashes::{Crashes, WAITING_FOR_TRIAL};
use super::{Driven, Driver, lock};
use crate::advice::runs::for_wait;
use crate::api::RunProgress;
use crate::progress::{Rate, describe};
use cake_experiment::record::Status;
use cake_experiment::store::{RunKey, Store, StoreError};
use cake_experiment::{Error, Outcome, Progress, Run};
use std::sync::{MutexGuard, TryLockError};
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// Each change is sent to every watcher.
const UPDATE: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(100);
const STORE_RETRY: Duration = Duration::from_secs(5);

/// The driver lists the run until this is dropped.
pub struct Playing<'a> {
    driver: &'a Driver,
    store: &'a Store,
    key: RunKey,
    crashes: Crashes<'a>,
    trial: Option<MutexGuard<'a, ()>>,
    progress: watch::Sender<RunProgress>,
    rate: Rate,
    began: Instant,
    next_update: Duration,
}

impl<'a> Playing<'a> {
    pub fn new(driver: &'a Driver, store: &'a Store, run: &Run, crashes: u32) -> Self {
        let (key, summary) = (run.key().clone(), run.summary());
        let (sender, progress) = watch::channel(RunProgress {
            status: Status::Running,
            ..RunProgress::of(summary)
        });
        let owner = summary.owner.clone();
        lock(&driver.runs).insert(key.id.clone(), Driven { owner, progress });
        Playing {
            driver,
            store,
            crashes: Crashes::new(store, key.clone(), crashes),
            key,
            trial: None,
            progress: sender,
            rate: Rate::new(summary.games_done),
            began: Instant::now(),
            next_update: Duration::ZERO,
        }
    }

    /// A disk that is full for a while fails no run.
    pub fn finish(mut self, run: Run) {
        let (id, engine) = (self.key.id.clone(), run.plan().engine);
        let mut outcome = self.play(run);
        while let Err(Error::Store(
            error @ (StoreError::Full { .. } | StoreError::Unusable { .. }),
        )) = &outcome
        {
            let wait = format!("{error}; trying again");
            tracing::warn!("run {id}: {wait}");
            self.trial = None;
            let began = Instant::now();
            if !self.wait_until(&wait, |_| began.elapsed() > STORE_RETRY) {
                return;
            }
            if let Ok(run) = self.driver.take_up(self.store, &self.key, Some(engine)) {
                outcome = self.play(run);
            }
        }
        let _ = self.crashes.drop_charge();
        match outcome {
            Ok(Outcome::Failed(cause)) => tracing::warn!("run {id} failed: {cause}"),
            Ok(_) | Err(Error::Store(StoreError::Stopped)) => {}
            Err(error) => {
                tracing::warn!("run {id} failed: {error}");
                let _ = self.store.fail(&self.key, &error.to_string());
            }
        }
    }

    fn play(&mut self, run: Run) -> Result<Outcome, Error> {
        // Playing would undo a cancellation that came before the run was taken up.
        if run.summary().status != Status::Running
            || (self.crashes.needs_trial()
                && !self.wait_until(WAITING_FOR_TRIAL, Self::begin_trial))
        {
            return Ok(Outcome::Stopped);
        }
        self.crashes.charge()?;
        let driver = self.driver;
        run.play(&driver.executor, &driver.stop, |progress| {
            self.on_progress(progress)
        })
    }

    fn begin_trial(&mut self) -> bool {
        self.trial = match self.driver.trial.try_lock() {
            Ok(trial) => Some(trial),
            Err(TryLockError::Poisoned(trial)) => Some(trial.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        };
        self.trial.is_some()
    }

    /// `false` if the run is cancelled or deleted meanwhile, or the service stops.
    fn wait_until(&mut self, reason: &str, holds: impl Fn(&mut Self) -> bool) -> bool {
        while !holds(self) {
            self.tell_wait(Some(reason.to_owned()));
            let has_ended = match self.store.summary(&self.key) {
                Ok(run) => !matches!(run.status, Status::Running | Status::Interrupted),
                Err(error) => matches!(error, StoreError::NoSuchRun { .. }),
            };
            if has_ended || self.driver.is_stopping() {
                return false;
            }
            std::thread::sleep(POLL);
        }
        true
    }

    fn tell_wait(&self, wait: Option<String>) {
        (self.progress)
            .send_if_modified(|now| std::mem::replace(&mut now.waiting_for, wait.clone()) != wait);
    }

    fn on_progress(&mut self, progress: &Progress) {
        let wait = progress.waiting_for.as_ref();
        // A failed write leaves the charge, and is tried again at the next call.
        let is_cleared = progress.has_played_every_cell && self.crashes.clear().is_ok();
        // A run that waits for workers must not keep others from their trials.
        if is_cleared || wait.is_some() {
            self.trial = None;
        }
        let now = self.began.elapsed();
        let rate = (self.rate.update(progress.done, now)).filter(|_| wait.is_none());
        self.tell_wait(wait.map(|wait| for_wait(wait).unwrap_or_else(|| wait.to_string())));
        if now >= self.next_update {
            self.next_update = now + UPDATE;
            self.progress.send_modify(|told| {
                (told.games, told.games_planned) = (progress.done, progress.planned);
                told.games_per_second = rate;
                told.text = describe(progress.done, progress.planned, rate);
            });
        }
    }
}

impl Drop for Playing<'_> {
    fn drop(&mut self) {
        lock(&self.driver.runs).remove(&self.key.id);
    }
}
