//! `backup`: some runs, or the whole store, in one file.

use crate::args::output::{TABLE_OR_JSON, format_among};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_experiment::files::refuse_the_store;
use cake_experiment::runs::Backup;
use cake_report::Format;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator backup last --output paper.db     one run, to publish
  coordinator backup --output everything.db     the whole store, to keep")]
pub struct Args {
    /// The runs to write, with their cakes and bots and nothing else [default: the whole store]
    #[arg(value_name = "RUN|last")]
    runs: Vec<String>,
    /// A new file, which --db and `verify` take as a store
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The form of the message that says what was written
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    format: Format,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.output.as_os_str() == "-" {
        return Err(Failure::at_flag("output", "a backup is a file; name one"));
    }
    refuse_the_store(&args.output, &context.store)?;
    let backup = Backup::write(&*context.runs()?, &args.runs, &args.output)?;
    Destination::Stdout.write(&backup.render(args.format))
}
