//! Starting, resuming and playing a run: the loop between an executor and the store.

use crate::error::{Error, Result};
use crate::executor::{Attachment, Executor};
use crate::games::Games;
use crate::progress::Progress;
use cake_game::Engine;
use cake_plan::StopToken;
use cake_plan::plan::{Jobs, Plan};
use cake_plan::players::{NamedFunction, PlayerResolver};
use cake_proto::Player;
use cake_runner::bots::BotRegistry;
use cake_store::record::{RunSummary, Status};
use cake_store::reuse::Reuse;
use cake_store::{
    Acceptance, AfterCommit, Ending, LeagueRun, NewRun, RunKey, RunLock, RunState, Store,
    StoreError,
};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often results are stored and progress is told, and how soon a stop or a cancellation is noticed.
const TICK: Duration = Duration::from_millis(100);
/// Workers need a moment to answer a roll call.
const LACK_CHECK: Duration = Duration::from_secs(1);
/// A run that records nothing still stores the time that it has taken, this often.
const IDLE_COMMIT: Duration = Duration::from_secs(10);

/// A stored run that this process holds the lock of. Dropping it leaves it to be resumed.
pub struct Run<'a> {
    store: &'a Store,
    key: RunKey,
    summary: RunSummary,
    plan: Plan,
    bots: Arc<BotRegistry>,
    most_batches: Option<usize>,
    _lock: RunLock,
}

/// What a new run may have besides its plan.
#[derive(Default)]
pub struct RunOptions {
    pub label: Option<String>,
    /// The games to take over from an earlier run, as [`cake_store::reuse::find`] gives them.
    pub reuse: Option<Reuse>,
    /// A service sets this, and then finds the run among [`Store::due_runs`] until it has ended.
    pub acceptance: Option<Acceptance>,
    /// See [`RunSummary::is_private`].
    pub is_private: bool,
    /// Whether every member of a service may see the run. See [`RunSummary::is_private`].
    pub is_shared: bool,
    /// A league sets this, to find the run again.
    pub league: Option<LeagueRun>,
}

/// What may differ when a run is resumed. None changes its games.
#[derive(Clone, Debug, Default)]
pub struct ResumeOptions {
    pub engine: Option<Engine>,
    /// Where the bots file is, if it has moved since the run began.
    pub bots_file: Option<PathBuf>,
    /// See [`PlayerResolver::trust_bots`].
    pub trust_bots: bool,
    /// The run's functions, by their names.
    pub functions: Vec<NamedFunction>,
}

/// How playing ended. Unless it is complete, the run can be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Complete,
    /// The run failed for this reason.
    Failed(String),
    /// Some process called [`Store::cancel`].
    Cancelled,
    /// The stop token ended it.
    Stopped,
}

impl<'a> Run<'a> {
    /// Stores a new run. `players` is the resolver that gave the plan its players.
    pub fn create(
        store: &'a Store,
        plan: Plan,
        players: &PlayerResolver,
        options: RunOptions,
    ) -> Result<Self> {
        let bots_file = players
            .file()
            .filter(|_| plan.players.iter().any(Player::is_bot));
        let (key, lock) = store.create(&NewRun {
            plan: &plan,
            label: options.label.as_deref(),
            bots_file: bots_file.map(|file| file.to_string_lossy().into_owned()),
            take_over: options.reuse.as_ref().map(Reuse::take_over),
            acceptance: options.acceptance,
            is_private: !options.is_shared,
            league: options.league,
        })?;
        Ok(Run {
            store,
            summary: store.summary(&key)?,
            key,
            plan,
            bots: players.registry(),
            most_batches: None,
            _lock: lock,
        })
    }

    /// Takes up a stored run, whose bots of a bots file must be as they were. A complete run may be
    /// taken up too, and has nothing to play.
    pub fn resume(store: &'a Store, key: &RunKey, options: ResumeOptions) -> Result<Self> {
        let lock = store.lock(key)?;
        let summary = store.summary(key)?;
        let mut plan = store.plan(key)?;
        plan.engine = options.engine.unwrap_or(plan.engine);
        let mut players = PlayerResolver::default();
        if summary.status != Status::Complete {
            let stored = summary.bots_file.as_deref().map(Path::new);
            if let Some(file) = options.bots_file.as_deref().or(stored)
                && plan.needs_bots_file()
            {
                players = PlayerResolver::with_bots_file(file)?;
            }
            players = players.trust_bots(options.trust_bots);
            players.take_up(&plan)?;
            players.take_up_functions(&plan, &options.functions)?;
        }
        Ok(Run {
            store,
            key: key.clone(),
            summary,
            plan,
            bots: players.registry(),
            most_batches: None,
            _lock: lock,
        })
    }

    /// Plays with these bots, which hold all of the plan's and may be built already, and has no
    /// more than `most_batches` out at a time.
    pub fn within(self, players: &PlayerResolver, most_batches: Option<usize>) -> Self {
        Run {
            bots: players.registry(),
            most_batches,
            ..self
        }
    }

