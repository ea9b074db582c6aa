//! `submit`: plays a grid.

use super::Context;
use super::launch::{self, StartArgs};
use crate::args::bots::BotArgs;
use crate::args::grid::GridArgs;
use crate::failure::Result;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator submit --grid paper
  coordinator submit --slices 31,32 --games 100000 --output report.html
  coordinator submit --strategies greedy,lookahead:3,mcts:100 --regret
  coordinator submit --grid paper --broker amqp://user:password@127.0.0.1")]
pub struct Args {
    #[command(flatten, next_help_heading = "What to play")]
    pub grid: GridArgs,
    #[command(flatten, next_help_heading = "Bots")]
    pub bots: BotArgs,
    #[command(flatten)]
    pub start: StartArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let output = args.start.checked_output(context)?;
    let mut resolver = args.bots.resolver()?;
    let plan = args.grid.resolve(&mut resolver)?;
    launch::start(plan, &resolver, &args.start, &output, context)
}
