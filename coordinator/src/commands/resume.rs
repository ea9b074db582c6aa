//! `resume`: plays what an unfinished run still lacks, here or on a cluster.

use super::following::Follower;
use crate::args::bots::TRUST_HELP;
use crate::args::place::PlaceArgs;
use crate::args::report::ReportArgs;
use crate::args::run::RunArg;
use crate::context::Context;
use crate::failure::Result;
use crate::signals::Signals;
use cake_game::Engine;
use cake_scheduler::ResumeOptions;
use std::path::PathBuf;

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
    bots: Option<PathBuf>,
    /// If a bot's toolchain is gone, discard that bot's games and play them with another
    #[arg(long)]
    play_again: bool,
    #[arg(long, help = TRUST_HELP)]
    trust_bots: bool,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let runs = context.runs_played_at(&args.place)?;
    let output = args.report.checked(None, &context.store)?;
    context.refuse_bots_files(&output.destination, &args.run.name, args.bots.as_deref())?;
    let options = ResumeOptions {
        engine: args.engine,
        bots_file: args.bots,
        trust_bots: args.trust_bots,
        play_again: args.play_again,
        ..ResumeOptions::default()
    };
    let signals = Signals::listen()?;
    let follower = Follower {
        runs: &*runs,
        signals: &signals,
        place: &args.place,
        output: &output,
        context,
    };
    let run = runs
        .resume(&args.run.name, options, &|| signals.hold())
        .map_err(|error| follower.failure(error))?;
    follower.follow(run)
}
