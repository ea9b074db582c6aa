//! `submit`: plays a grid.

use super::Context;
use super::launch::{self, StartArgs};
use crate::advice::Notice;
use crate::args::bots::BotArgs;
use crate::args::grid::GridArgs;
use crate::failure::Result;
use cake_experiment::grid::Grid;
use cake_experiment::plan::Plan;
use cake_experiment::players::PlayerResolver;
use cake_experiment::record::RunSummary;
use cake_experiment::store::{Store, StoreError};
use cake_proto::Player;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator submit --grid paper
  coordinator submit --slices 31,32 --games 100000 --output report.html
  coordinator submit --strategies greedy,lookahead:3,mcts:100 --regret
  coordinator submit --bots handins/ --skip-broken --output class.html
  coordinator submit --like last --reuse last --games 2000
  coordinator submit --grid paper --broker amqp://user:password@127.0.0.1")]
pub struct Args {
    #[command(flatten, next_help_heading = "What to play")]
    pub grid: GridArgs,
    /// Start from this run's seed, grid, stored cakes and bots; other flags override them
    #[arg(
        long,
        value_name = "RUN",
        conflicts_with = "grid",
        help_heading = "What to play"
    )]
    pub like: Option<String>,
    #[command(flatten, next_help_heading = "Bots")]
    pub bots: BotArgs,
    #[command(flatten)]
    pub start: StartArgs,
}

/// The run that `--like` names.
pub struct Earlier {
    pub summary: RunSummary,
    pub plan: Plan,
}

impl Args {
    pub fn earlier(&self, context: &Context) -> Result<Option<Earlier>> {
        let find = |name| Ok(Earlier::find(&context.store.open()?, name)?);
        self.like.as_deref().map(find).transpose()
    }

    /// Resolves the plan and plays it. `names_players` tells whether they are named anew.
    pub fn play(
        &self,
        earlier: Option<&Earlier>,
        names_players: bool,
        context: &Context,
        resolve: impl FnOnce(Option<Grid>, &mut PlayerResolver) -> Result<Plan>,
    ) -> Result<()> {
        let output = self.start.checked_output(context)?;
        let mut bots = self.bots.clone();
        if bots.file().is_none() {
            bots.bots = earlier.and_then(|run| run.needed_bots_file(names_players));
        }
        let mut resolver = bots.resolver()?;
        let plan = resolve(earlier.map(|run| Grid::like(&run.plan)), &mut resolver)?;
        if let Some(earlier) = earlier.filter(|_| !names_players) {
            earlier.changed_bots(&plan).iter().for_each(Notice::tell);
        }
        let is_private = earlier.is_some_and(|run| run.summary.is_private);
        launch::start(plan, &resolver, is_private, &self.start, &output, context)
    }
}

impl Earlier {
    pub fn find(store: &Store, name: &str) -> Result<Self, StoreError> {
        let run = store.find(name)?;
        let plan = store.plan(&run)?;
        if plan.search.is_some() {
            return Err(StoreError::other_kind(&run, &plan, "grid to start from"));
        }
        Ok(Earlier {
            plan,
            summary: store.summary(&run)?,
        })
    }

    /// Stored entries and modules play without their files, so these may be gone. A folder is kept in
    /// mind for a later `--like`.
    fn needed_bots_file(&self, names_players: bool) -> Option<PathBuf> {
        let file = PathBuf::from(self.summary.bots_file.as_ref()?);
        let is_needed = if names_players {
            file.exists()
        } else {
            self.plan.needs_bots_file()
                || PlayerResolver::with_hand_ins(&file).is_ok_and(|folder| self.has_any_of(&folder))
        };
        is_needed.then_some(file)
    }

    fn has_any_of(&self, folder: &PlayerResolver) -> bool {
        (folder.bot_names().iter()).any(|id| self.plan.display_names.contains_key(id))
    }

    pub fn changed_bots(&self, plan: &Plan) -> Vec<Notice> {
        let mut notices = Vec::new();
        for bot in plan.players.iter().filter(|player| player.is_bot()) {
            let was_other = |old: &Player| old.name() == bot.name() && old != bot;
            if self.plan.players.iter().any(was_other) {
                let (name, run) = (bot.name(), &self.summary.id);
                notices.push(Notice::warning(format!(
                    "bot `{name}` has changed since run {run}, so its games may differ"
                )));
            }
        }
        notices
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let earlier = args.earlier(context)?;
    let resolve = |base, resolver: &mut _| args.grid.resolve(base, resolver);
    args.play(
        earlier.as_ref(),
        args.grid.names_players(),
        context,
        resolve,
    )
}
