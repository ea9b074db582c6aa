//! Cake Arena's benchmarks, each beside its baseline. They print Markdown tables.

mod bots;
mod c_bot;
mod cluster;
mod costs;
mod crowd;
mod engine;
mod intervals;
mod league;
mod local;
mod python;
mod service;
mod solver;
mod table;
mod timed_run;

use cake_runner::measure::CountingAllocator;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use std::process::ExitCode;

/// As in the product, so that its cost is in the figures.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// A benchmark that fails is only reported, so any error will do.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

type Area = (&'static str, fn() -> Result<()>);

const AREAS: &[Area] = &[
    ("bots", bots::run),
    ("costs", costs::run),
    ("engine", engine::run),
    ("rules", engine::rules::run),
    ("search", engine::search::run),
    ("solver", solver::run),
    ("local", local::run),
    ("intervals", intervals::run),
    ("cluster", cluster::run),
    ("crowd", crowd::run),
    ("service", service::run),
    ("league", league::run),
    ("python", python::run),
];

/// Measures Cake Arena beside its baselines. Build with --release, and use a quiet machine.
#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    #[arg(value_parser = PossibleValuesParser::new(AREAS.iter().map(|area| area.0)))]
    areas: Vec<String>,
}

fn main() -> ExitCode {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == crowd::worker::COMMAND)
    {
        return crowd::worker::main();
    }
    let Arguments { areas } = Arguments::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, so its figures mean nothing; add --release");
    }
    let mut code = ExitCode::SUCCESS;
    for (name, run) in AREAS {
        if (areas.is_empty() || areas.iter().any(|area| area == name))
            && let Err(error) = run()
        {
            eprintln!("error: {name}: {error}");
            code = ExitCode::FAILURE;
        }
    }
    code
}
