//! `replay`: one game of a stored run, move by move.

use super::play::show_debug_text;
use crate::args::bots::TRUST_HELP;
use crate::args::output::OutputArgs;
use crate::args::run::RunArg;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::remark;
use cake_experiment::GameChoice;
use cake_game::{Goal, HeadStart, Shape, Turns, Values};
use cake_plan::input::count;
use cake_scheduler::ResumeOptions;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator replay last --first greedy --second minimax --game 7
  coordinator replay last --first dp --second dfs --game 0 --slices 31
  coordinator replay last --first mine --second greedy --game 7 --rerun")]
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

    /// most or least, if the run has both
    #[arg(long, value_name = "GOAL")]
    goal: Option<Goal>,

    /// The order of turns, if the run has several
    #[arg(long, value_name = "PATTERN")]
    turns: Option<Turns>,

    /// The head start, if the run has several
    #[arg(long, value_name = "N|fair", allow_negative_numbers = true)]
    head_start: Option<HeadStart>,

    /// The game's number, from 0
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = |text: &str| count(text, "a game", 0..=u64::MAX))]
    game: u64,

    /// Play the game again with its own seed, and show what the bots print
    #[arg(long)]
    rerun: bool,

    /// With --rerun: the bots file, if it has moved since the run began
    #[arg(long, value_name = "FILE", requires = "rerun")]
    bots: Option<PathBuf>,

    #[arg(long, help = TRUST_HELP, requires = "rerun")]
    trust_bots: bool,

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
        goal: args.goal,
        turns: args.turns,
        head_start: args.head_start,
    };
    let run = &args.run.name;
    if !args.rerun {
        return destination.write(&runs.replay(run, &choice, format)?);
    }
    if context.has_server() {
        return Err(Failure::bad_input(
            "--rerun plays the bots on this machine, and a service does not give out their files; use it where the service runs, with that service's --db",
        ));
    }
    context.refuse_bots_files(&destination, run, args.bots.as_deref())?;
    let options = ResumeOptions {
        bots_file: args.bots,
        trust_bots: args.trust_bots,
        ..ResumeOptions::default()
    };
    let rerun = choice.rerun(&context.store, run, options, format, &show_debug_text)?;
    destination.write(&rerun.transcript)?;
    rerun.remarks.iter().for_each(remark);
    Ok(())
}
