//! `duel`: which of two strategies is stronger?

use super::starting::StartArgs;
use crate::context::Context;
use crate::failure::Result;
use serde::Serialize;

const TEST: &str = "The sequential test";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator duel minimax greedy
  coordinator duel lookahead:4 lookahead:3 --slices 31 --elo1 2
  coordinator duel mine.py greedy --by margin
  coordinator duel --like last --seed 2")]
pub struct Args {
    #[command(flatten)]
    duel: DuelArgs,
    #[command(flatten)]
    start: StartArgs,
}

/// What is not given comes from the duel that the run is like, or else is the default.
#[derive(clap::Args, Serialize)]
struct DuelArgs {
    /// The strategy that the verdict is about
    #[arg(required_unless_present = "like", requires = "b")]
    a: Option<String>,
    /// Its opponent
    b: Option<String>,
    /// The lead at which A is "not stronger" [default: 0]
    #[arg(long, allow_negative_numbers = true, value_name = "ELO", help_heading = TEST)]
    elo0: Option<String>,
    /// The lead at which A is "stronger" [default: 5]
    #[arg(long, allow_negative_numbers = true, value_name = "ELO", help_heading = TEST)]
    elo1: Option<String>,
    /// The chance of a wrong "stronger" [default: 0.05]
    #[arg(long, value_name = "P", help_heading = TEST)]
    alpha: Option<String>,
    /// The chance of a wrong "not stronger" [default: 0.05]
    #[arg(long, value_name = "P", help_heading = TEST)]
    beta: Option<String>,
    /// The scale of --elo0 and --elo1 [default: logistic; by margin, always normalized]
    #[arg(long, value_parser = ["logistic", "normalized"], help_heading = TEST)]
    model: Option<String>,
    /// Test the score, or the margin, which also tells apart games that have the same winner [default: score]
    #[arg(long, value_parser = ["score", "margin"], help_heading = TEST)]
    by: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let request = args.start.grid.request_for("duel", &args.duel)?;
    args.start.start(request, None, context)
}
