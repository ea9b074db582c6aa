//! `resume`: plays what an unfinished run still lacks, here or on a cluster.

use super::launch::Launch;
use super::report::ReportArgs;
use super::{Context, RunArg};
use crate::args::executor::ExecutorArgs;
use crate::failure::Result;
use cake_experiment::record::Status;
use cake_experiment::{ResumeOptions, Run};
use cake_game::Engine;
use cake_game::wording::grouped;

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
    #[arg(long, help = crate::args::bots::TRUST_HELP)]
    trust_bots: bool,
    #[command(flatten)]
    executor: ExecutorArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let output = args.report.checked(context)?;
    let (store, key) = args.run.find_to_change(context)?;
    let from_environment = std::env::var_os("CAKE_BOTS").filter(|name| !name.is_empty());
    let mut options = ResumeOptions::default();
    options.engine = args.engine;
    options.trust_bots = args.trust_bots;
    options.bots_file = args.bots.or(from_environment.map(Into::into));
    let run = Run::resume(&store, &key, options)?;
    if run.summary().status == Status::Complete {
        drop(run);
        return output.write(&store, &key);
    }
    let executor = args
        .executor
        .start(args.executor.place(run.plan())?, &context.store)?;
    let launch = Launch::new(&store, executor)?;
    tracing::info!(
        "run {}: going on from {} recorded games",
        key.id,
        grouped(run.summary().games_done)
    );
    launch.play(run, &args.executor, &output, context)
}
