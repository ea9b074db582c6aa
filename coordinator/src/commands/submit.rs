//! `submit`: plays a grid.

use super::starting::StartArgs;
use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator submit --grid paper
  coordinator submit --slices 31,32 --games 100000 --output report.html
  coordinator submit --strategies greedy,lookahead:3,mcts:100 --regret
  coordinator submit --bots handins/ --skip-broken --output class.html
  coordinator submit --like last --reuse last --games 2000
  coordinator submit --grid paper --broker amqp://user:password@127.0.0.1")]
pub struct Args {
    #[command(flatten)]
    start: StartArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let request = args.start.grid.request()?;
    args.start.start(request, None, context)
}
