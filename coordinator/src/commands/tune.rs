//! `tune`: which parameters make a strategy strongest, or give it a chosen score?

use super::search::{Search, hide_unused};
use super::{Context, submit};
use crate::args::grid::players;
use crate::failure::Result;
use cake_experiment::grid::TuningOptions;
use cake_experiment::input::count;
use cake_experiment::plan::Objective;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};

const TUNING: &str = "The tuning";
const GAMES_HELP: &str = "The cakes that a candidate plays against each opponent, from both seats; later stages take up to 64 times as many [default: 500]";

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_args = |flag| match flag.get_long() {
    Some("games") => flag.help(GAMES_HELP),
    _ => hide_unused(flag, &[]),
}, after_help = "Examples:
  coordinator tune noisy:0..1:minimax --against greedy --target 0.35,0.5,0.65
  coordinator tune lookahead:1..12 --against minimax --by margin
  coordinator tune mine.py --against greedy,lookahead:3 --param edge=0..2 --param depth=1..4:1
  coordinator duel mine.py:depth=3:edge=0.8 lookahead:3")]
pub struct Args {
    #[command(flatten)]
    pub tune: TuneArgs,
    #[command(flatten)]
    pub submit: submit::Args,
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[cfg_attr(feature = "service", derive(utoipa::ToSchema), schema(as = TuneRequest))]
#[serde(deny_unknown_fields)]
pub struct TuneArgs {
    /// A bot, or a built-in with ranges in its name, such as noisy:0..1:minimax
    pub a: String,
    /// Its opponents, which count equally
    #[arg(long, required = true, value_name = "B,C", help_heading = TUNING)]
    pub against: Vec<String>,
    /// A number that the bot gets in `params`; repeat it for each. With :1, whole numbers only
    #[arg(long, value_name = "NAME=LOW..HIGH[:STEP]", help_heading = TUNING)]
    #[serde(default)]
    param: Vec<String>,
    /// What to maximise [default: score]
    #[arg(long, value_parser = objective(), help_heading = TUNING)]
    by: Option<Objective>,
    /// Find the setting for each of these scores, from 0 to 1, instead of the strongest
    #[arg(long, value_name = "SCORE", value_delimiter = ',', value_parser = score, help_heading = TUNING)]
    #[serde(default)]
    target: Vec<f64>,
    /// Of 12 candidates each [default: 10, and 5 for each range]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = |text: &str| count(text, "generations", 1..=u64::MAX), help_heading = TUNING)]
    generations: Option<u64>,
}

impl TuneArgs {
    pub fn options(&self) -> TuningOptions {
        let mut options = TuningOptions::default();
        (options.strategy, options.params) = (self.a.clone(), self.param.clone());
        options.against = players(&self.against).map(str::to_owned).collect();
        (options.by, options.generations) = (self.by.unwrap_or_default(), self.generations);
        options.targets.clone_from(&self.target);
        options
    }
}

pub fn objective() -> impl TypedValueParser<Value = Objective> {
    PossibleValuesParser::new(["score", "margin"]).map(|name| match name.as_str() {
        "score" => Objective::Score,
        _ => Objective::Margin,
    })
}

fn score(text: &str) -> Result<f64, &'static str> {
    let score = match text.trim().strip_suffix('%') {
        Some(points) => format!("{}e-2", points.trim()).parse(),
        None => text.trim().parse(),
    };
    let score = score.ok().filter(|score| (0.0..=1.0).contains(score));
    score.ok_or("a score is from 0 to 1, such as 0.65 or 65%")
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    Search::Tune(args.tune).run(&args.submit, context)
}
