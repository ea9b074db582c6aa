//! `runs`, `status`, `cancel`, `delete`, `share` and `unshare`: looking after runs.

use crate::args::output::{TABLE_OR_JSON, TextFormat, format_among};
use crate::args::run::RunArg;
use crate::context::Context;
use crate::failure::Result;
use crate::output::Destination;
use cake_report::Format;

#[derive(clap::Args)]
pub struct RunsArgs {
    /// Also list the runs in which leagues played their single entries
    #[arg(long)]
    league: bool,
    #[command(flatten)]
    output: TextFormat,
}

#[derive(clap::Args)]
pub struct StatusArgs {
    #[command(flatten)]
    run: RunArg,
    #[command(flatten)]
    output: TextFormat,
}

#[derive(clap::Args)]
pub struct ChangeArgs {
    #[command(flatten)]
    run: RunArg,
    /// The form of the result
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    format: Format,
}

pub fn runs(args: RunsArgs, context: &Context) -> Result<()> {
    let list = context.runs()?.list(args.output.format, args.league)?;
    Destination::Stdout.write(&list)
}

pub fn status(args: StatusArgs, context: &Context) -> Result<()> {
    let status = context.runs()?.status(&args.run.name, args.output.format)?;
    Destination::Stdout.write(&status)
}

pub fn cancel(args: ChangeArgs, context: &Context) -> Result<()> {
    let change = context.runs()?.cancel(&args.run.name)?;
    Destination::Stdout.write(&change.render(args.format))
}

pub fn delete(args: ChangeArgs, context: &Context) -> Result<()> {
    let change = context.runs()?.delete(&args.run.name)?;
    Destination::Stdout.write(&change.render(args.format))
}

pub fn share(args: ChangeArgs, is_shared: bool, context: &Context) -> Result<()> {
    let change = context.runs()?.share(&args.run.name, is_shared)?;
    Destination::Stdout.write(&change.render(args.format))
}
