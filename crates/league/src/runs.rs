//! A league's runs. Each is tagged by what it plays, so the store says what has been played already.

use crate::cake_sets::CakeSet;
use crate::error::{LeagueError, Result};
use crate::league::League;
use crate::toolchains;
use cake_plan::StopToken;
use cake_plan::plan::Plan;
use cake_proto::{BotLimits, Player};
use cake_runner::bots::Trust;
use cake_runner::bots::entry::Content;
use cake_runner::bots::limits::{PROCESS_DEFAULTS, WASM_DEFAULTS};
use cake_scheduler::supervisor::{Supervisor, WantedRun};
use cake_scheduler::{Outcome, Progress, RunOptions};
use cake_store::record::Status;
use cake_store::{LeagueRun, RunKey, Store, StoreError};
use serde_json::json;

/// Where a league's results come from. The two sources are never mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GameSource {
    /// Games are played, unless the store has them from the toolchain that would play them now.
    Current,
    /// Only the games of store format 3 count, and none is played. A league that was closed in that
    /// format has its marks from these.
    Format3,
}

impl GameSource {
    fn includes(self, plan: &Plan) -> bool {
        let mut entries = plan.players.iter().filter(|player| player.is_bundle());
        entries.all(|entry| {
            // Format 3 recorded no toolchain, and let games interleave.
            let is_of_format_3 = entry.limits().is_some_and(|limits| limits.may_interleave);
            is_of_format_3 == (self == GameSource::Format3)
        })
    }
}

/// What one thread needs to play a league's games.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) store: &'a Store,
    pub(crate) supervisor: &'a Supervisor,
    pub(crate) stop: &'a StopToken,
    /// The most batches that one run may have out at a time.
    pub(crate) most_batches: Option<usize>,
    pub(crate) source: GameSource,
}

impl<'a> Context<'a> {
    /// New runs belong to the owner of `store`. The games stop when the supervisor does.
    pub fn new(store: &'a Store, supervisor: &'a Supervisor) -> Self {
        Context {
            store,
            supervisor,
            stop: supervisor.stop_token(),
            most_batches: None,
            source: GameSource::Current,
        }
    }

    pub(crate) fn check_stop(&self) -> Result<()> {
        // A task's own token is stopped a moment after the supervisor's.
        match self.stop.is_stopped() || self.supervisor.is_stopping() {
            true => Err(LeagueError::Stopped),
            false => Ok(()),
        }
    }
}

/// Some pairs of players on a set of cakes, which make one run.
pub(crate) struct Lineup<'a> {
    pub set: &'a CakeSet,
    pub players: Vec<Player>,
    /// The content of each player that is a bot.
    pub content: Vec<&'a Content>,
    /// These are indexes into `players`, first seat then second.
    pub pairs: Vec<[usize; 2]>,
    pub is_round_robin: bool,
}

impl Lineup<'_> {
    pub fn plan(&self) -> Plan {
        let mut plan = Plan::on_cakes(
            self.set.rules,
            self.set.list.clone(),
            self.set.seed,
            self.players.clone(),
            self.pairs.clone(),
        );
        let by_hash = |&content: &&Content| (content.hash().to_owned(), content.clone());
        plan.content = self.content.iter().map(by_hash).collect();
        plan
    }

    /// For each player, the toolchain that a new run would take, if some machine offers it one.
    fn toolchains(&self, context: Context) -> Vec<Option<String>> {
        let offered = |player: &Player| {
            let hash = player.bot_hash()?;
            let content = self.content.iter().find(|content| content.hash() == hash)?;
            toolchains::offered(context.supervisor.executor(), player, content)
        };
        self.players.iter().map(offered).collect()
    }
}

// Stored runs are found by their tags, so the texts that are hashed here may never change. They are
// spelt out for that reason, and follow the serde form of no type.
impl League {
    /// All runs on these cakes and under these limits share this tag.
    fn set_tag(&self, set: &CakeSet) -> String {
        let limits = [PROCESS_DEFAULTS, WASM_DEFAULTS].map(|defaults| {
            let BotLimits {
                move_cpu_millis,
                move_wall_millis,
                move_fuel,
                startup_millis,
                memory_bytes,
                may_interleave: _,
            } = self.rules.limits_over(defaults);
            format!(
                "{{\"move_cpu_millis\":{move_cpu_millis},\"move_wall_millis\":{move_wall_millis},\
                 \"move_fuel\":{move_fuel},\"startup_millis\":{startup_millis},\
                 \"memory_bytes\":{memory_bytes}}}"
            )
        });
        let key = json!(set.key);
        let limits = limits.join(",");
        self.secret.tag(&format!("runs [{key},[{limits}]]"))
    }

