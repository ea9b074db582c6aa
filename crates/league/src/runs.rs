//! A league's runs. Each is labelled by what it plays, so the store says what has been played already.

use super::cake_sets::CakeSet;
use super::{League, LeagueError, Result, lock};
use cake_plan::StopToken;
use cake_plan::grid::Grid;
use cake_plan::plan::{Entry, Plan};
use cake_plan::players::PlayerResolver;
use cake_proto::Player;
use cake_runner::bots::Trust;
use cake_runner::bots::limits::{PROCESS_DEFAULTS, WASM_DEFAULTS};
use cake_scheduler::{Error, Executor, Outcome, Progress, ResumeOptions, Run, RunOptions};
use cake_store::record::Status;
use cake_store::{RunKey, Store, StoreError};
use serde_json::json;
use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

/// How often a run that someone else plays is looked at.
const POLL: Duration = Duration::from_millis(50);

/// What one thread needs to play a league's games.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(super) store: &'a Store,
    pub(super) executor: &'a Executor,
    pub(super) stop: &'a StopToken,
    /// Of a run, at a time.
    pub(super) most_batches: Option<usize>,
}

impl<'a> Context<'a> {
    /// New runs belong to the owner of `store`.
    pub fn new(store: &'a Store, executor: &'a Executor, stop: &'a StopToken) -> Self {
        Context {
            store,
            executor,
            stop,
            most_batches: None,
        }
    }

    pub(super) fn check_stop(&self) -> Result<()> {
        match self.stop.is_stopped() {
            true => Err(LeagueError::Stopped),
            false => Ok(()),
        }
    }
}

/// Some pairs of players on a set of cakes.
pub(super) struct Lineup<'a> {
    pub set: &'a CakeSet,
    pub players: Vec<Player>,
    pub entries: Vec<Entry>,
    /// Indexes into `players`, first seat then second.
    pub pairs: Vec<[usize; 2]>,
}

impl Lineup<'_> {
    pub fn plan(&self) -> Result<Plan> {
        let grid = (Grid::paper().strategies(["greedy"]).shape([self.set.shape]))
            .cakes(self.set.list.clone())
            .seed(self.set.seed)
            .cost_games(0);
        let mut entries = self.entries.clone();
        entries.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(Plan {
            players: self.players.clone(),
            pairs: self.pairs.clone(),
            entries,
            needs_store: true,
            ..grid.resolve(&mut PlayerResolver::default())?
        })
    }
}

/// The labels of the runs that this process is playing.
#[derive(Default)]
pub(super) struct Claims(Mutex<HashSet<String>>);

struct Claim<'a>(&'a Claims, &'a str);

impl Claims {
    fn claim<'a>(&'a self, label: &'a str) -> Option<Claim<'a>> {
        let is_free = lock(&self.0).insert(label.to_owned());
        is_free.then(|| Claim(self, label))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.0.0).remove(self.1);
    }
}

impl League {
    /// How the labels of all runs on these cakes and under these limits begin.
    fn label_start(&self, set: &CakeSet) -> String {
        let limits = [PROCESS_DEFAULTS, WASM_DEFAULTS].map(|usual| self.rules.limits(usual).ok());
        let tag = self
            .secret
            .tag(&format!("runs {}", json!([set.key, limits])));
        format!("league {} {tag}", set.name)
    }

    /// An entry's name stands for its files.
    fn label(&self, lineup: &Lineup) -> String {
        let names = Vec::from_iter(lineup.players.iter().map(Player::name));
        let tag = self
            .secret
            .tag(&format!("run {}", json!([names, lineup.pairs])));
        format!("{}-{tag}", self.label_start(lineup.set))
    }

    /// Oldest first.
    pub(super) fn complete_runs(&self, set: &CakeSet, store: &Store) -> Result<Vec<RunKey>> {
        let mut complete = Vec::new();
        for run in store.labelled(&self.label_start(set))? {
            if is_ours(&run, set, store)? && store.summary(&run)?.status == Status::Complete {
                complete.push(run);
            }
        }
        Ok(complete)
    }

    fn find(&self, label: &str, set: &CakeSet, store: &Store) -> Result<Option<(RunKey, Status)>> {
        for run in store.labelled(label)? {
            if is_ours(&run, set, store)? {
                let status = store.summary(&run)?.status;
                return Ok(Some((run, status)));
            }
        }
        Ok(None)
    }

    /// The lineup's run, if it is complete.
    pub(super) fn finished(&self, lineup: &Lineup, store: &Store) -> Result<Option<RunKey>> {
        let found = self.find(&self.label(lineup), lineup.set, store)?;
        Ok(found.and_then(|(run, status)| (status == Status::Complete).then_some(run)))
    }

    /// The lineup's run, complete: found, resumed or new. If another thread or process is playing
    /// it, this waits for that.
    pub(super) fn play(
        &self,
        lineup: &Lineup,
        context: Context,
        on_progress: &mut dyn FnMut(&Progress),
    ) -> Result<RunKey> {
        let (label, store) = (self.label(lineup), context.store);
        loop {
            context.check_stop()?;
            if let Some(_claim) = self.claims.claim(&label) {
                let run = match self.find(&label, lineup.set, store)? {
                    Some((run, Status::Complete)) => return Ok(run),
                    Some((run, _)) => self.resume_run(&run, store),
                    None => self.create_run(lineup.plan()?, &label, store),
                };
                if !matches!(run, Err(Error::Store(StoreError::Locked { .. }))) {
                    let run = run?.within(&self.players, context.most_batches);
                    return finish(run, context, on_progress);
                }
            }
            std::thread::sleep(POLL);
        }
    }

    /// Every run of a league is made here.
    fn create_run<'a>(
        &self,
        plan: Plan,
        label: &str,
        store: &'a Store,
    ) -> cake_scheduler::Result<Run<'a>> {
        let options = RunOptions {
            label: Some(label.to_owned()),
            is_private: true,
            ..RunOptions::default()
        };
        Run::create(store, plan, &self.players, options)
    }

    fn resume_run<'a>(&self, run: &RunKey, store: &'a Store) -> cake_scheduler::Result<Run<'a>> {
        let options = ResumeOptions {
            trust_bots: self.trust == Trust::Trusted,
            ..ResumeOptions::default()
        };
        Run::resume(store, run, options)
    }
}

/// Anyone can give a run a label, but not the set's seed.
fn is_ours(run: &RunKey, set: &CakeSet, store: &Store) -> Result<bool> {
    Ok(store.status(run)?.outline.seed == set.seed)
}

fn finish(run: Run, context: Context, on_progress: &mut dyn FnMut(&Progress)) -> Result<RunKey> {
    let key = run.key().clone();
    match run.play(context.executor, context.stop, on_progress)? {
        Outcome::Complete => Ok(key),
        Outcome::Failed(cause) => Err(LeagueError::Failed { run: key.id, cause }),
        Outcome::Cancelled => Err(LeagueError::Cancelled { run: key.id }),
        Outcome::Stopped => Err(LeagueError::Stopped),
    }
}

/// Tells the progress of several runs, one after another, as that of one.
pub(super) struct Meter<F> {
    pub done: u64,
    pub planned: u64,
    pub on_progress: F,
}

impl<F: FnMut(&Progress)> Meter<F> {
    pub fn tell(&mut self, of_run: &Progress) {
        (self.on_progress)(&Progress {
            done: self.done + of_run.done,
            planned: self.planned,
            ..of_run.clone()
        });
    }
}
