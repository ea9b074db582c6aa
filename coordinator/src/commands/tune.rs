//! `tune`: which parameters make a strategy strongest, or give it a chosen score?

use super::starting::StartArgs;
use crate::args::grid::adapt_to_search;
use crate::context::Context;
use crate::failure::Result;
use cake_plan::request::UNUSED_IN_TUNING;
use serde::Serialize;

const TUNING: &str = "The tuning";
const GAMES_HELP: &str = "The cakes that a candidate plays against each opponent; later stages take up to 64 times as many [default: 500]";

#[derive(clap::Args)]
#[command(mut_args = |flag| match flag.get_long() {
    Some("games") => flag.help(GAMES_HELP),
    _ => adapt_to_search(flag, UNUSED_IN_TUNING),
}, after_help = "Examples:
  coordinator tune noisy:0..1:minimax --against greedy --target 0.35,0.5,0.65
  coordinator tune lookahead:1..12 --against minimax --by margin
  coordinator tune mine.py --against greedy,lookahead:3 --param edge=0..2 --param depth=1..4:1
  coordinator duel mine.py:depth=3:edge=0.8 lookahead:3")]
pub struct Args {
    #[command(flatten)]
    tune: TuneArgs,
    #[command(flatten)]
    start: StartArgs,
}

#[derive(clap::Args, Serialize)]
struct TuneArgs {
    /// A bot, or a built-in with ranges in its name, such as noisy:0..1:minimax
    a: String,
    /// Its opponents, which count equally
    #[arg(long, required = true, value_name = "B,C", help_heading = TUNING)]
    against: Vec<String>,
    /// A number that the bot gets in `params`; repeat it for each. With :1, whole numbers only
    #[arg(long, value_name = "NAME=LOW..HIGH[:STEP]", help_heading = TUNING)]
    param: Vec<String>,
    /// Tune for moving first, or for moving second [default: both]
    #[arg(long, value_parser = ["first", "second"], help_heading = TUNING)]
    seat: Option<String>,
    /// What to maximise [default: score]
    #[arg(long, value_parser = ["score", "margin"], help_heading = TUNING)]
    by: Option<String>,
    /// Find the setting for each of these scores, from 0 to 1, instead of the strongest
    #[arg(long, value_name = "SCORE", value_delimiter = ',', help_heading = TUNING)]
    target: Vec<String>,
    /// The generations of the search, of 12 candidates each [default: 10, and 5 for each range]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = TUNING)]
    generations: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let request = args.start.grid.request_for("tune", &args.tune)?;
    args.start.start(request, None, context)
}