    /// An entry's name stands for its files here.
    fn tags(&self, lineup: &Lineup) -> LeagueRun {
        let names = Vec::from_iter(lineup.players.iter().map(Player::to_string));
        let who_plays = json!([names, lineup.pairs]);
        LeagueRun {
            set: self.set_tag(lineup.set),
            lineup: self.secret.tag(&format!("run {who_plays}")),
            is_round_robin: lineup.is_round_robin,
        }
    }
}

impl League {
    /// The complete run of the lineup that still counts.
    pub(crate) fn finished_run(&self, lineup: &Lineup, context: Context) -> Result<Option<RunKey>> {
        let offered = lineup.toolchains(context);
        let store = context.store;
        let mut runs = keep_complete(store.league_runs_of(&self.tags(lineup))?, store)?;
        // Format 3 took the oldest run. Otherwise the newest is best, as it has the latest toolchain.
        if context.source == GameSource::Current {
            runs.reverse();
        }
        for run in runs {
            if counts(&run, &offered, context.source, store)? {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// Has the supervisor complete the lineup's run. Every run of a league is made here.
    pub(crate) fn play(
        &self,
        lineup: &Lineup,
        context: Context,
        on_progress: impl FnMut(&Progress),
    ) -> Result<RunKey> {
        let tags = self.tags(lineup);
        let label = format!("league {} {}-{}", lineup.set.name, tags.set, tags.lineup);
        let offered = lineup.toolchains(context);
        let find = |store: &Store| {
            for run in store.league_runs_of(&tags)?.into_iter().rev() {
                if counts(&run, &offered, GameSource::Current, store)? {
                    return Ok(Some(run));
                }
            }
            Ok(None)
        };
        let wanted = WantedRun {
            name: &label,
            find: &find,
            plan: lineup.plan(),
            options: RunOptions {
                label: Some(label.clone()),
                league: Some(tags.clone()),
                ..RunOptions::default()
            },
            players: &self.players,
            trust_bots: self.trust == Trust::Trusted,
            most_batches: context.most_batches,
        };
        let supervisor = context.supervisor;
        let (run, outcome) =
            supervisor.complete(wanted, context.store, context.stop, on_progress)?;
        match outcome {
            Outcome::Complete => Ok(run),
            Outcome::Failed(cause) => Err(LeagueError::Failed { run: run.id, cause }),
            Outcome::Cancelled => Err(LeagueError::Cancelled { run: run.id }),
            Outcome::Stopped => Err(LeagueError::Stopped),
        }
    }
}

/// Whether a stored run stands for the games that would be played now. `offered` has the toolchain
/// of each of its players.
fn counts(
    run: &RunKey,
    offered: &[Option<String>],
    source: GameSource,
    store: &Store,
) -> Result<bool, StoreError> {
    let record = store.record(run)?;
    if !source.includes(&record.plan) {
        return Ok(false);
    }
    // When a run is taken up, it plays again by itself what it had from a toolchain that is gone.
    if source == GameSource::Format3 || store.summary(run)?.status != Status::Complete {
        return Ok(true);
    }
    let mut players = record.plan.players.iter().zip(offered);
    let is_unchanged = players
        .all(|(player, offered)| offered.is_none() || toolchains::recorded(player) == *offered);
    Ok(is_unchanged && !toolchains::has_unlisted_package_come(&record))
}

fn keep_complete(runs: Vec<RunKey>, store: &Store) -> Result<Vec<RunKey>> {
    let mut complete = Vec::new();
    for run in runs {
        if store.summary(&run)?.status == Status::Complete {
            complete.push(run);
        }
    }
    Ok(complete)
}

/// Tells the progress of several runs, one after another, as that of one.
pub(crate) struct Meter<F> {
    /// The games of the runs that have ended.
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
