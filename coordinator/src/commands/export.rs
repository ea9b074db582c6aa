//! `export`: every recorded game of a run, one a row.

use super::{Context, RunArg};
use crate::args::output::{choose_format, format_among};
use crate::failure::{Failure, Result};
use crate::output::{Destination, remark};
use cake_experiment::record::Status;
use cake_experiment::report::{ExportError, Format, export};
use std::path::PathBuf;

const FORMATS: &[Format] = &[Format::Csv, Format::Json];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator export last --output games.csv
  coordinator export last --format json | head -1")]
pub struct Args {
    #[command(flatten)]
    run: RunArg,

    /// json is one object a line [default: json for a .json or .jsonl file, else csv]
    #[arg(long, value_parser = format_among(FORMATS))]
    format: Option<Format>,

    /// Write the games to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let path = args.output.as_deref();
    let destination = Destination::checked(path)?;
    let format = choose_format(args.format, path, FORMATS);
    let (store, run) = args.run.find(context)?;
    let status = store.summary(&run)?.status;
    if status != Status::Complete {
        remark(format!(
            "warning: run {} is {}, so these are only the games that it has recorded",
            run.id,
            status.name()
        ));
    }
    destination.stream(|out| {
        export(&store, &run, format, out).map_err(|error| match error {
            ExportError::Write(error) => destination.failure(error),
            ExportError::Store(error) => error.into(),
            ExportError::Replay(error) => error.into(),
            other => Failure::failed(other),
        })
    })
}
