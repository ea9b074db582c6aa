//! `replay`: one game of a stored run, move by move.

use crate::args::output::OutputArgs;
use crate::args::run::RunArg;
use crate::context::Context;
use crate::failure::Result;
use cake_experiment::GameChoice;
use cake_game::{Shape, Values};
use cake_plan::input::count;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator replay last --first greedy --second minimax --game 7
  coordinator replay last --first dp --second dfs --game 0 --slices 31")]
pub struct Args {
    #[command(flatten)]
    run: RunArg,

    /// The strategy that moved first
    #[arg(long, value_name = "A")]
    first: String,

    /// The strategy that moved second
    #[arg(long, value_name = "B")]
    second: String,

    /// The size of the cake, if the run has several
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    slices: Option<usize>,

    /// The distribution of values, if the run has several
    #[arg(long, value_name = "DIST")]
    values: Option<Values>,

    /// ring or row, if the run has both
    #[arg(long, value_name = "SHAPE")]
    shape: Option<Shape>,

    /// The game's number, from 0
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = |text: &str| count(text, "a game", 0..=u64::MAX))]
    game: u64,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let runs = context.runs()?;
    let (destination, format) = args.output.checked()?;
    let choice = GameChoice {
        first: args.first,
        second: args.second,
        game: args.game,
        slices: args.slices,
        values: args.values,
        shape: args.shape,
    };
    destination.write(&runs.replay(&args.run.name, &choice, format)?)
}