    pub fn key(&self) -> &RunKey {
        &self.key
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The summary is as it was when the run was created or taken up.
    pub fn summary(&self) -> &RunSummary {
        &self.summary
    }

    /// Plays what the run lacks, and calls `on_progress` about ten times a second. It blocks, so
    /// runs that share an executor each need a thread, and a [`Store`] opened on it.
    pub fn play(
        self,
        executor: &Executor,
        stop: &StopToken,
        on_progress: impl FnMut(&Progress),
    ) -> Result<Outcome> {
        let Run {
            store,
            key,
            summary,
            plan,
            bots,
            most_batches,
            _lock,
        } = self;
        if summary.status == Status::Complete {
            return Ok(Outcome::Complete);
        }
        if !executor.is_on_broker() && !plan.engine.is_available() {
            return Err(Error::NoEngine(plan.engine));
        }
        if let Some(function) = plan.function().filter(|_| executor.is_on_broker()) {
            return Err(Error::FunctionElsewhere(function.to_string()));
        }
        let _span = tracing::info_span!("run", run = key.id).entered();
        store.set_stop_token(stop.clone());
        let recorder = Recorder {
            store,
            key: &key,
            on_broker: executor.is_on_broker(),
            earlier_seconds: summary.wall_seconds,
        };
        let outcome = recorder.restore(plan, &summary).and_then(|games| {
            let attachment = Attachment::new(executor, &summary, games, bots, most_batches);
            recorder.record(attachment, stop, on_progress)
        });
        store.set_stop_token(StopToken::new());
        match outcome {
            Err(StoreError::Stopped) => Ok(Outcome::Stopped),
            outcome => Ok(outcome?),
        }
    }
}

/// Reads a run's results from the store, and writes there those that come.
struct Recorder<'a> {
    store: &'a Store,
    key: &'a RunKey,
    on_broker: bool,
    earlier_seconds: f64,
}

impl Recorder<'_> {
    fn restore(&self, plan: Plan, summary: &RunSummary) -> Result<Games, StoreError> {
        // Reopening any other run would undo a cancellation that came since it was taken up.
        if matches!(summary.status, Status::Cancelled | Status::Failed) {
            self.store.reopen(self.key)?;
        }
        let jobs = Jobs::new(plan, &self.key.id).hides_bot_names(summary.is_private);
        let mut games = Games::new(jobs, self.on_broker);
        self.store
            .each_batch(self.key, |batch| games.restore(&batch))?;
        self.store
            .due_audits(self.key)?
            .into_iter()
            .for_each(|audit| games.restore_audit(audit));
        Ok(games)
    }

    fn record(
        &self,
        run: Attachment,
        stop: &StopToken,
        mut on_progress: impl FnMut(&Progress),
    ) -> Result<Outcome, StoreError> {
        let began = Instant::now();
        let mut next_tick = TICK;
        let mut next_check = LACK_CHECK;
        let mut next_commit = Duration::ZERO;
        let mut stored = None;
        let mut waiting_for = None;
        loop {
            let news = run.next_news(next_tick.saturating_sub(began.elapsed()));
            let now = began.elapsed();
            let is_stopped = stop.is_stopped();
            let shown = Some((news.counters, news.in_flight, news.workers));
            let has_changed = !news.changes.is_empty() || stored != shown;
            let is_cancelled =
                if has_changed || is_stopped || news.ending.is_some() || now >= next_commit {
                    next_commit = now + IDLE_COMMIT;
                    let state = RunState {
                        counters: news.counters,
                        wall_seconds: self.earlier_seconds + now.as_secs_f64(),
                        on_broker: self.on_broker,
                        in_flight: news.in_flight,
                        workers: news.workers,
                    };
                    stored = shown;
                    self.store.commit(self.key, news.changes, &state)? == AfterCommit::Cancelled
                } else {
                    self.store.is_cancelled(self.key)?
                };
            if let Some(ending) = news.ending {
                on_progress(&run.progress(false));
                drop(run);
                self.store.end(self.key, &ending)?;
                return Ok(match ending {
                    Ending::Complete => Outcome::Complete,
                    Ending::Failed(cause) | Ending::Distrusted { cause, .. } => {
                        Outcome::Failed(cause)
                    }
                });
            } else if is_cancelled {
                return Ok(Outcome::Cancelled);
            } else if is_stopped {
                return Ok(Outcome::Stopped);
            } else if now >= next_tick {
                next_tick = now + TICK;
                let mut progress = run.progress(now >= next_check);
                if now >= next_check || progress.waiting_for.is_some() {
                    next_check = now + LACK_CHECK;
                    waiting_for.clone_from(&progress.waiting_for);
                }
                progress.waiting_for.clone_from(&waiting_for);
                on_progress(&progress);
            }
        }
    }
}
