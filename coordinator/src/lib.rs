//! Cake Arena's command line. It turns flags into calls of the libraries, prints their results,
//! and chooses the exit code.
//!
//! Start reading at [`run`]. `cli.rs` lists the commands, and each has a file in `commands/`. The
//! commands on runs are written against [`cake_experiment::runs::Runs`], so they work alike on a
//! store and on a service; `context.rs` chooses between those.

mod args;
mod cli;
mod commands;
mod context;
mod executor;
mod failure;
mod features;
mod help;
mod metrics;
mod output;
mod progress;
mod signals;

use cake_telemetry::arguments;
use cli::Cli;
use failure::{Exit, Failure};
use output::remark;
use std::ffi::OsString;

/// Runs the program, and returns its exit code. `args` begin with the program's name.
pub fn run(args: Vec<OsString>) -> u8 {
    let cli: Cli = match arguments::parse_from(&args) {
        Ok(cli) => cli,
        Err(refusal) => return refusal.print(),
    };
    cli.start_logging();
    let logs_json = cli.logs_json();
    match cli.carry_out() {
        Ok(()) => 0,
        Err(failure) => {
            explain(&failure, logs_json);
            failure.exit as u8
        }
    }
}

fn explain(failure: &Failure, logs_json: bool) {
    match failure.exit {
        Exit::ClosedPipe => {}
        _ if logs_json => tracing::error!("{failure}"),
        Exit::Interrupted | Exit::Terminated => remark(failure),
        _ => remark(format!("error: {failure}")),
    }
}
