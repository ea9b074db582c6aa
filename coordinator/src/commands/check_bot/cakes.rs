//! The flags that have `check-bot` use a grid's cakes.

use crate::args::cakes::LAYOUT_HELP;
use crate::args::grid::GridArgs;
use crate::failure::Result;
use cake_experiment::check::Trials;
use cake_experiment::input::count;
use cake_experiment::players::PlayerResolver;
use std::path::PathBuf;

const MOST_CAKES: u64 = 10_000;

#[derive(Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The cakes of this grid; its strategies play no part
    #[arg(long, value_name = "paper|FILE")]
    grid: Option<PathBuf>,
    /// Sizes of cake, as for `submit`
    #[arg(long, value_name = "N,M", allow_negative_numbers = true)]
    slices: Vec<String>,
    /// Their values, likewise
    #[arg(long, value_name = "DIST")]
    values: Vec<String>,
    /// ring, row, or ring,row
    #[arg(long, value_name = "SHAPE")]
    shape: Vec<String>,
    /// The run's seed [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    /// Your own cakes, one a row, as CSV, text or JSON (- for stdin)
    #[arg(long, value_name = "FILE")]
    cakes: Option<PathBuf>,
    #[arg(long, value_name = "LAYOUT", help = LAYOUT_HELP)]
    layout: Option<String>,
    /// Cakes of each kind, each played from both seats [default: 20 in all, or 200 of your own]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = |text: &str| count(text, "games", 1..=MOST_CAKES))]
    games: Option<u64>,
}

impl Args {
    /// `None` if no flag is given.
    pub fn trials(self) -> Result<Option<Trials>> {
        if self == Args::default() {
            return Ok(None);
        }
        let mut grid = GridArgs::default();
        (grid.grid, grid.seed, grid.cakes, grid.layout) =
            (self.grid, self.seed, self.cakes, self.layout);
        (grid.slices, grid.values, grid.shape) = (self.slices, self.values, self.shape);
        // In place of the grid's own players, which need not be here.
        grid.strategies = vec!["random".to_owned()];
        let plan = grid.resolve(None, &mut PlayerResolver::default())?;
        Ok(Some(Trials::of_plan(&plan, self.games)))
    }
}
