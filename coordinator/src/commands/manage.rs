//! `runs`, `status`, `cancel` and `delete`: looking after the runs in a store.

use super::{Context, RunArg};
use crate::args::output::{TEXT_FORMATS, format_among};
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_experiment::report;
use cake_experiment::report::escape::json_line;
use cake_experiment::report::{Format, SCHEMA};
use serde_json::json;
use std::time::{Duration, Instant};

const TIME_TO_STOP: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct ListArgs {
    /// The form of the result
    #[arg(long, default_value = "table", value_parser = format_among(TEXT_FORMATS))]
    format: Format,
}

#[derive(clap::Args)]
pub struct StatusArgs {
    #[command(flatten)]
    run: RunArg,
    #[command(flatten)]
    list: ListArgs,
}

#[derive(clap::Args)]
pub struct ChangeArgs {
    #[command(flatten)]
    run: RunArg,
    /// The form of the result
    #[arg(long, default_value = "table", value_parser = format_among(&[Format::Table, Format::Json]))]
    format: Format,
}

pub fn runs(args: ListArgs, context: &Context) -> Result<()> {
    Destination::stdout().write(&report::runs(&context.store.open()?.runs()?, args.format))
}

pub fn status(args: StatusArgs, context: &Context) -> Result<()> {
    let (store, run) = args.run.find(context)?;
    Destination::stdout().write(&report::status(store.status(&run)?, args.list.format))
}

pub fn cancel(args: ChangeArgs, context: &Context) -> Result<()> {
    let (store, run) = args.run.find_to_change(context)?;
    store.cancel(&run)?;
    let began = Instant::now();
    while store.is_driven(&run.id) && began.elapsed() < TIME_TO_STOP {
        std::thread::sleep(Duration::from_millis(20));
    }
    match store.summary(&run)?.status.name() {
        status @ "cancelled" => confirm(&run.id, status, args.format),
        status => Err(Failure::bad_input(format!(
            "run {} is {status}, so there is nothing to cancel",
            run.id
        ))),
    }
}

pub fn delete(args: ChangeArgs, context: &Context) -> Result<()> {
    let (store, run) = args.run.find_to_change(context)?;
    store.delete(&run)?;
    confirm(&run.id, "deleted", args.format)
}

fn confirm(run: &str, status: &str, format: Format) -> Result<()> {
    Destination::stdout().write(&match format {
        Format::Json => json_line(&json!({"schema": SCHEMA, "run": run, "status": status})),
        _ => format!("run {run} is {status}\n"),
    })
}
