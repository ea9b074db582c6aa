//! `verify`: plays a stored run again, and says whether the results match.

use crate::args::output::{TABLE_OR_JSON, format_among};
use crate::args::run::RunArg;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::output::Destination;
use crate::progress::ProgressDisplay;
use crate::signals::Signals;
use cake_experiment::runs::{LocalRuns, Place, StoreChoice, VerifyOptions};
use cake_report::Format;
use cake_runner::identity::parse_threads;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "The exit code is 0 if the results match, and 1 if they differ.

Examples:
  coordinator verify last
  coordinator verify last --store paper.db"
)]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    /// The file that holds the run, such as a backup; it is only read [default: as for --db]
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
    /// Play on this many threads [default: all CPUs]
    #[arg(long, value_parser = parse_threads, value_name = "N")]
    threads: Option<usize>,
    /// The form of the result
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    format: Format,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let runs = match args.store {
        None => context.runs()?,
        file => Box::new(LocalRuns::new(StoreChoice::new(file), Place::default())),
    };
    let signals = Signals::listen()?;
    let mut display = ProgressDisplay::new(context.may_draw);
    let options = VerifyOptions {
        threads: args.threads,
        hold: &|| signals.hold(),
        on_update: &mut |update| display.show(update),
    };
    let verification = runs.verify(&args.run.name, options);
    drop(display);
    signals.release();
    let verification = verification.map_err(|error| match Failure::from(error) {
        failure if failure.exit == Exit::Interrupted => Failure::new(signals.exit(), failure),
        failure => failure,
    })?;
    let written = Destination::Stdout.write(&verification.render(args.format));
    // A reader that has gone away would otherwise turn a difference into the exit code 0.
    if !verification.matches {
        let run = &verification.run;
        return Err(Failure::failed(format!("run {run} does not match")));
    }
    written
}
