//! What `worst` and `tune` share, here and in a service.

use super::tune::TuneArgs;
use super::worst::WorstArgs;
use super::{Context, submit};
use crate::failure::{Failure, Result};
use cake_experiment::grid::{Grid, GridError};
use cake_experiment::plan::Plan;
use cake_experiment::players::PlayerResolver;

pub const NO_SUCH_KEY: &str = "a search chooses its own games; leave this out";

/// The flags of `submit`, and keys of a request, that no search has.
const UNUSED_KEYS: [&str; 10] = [
    "strategies",
    "first",
    "second",
    "cakes",
    "layout",
    "regret",
    "precision",
    "cost-games",
    "like",
    "reuse",
];

#[derive(Clone)]
pub enum Search {
    Worst(WorstArgs),
    Tune(TuneArgs),
}

/// Also rewords the flags that take only one value here.
pub fn hide_unused(flag: clap::Arg, own: &[&str]) -> clap::Arg {
    match flag.get_long().unwrap_or_default() {
        "slices" => flag
            .value_name("N")
            .help("The size of the cakes [default: 32]"),
        "values" => {
            flag.help("The values of their slices; for `worst`, a range [default: uniform:1..100]")
        }
        "shape" => flag.help("ring (the first player opens anywhere) or row (only at an end)"),
        key if UNUSED_KEYS.contains(&key) || own.contains(&key) => flag.hide(true),
        _ => flag,
    }
}

impl Search {
    pub fn unused_keys(&self) -> impl Iterator<Item = &'static str> {
        let own = matches!(self, Search::Worst(_)).then_some(WorstArgs::UNUSED_KEYS);
        UNUSED_KEYS.into_iter().chain(own.into_iter().flatten())
    }

    pub fn check_flags(&self, args: &submit::Args) -> Result<()> {
        let is_given = |key: &&str| match *key {
            "like" => args.like.is_some(),
            "reuse" => args.start.reuse.is_some(),
            key => args.grid.gives(key),
        };
        let unused = self.unused_keys().find(is_given);
        unused.map_or(Ok(()), |key| Err(Failure::at_flag(key, NO_SUCH_KEY)))
    }

    pub fn resolve(&self, grid: &Grid, resolver: &mut PlayerResolver) -> Result<Plan, GridError> {
        match self {
            Search::Worst(args) => grid.resolve_worst(&args.options(), resolver),
            Search::Tune(args) => grid.resolve_tuning(&args.options(), resolver),
        }
    }

    pub fn run(&self, args: &submit::Args, context: &Context) -> Result<()> {
        self.check_flags(args)?;
        args.play(None, true, context, |_, resolver| {
            (args.grid).resolve_by(None, |grid| self.resolve(grid, resolver))
        })
    }
}
