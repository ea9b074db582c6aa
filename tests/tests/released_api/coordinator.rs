//! `cake-coordinator` 0.1.0.

use std::process::ExitCode;

fn cli_items() {
    let _: fn() -> ExitCode = cake_coordinator::cli::main;
}
