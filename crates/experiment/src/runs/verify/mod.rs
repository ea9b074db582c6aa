//! Plays a stored run again from its plan alone, and compares the results.
//!
//! The store may be a stranger's file. It is only read, and the new games go into a temporary store.

mod comparison;
mod verdict;

pub use verdict::{Difference, Verification};

use super::meter::Update;
use super::started::{Hold, StartedRun};
use crate::error::{Ending, ErrorKind, Result, RunsError};
use cake_game::Engine;
use cake_plan::plan::Plan;
use cake_plan::players::{PlayerError, PlayerResolver};
use cake_plan::text::escape::printable;
use cake_proto::{Player, PlayerKind};
use cake_runner::bots::entry::Content;
use cake_runner::identity::default_threads;
use cake_scheduler::{Executor, Run, RunOptions};
use cake_store::record::{RunRecord, Status};
use cake_store::{RunKey, Store, StoreError};
use std::sync::Arc;
use tempfile::TempDir;

/// How a run is played again.
pub struct VerifyOptions<'a> {
    /// The default is all CPUs. No broker is ever used.
    pub threads: Option<usize>,
    pub hold: Hold<'a>,
    pub on_update: &'a mut dyn FnMut(&Update),
}

pub(crate) fn verify(store: &Store, key: &RunKey, options: VerifyOptions) -> Result<Verification> {
    let stored = complete_record(store, key)?;
    let mut plan = plan_for_this_machine(&stored.plan);
    // A duel that the seat decides may have been stored before such duels went on by margin.
    if plan.duel().is_some() {
        plan.cap_games(stored.cells[0].tally.games);
    }
    let resolver = confined_players(&plan, &key.id)?;
    // A bot that could read the store could copy its moves from there.
    resolver.refuse_exposed(&plan, store.path())?;
    let threads = options.threads.unwrap_or_else(default_threads);
    let executor = Arc::new(Executor::threads(threads)?);
    let stop = (options.hold)();
    let folder = scratch_folder()?;
    let scratch = Store::open(&folder.path().join("again.db"))?;
    let run = Run::create(&scratch, plan, &resolver, RunOptions::default())?;
    let new_key = run.key().clone();
    StartedRun::here(run, executor, stop)
        .follow(options.on_update)
        .map_err(|error| without_scratch_run(error, &key.id))?;
    Ok(Verification::new(&stored, &scratch.record(&new_key)?))
}

/// Makes a temporary folder for a store, which is removed when it is dropped.
pub fn scratch_folder() -> Result<TempDir> {
    TempDir::with_prefix("cake-").map_err(|cause| {
        let message = format!("cannot make a temporary folder: {cause}");
        RunsError::of_kind(ErrorKind::Unavailable, message)
    })
}

fn complete_record(store: &Store, key: &RunKey) -> Result<RunRecord> {
    let record = store.record(key)?;
    let id = &key.id;
    if record.summary.status != Status::Complete {
        let status = record.summary.status.name();
        return Err(RunsError::bad_input(format!(
            "run {id} is {status}, and only a complete run can be verified"
        )));
    }
    // The lists show a digest that is kept apart from the results.
    let is_whole = !record.cells.is_empty()
        && record.cells.len() == record.plan.cell_count()
        && record.digest() == store.status(key)?.digest;
    if !is_whole {
        let path = store.path().to_owned();
        let cause = format!("the results of run {id} do not fit its plan or its digest");
        return Err(StoreError::Damaged { path, cause }.into());
    }
    Ok(record)
}

/// Leaves out what changes no game and may not suit this machine.
fn plan_for_this_machine(stored: &Plan) -> Plan {
    let mut plan = stored.clone();
    plan.players = plan.players.iter().map(Player::without_toolchain).collect();
    plan.cost_games = Some(0);
    if !plan.engine.is_available() {
        plan.engine = Engine::Auto;
    }
    plan
}

/// Gives a resolver that has the plan's entries and modules, and knows of no command at all.
fn confined_players(plan: &Plan, run: &str) -> Result<PlayerResolver> {
    let refusal = |player: &Player, why: &str| {
        let name = printable(&player.to_string());
        RunsError::bad_input(format!("run {run} cannot be verified: `{name}` {why}"))
    };
    let resolver = PlayerResolver::default();
    for player in plan.players.iter().filter(|player| player.is_bot()) {
        let content = match (&player.kind, plan.content_of(player)) {
            (PlayerKind::Function { .. }, _) => {
                return Err(refusal(player, IS_FUNCTION));
            }
            (PlayerKind::Module { .. }, Some(content @ Content::Module(_))) => content,
            (_, Some(content @ Content::Bundle(_))) if player.language().is_some() => content,
            _ => return Err(refusal(player, IS_COMMAND)),
        };
        if player.bot_hash() != Some(content.hash()) {
            return Err(refusal(player, "has other files than the run names"));
        }
        resolver.install(content).map_err(|error| match error {
            // The usual advice is to trust the bots, which is never done here.
            PlayerError::NoSandbox(_) => RunsError::bad_input(error),
            error => error.into(),
        })?;
    }
    Ok(resolver)
}

const IS_FUNCTION: &str = "is a function of the program that made the run, which no store holds; \
    play it as an entry, from a file of its own";
const IS_COMMAND: &str = "is a command of a bots file, and `verify` starts no command that a \
    store names; only built-in strategies, WebAssembly modules and entries are played";

/// The temporary run is gone with its store, so no message may tell the user to resume it.
fn without_scratch_run(error: RunsError, run: &str) -> RunsError {
    let kind = error.kind();
    let cause = match error {
        RunsError::Unfinished { ending, .. } => match ending {
            Ending::Failed(cause) => cause,
            Ending::Broke(error) => error.to_string(),
            _ => "it was interrupted".to_owned(),
        },
        error => error.to_string(),
    };
    RunsError::of_kind(kind, format!("run {run} could not be verified: {cause}"))
}
