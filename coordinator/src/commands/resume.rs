//! `resume`: plays what an unfinished run still lacks, here or on a cluster.

use super::launch::{Launch, VenueArgs};
use super::report::ReportArgs;
use super::{Context, RunArg};
use crate::args::bots::BotArgs;
use crate::drive::Signals;
use crate::failure::Result;
use cake_experiment::record::Status;
use cake_game::Engine;
use cake_proto::Player;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator resume last
  coordinator resume last --broker amqp://user:password@127.0.0.1")]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    /// Go on with another engine; the games stay the same
    #[arg(long)]
    engine: Option<Engine>,
    /// The bots file, if it has moved since the run began
    #[arg(long, value_name = "FILE")]
    bots: Option<std::path::PathBuf>,
    #[command(flatten)]
    venue: VenueArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let output = args.report.checked(context)?;
    let (store, run) = args.run.find_to_change(context)?;
    let lock = store.lock(&run)?;
    let summary = store.summary(&run)?;
    if summary.status == Status::Complete {
        drop(lock);
        return output.write(&store, &run);
    }
    let mut plan = store.plan(&run)?;
    plan.engine = args.engine.unwrap_or(plan.engine);
    let needs_bots = plan
        .players
        .iter()
        .any(|player| matches!(player, Player::Process { .. }));
    let from_environment = || {
        std::env::var_os("CAKE_BOTS")
            .filter(|name| !name.is_empty())
            .map(Into::into)
    };
    let bots = args
        .bots
        .or_else(from_environment)
        .or(summary.bots_file.map(Into::into))
        .filter(|_| needs_bots);
    let resolver = BotArgs {
        bots,
        skip_broken: false,
    }
    .resolver()?;
    resolver.check_unchanged(&plan.players)?;
    let venue = args
        .venue
        .open(args.venue.address(&plan)?, &resolver, context)?;
    let signals = Signals::hold()?;
    store.reopen(&run)?;
    tracing::info!(
        "run {}: going on from {} recorded games",
        run.id,
        cake_game::wording::grouped(summary.games_done)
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
