//! `worst`: on which cakes does a strategy do worst?

use super::starting::StartArgs;
use crate::args::grid::adapt_to_search;
use crate::context::Context;
use crate::failure::Result;
use cake_plan::request::UNUSED_IN_WORST;
use serde::Serialize;
use std::path::PathBuf;

const SEARCH: &str = "The search";

#[derive(clap::Args)]
#[command(mut_args = |flag| adapt_to_search(flag, UNUSED_IN_WORST), after_help = "Examples:
  coordinator worst greedy --slices 8 --values uniform:0..6
  coordinator worst minimax --slices 15 --values uniform:0..100
  coordinator worst mine.py --seat second --by regret --save-cakes worst.csv
  coordinator submit --first minimax --second mine.py --cakes worst.csv")]
pub struct Args {
    #[command(flatten)]
    worst: WorstArgs,
    #[command(flatten)]
    start: StartArgs,
    /// Also write the cakes that are found to this file, for --cakes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["detach", "dry_run"], help_heading = "Output")]
    save_cakes: Option<PathBuf>,
}

#[derive(clap::Args, Serialize)]
struct WorstArgs {
    /// The strategy or bot to find cakes for
    a: String,
    /// Its opponent [default: minimax]
    #[arg(long, value_name = "B", help_heading = SEARCH)]
    against: Option<String>,
    /// Whether A moves first or second [default: first]
    #[arg(long, value_parser = ["first", "second"], help_heading = SEARCH)]
    seat: Option<String>,
    /// A's share of the cake, its margin, or what it loses against perfect play [default: share]
    #[arg(long, value_parser = ["share", "margin", "regret"], help_heading = SEARCH)]
    by: Option<String>,
    /// The most cakes to try; if there are no more, all are tried [default: 1e7, fewer for slow players]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = SEARCH)]
    budget: Option<String>,
    /// The independent searches that share the budget, each played on one thread [default: by the budget]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = SEARCH)]
    chains: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let request = args.start.grid.request_for("worst", &args.worst)?;
    args.start
        .start(request, args.save_cakes.as_deref(), context)
}
