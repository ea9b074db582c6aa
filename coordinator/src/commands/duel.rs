//! `duel`: which of two strategies is stronger?

use super::{Context, launch, submit};
use crate::failure::{Failure, Result};
use cake_experiment::plan::{Duel, EloModel};
use cake_experiment::stats::sprt;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  coordinator duel minimax greedy
  coordinator duel lookahead:4 lookahead:3 --slices 31 --elo1 2
  coordinator duel mine greedy --bots bots.toml")]
pub struct Args {
    /// The strategy that the verdict is about
    a: String,
    /// Its opponent
    b: String,
    #[command(flatten)]
    test: TestArgs,
    #[command(flatten)]
    submit: submit::Args,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The sequential test")]
struct TestArgs {
    /// The lead at which A is "not stronger"
    #[arg(
        long,
        default_value_t = 0.0,
        allow_negative_numbers = true,
        value_name = "ELO"
    )]
    elo0: f64,
    /// The lead at which A is "stronger"
    #[arg(
        long,
        default_value_t = 5.0,
        allow_negative_numbers = true,
        value_name = "ELO"
    )]
    elo1: f64,
    /// The chance of a wrong "stronger"
    #[arg(long, default_value_t = 0.05, value_name = "P")]
    alpha: f64,
    /// The chance of a wrong "not stronger"
    #[arg(long, default_value_t = 0.05, value_name = "P")]
    beta: f64,
    /// The scale of --elo0 and --elo1
    #[arg(long, default_value = "logistic", value_parser = elo_model())]
    model: EloModel,
}

fn elo_model() -> impl TypedValueParser<Value = EloModel> {
    PossibleValuesParser::new(["logistic", "normalized"]).map(|name| match name.as_str() {
        "logistic" => EloModel::Logistic,
        _ => EloModel::Normalized,
    })
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let TestArgs {
        elo0,
        elo1,
        alpha,
        beta,
        model,
    } = args.test;
    let duel = Duel {
        elo0,
        elo1,
        alpha,
        beta,
        model,
    };
    sprt::check(&duel).map_err(Failure::bad_input)?;
    let submit::Args { grid, bots, start } = &args.submit;
    let output = start.checked_output(context)?;
    let mut resolver = bots.resolver()?;
    let plan = grid.resolve_duel(&args.a, &args.b, duel, &mut resolver)?;
    launch::start(plan, &resolver, start, &output, context)
}
