//! Accepts runs: new ones, resumed ones, and those that were due when the process last ended.

use super::accepted::AcceptedRun;
use super::{Hold, Supervisor, SupervisorError, crashes, wait_briefly_until};
use crate::progress::Wait;
use crate::run::{ResumeOptions, Run, RunOptions};
use cake_game::Engine;
use cake_plan::plan::{Plan, PlayedAgain};
use cake_plan::players::PlayerResolver;
use cake_store::record::Status;
use cake_store::{DueRun, RunKey, Store, StoreError};
use parking_lot::MutexGuard;
use std::sync::mpsc;

type Result<T, E = SupervisorError> = std::result::Result<T, E>;

/// What the owner of an accepted run may choose on resuming it. It holds until the process ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resumption {
    pub engine: Option<Engine>,
    /// See [`ResumeOptions::play_again`].
    pub play_again: bool,
}

/// The right to start a run. One thread has it at a time, so what it has checked still holds.
pub struct Admission<'a> {
    supervisor: &'a Supervisor,
    _guard: MutexGuard<'a, ()>,
}

impl Supervisor {
    pub fn admission(&self) -> Admission<'_> {
        Admission {
            supervisor: self,
            _guard: self.shared.admission.lock(),
        }
    }

    /// Goes on with each accepted run that has not ended. One that cannot go on fails, with the cause.
    pub fn take_up_due_runs(&self, store: &Store) -> Result<(), StoreError> {
        for due in store.due_runs()? {
            if store.is_driven(&due.key.id) {
                continue;
            }
            let refusal = match crashes::check(due.crashes) {
                Ok(()) => (self.take_up_due_run(store, &due).err()).map(|error| error.to_string()),
                Err(parked) => Some(parked.to_string()),
            };
            match refusal {
                None => tracing::info!("resumed run {}", due.key.id),
                Some(cause) => {
                    tracing::warn!("run {} is not resumed: {cause}", due.key.id);
                    store.fail(&due.key, &cause)?;
                }
            }
        }
        Ok(())
    }

    fn take_up_due_run(&self, store: &Store, due: &DueRun) -> Result<RunKey> {
        let key = due.key.clone();
        (self.admission()).launch(store, due.crashes, move |supervisor, store| {
            supervisor.take_up(store, &key, Resumption::default())
        })
    }

    /// Gives the run, [prepared](Run::prepare), and the bots whose games that has discarded. Of the
    /// programs of bots files, this starts only those of the supervisor's own file.
    fn prepare<'a>(
        &self,
        store: &'a Store,
        key: &RunKey,
        choices: Resumption,
    ) -> Result<(Run<'a>, PlayedAgain)> {
        let bots_file = self.shared.bots_file.clone();
        if bots_file.is_none()
            && store.summary(key)?.bots_file.is_some()
            && store.plan(key)?.needs_bots_file()
        {
            return Err(SupervisorError::NoBotsFile);
        }
        let options = ResumeOptions {
            engine: choices.engine,
            bots_file,
            play_again: choices.play_again,
            ..ResumeOptions::default()
        };
        let mut run = Run::resume(store, key, options)?;
        let played_again = run.prepare(self.executor(), self.stop_token())?;
        for sentence in played_again.sentences(&key.id) {
            tracing::info!("run {}: {sentence}", key.id);
        }
        Ok((run, played_again))
    }

    pub(super) fn take_up<'a>(
        &self,
        store: &'a Store,
        key: &RunKey,
        choices: Resumption,
    ) -> Result<Run<'a>> {
        Ok(self.prepare(store, key, choices)?.0)
    }
}

impl Admission<'_> {
    /// Refuses an owner who already has `most` accepted runs going.
    pub fn check_count(&self, owner: &str, most: Option<u32>) -> Result<()> {
        let runs = self.supervisor.accepted_runs();
        let going = runs.iter().filter(|run| run.owner == owner).count();
        match most {
            Some(most) if going >= most as usize => Err(SupervisorError::TooManyRuns { most }),
            _ => Ok(()),
        }
    }

    /// Returns once the run is stored. It belongs to the owner of `store`.
    pub fn start(
        &self,
        store: &Store,
        plan: Plan,
        players: PlayerResolver,
        options: RunOptions,
    ) -> Result<RunKey> {
        self.launch(store, 0, move |_, store| {
            Ok(Run::create(store, plan, &players, options)?)
        })
    }

    /// Returns the bots whose games are played again. A run that is complete, or that is being played
    /// here, is left as it is, unless it waits for a toolchain that the caller gives up.
    pub fn resume(
        &self,
        store: &Store,
        key: &RunKey,
        choices: Resumption,
        most_runs: Option<u32>,
    ) -> Result<PlayedAgain> {
        let run = store.summary(key)?;
        let is_played_here = || self.supervisor.watch(&key.id).is_some();
        let hold = self.supervisor.progress(&key.id).and_then(|run| run.hold);
        let lacks_toolchain = matches!(hold, Some(Hold::Executor(Wait::ToolchainGone(_))));
        match run.status {
            Status::Complete => return Ok(PlayedAgain::default()),
            // This makes its thread let go of it.
            Status::Running if lacks_toolchain && choices.play_again => _ = store.cancel(key)?,
            Status::Running if is_played_here() => return Ok(PlayedAgain::default()),
            _ => {}
        }
        // Its last thread may still be ending.
        wait_briefly_until(|| !is_played_here());
        self.check_count(&run.owner, most_runs)?;
        // It is prepared before it is made due, so that a refusal changes nothing in the store.
        let (_, played_again) = self.supervisor.prepare(store, key, choices)?;
        store.make_due(key)?;
        let key = key.clone();
        self.launch(store, 0, move |supervisor, store| {
            supervisor.take_up(store, &key, choices)
        })?;
        Ok(played_again)
    }

    /// Calls `begin` on a new thread with a connection of its own, and that thread goes on to play
    /// the run. This returns once the run is on the roster.
    fn launch(
        &self,
        store: &Store,
        crashes: u32,
        begin: impl for<'a> FnOnce(&Supervisor, &'a Store) -> Result<Run<'a>> + Send + 'static,
    ) -> Result<RunKey> {
        let store = store.for_another_thread()?;
        let (report, begun) = mpsc::channel();
        // No message can be lost, as the receiver waits for it below.
        let drive = move |supervisor: &Supervisor| match begin(supervisor, &store) {
            Ok(run) => {
                let accepted = AcceptedRun::new(supervisor, &store, &run, crashes);
                _ = report.send(Ok(run.key().clone()));
                accepted.finish(run);
            }
            Err(error) => _ = report.send(Err(error)),
        };
        self.supervisor.spawn("run", drive)?;
        begun.recv().map_err(|_| SupervisorError::Died)?
    }
}
