//! `submit`: plays a grid.

use super::Context;
use super::launch::{Launch, VenueArgs};
use super::report::ReportArgs;
use crate::args::bots::BotArgs;
use crate::args::grid::GridArgs;
use crate::drive::Signals;
use crate::failure::{Failure, Result};
use cake_experiment::plan::{Plan, StopRule};
use cake_experiment::players::PlayerResolver;
use cake_experiment::report::units::counted;
use cake_experiment::reuse;
use cake_experiment::store::NewRun;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator submit --grid paper
  coordinator submit --slices 31,32 --games 100000 --output report.html
  coordinator submit --strategies greedy,lookahead:3,mcts:100 --regret
  coordinator submit --grid paper --broker amqp://user:password@127.0.0.1")]
pub struct Args {
    #[command(flatten, next_help_heading = "What to play")]
    pub grid: GridArgs,
    #[command(flatten, next_help_heading = "Bots")]
    pub bots: BotArgs,
    /// Take over the cells that this run has played already
    #[arg(long, value_name = "RUN", help_heading = "What to play")]
    reuse: Option<String>,
    #[command(flatten)]
    venue: VenueArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// A name for the run, shown by `runs` and in reports
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Only check the grid, list its cells, and estimate its time from a short sample
    #[arg(long, help_heading = "What to play")]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    start(&args, context, |resolver| args.grid.resolve(resolver))
}

/// Nothing is stored until all else has been checked.
pub fn start(
    args: &Args,
    context: &Context,
    resolve: impl FnOnce(&mut PlayerResolver) -> Result<Plan>,
) -> Result<()> {
    let output = args.report.checked(context)?;
    let mut resolver = args.bots.resolver()?;
    let plan = resolve(&mut resolver)?;
    crate::advice::players::warn_of_unplayed(&resolver);
    let address = args.venue.address(&plan)?;
    if args.dry_run {
        return super::dry_run::run(
            &plan,
            &resolver,
            args.venue.threads(),
            output.format,
            &output.destination,
        );
    }
    if plan.duel().is_some() && args.reuse.is_some() {
        return Err(Failure::bad_input(
            "a duel plays its cakes from both seats at once, so it cannot take --reuse",
        ));
    }
    let store = context.store.create()?;
    let reuse = args
        .reuse
        .as_deref()
        .map(|earlier| reuse::find(&store, earlier, &plan))
        .transpose()?;
    let venue = args.venue.open(address, &resolver, context)?;
    let signals = Signals::hold()?;
    let bots_file = resolver
        .file()
        .filter(|_| plan.players.iter().any(|player| player.is_bot()))
        .map(|file| file.to_string_lossy().into_owned());
    let (run, lock) = store.create(&NewRun {
        plan: &plan,
        label: args.label.as_deref(),
        bots_file,
        reuse,
    })?;
    let (cells, games) = (
        plan.cell_count() as u64,
        plan.cells().map(|cell| cell.games).sum(),
    );
    let at_most = if plan.stop == StopRule::AllGames {
        ""
    } else {
        "at most "
    };
    tracing::info!(
        "run {}: {}, {at_most}{}",
        run.id,
        counted(cells, "cell"),
        counted(games, "game")
    );
    Launch {
        store,
        run,
        lock,
        plan,
        venue,
        signals,
    }
    .play(&args.venue, &output, context)
}
