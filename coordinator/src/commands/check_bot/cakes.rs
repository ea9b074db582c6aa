//! The flags that have `check-bot` use a grid's or a league's cakes, or other rules.

use crate::args::cakes::LAYOUT_HELP;
use crate::args::grid::GridArgs;
use crate::failure::{Failure, Result};
use cake_experiment::runs::Order;
use cake_league::Rules;
use cake_plan::check::Trials;
use cake_plan::input::count;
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
    /// Their values, as for `submit`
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

#[derive(Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct RuleLists {
    /// most, least, or most,least
    #[arg(long, value_name = "GOAL")]
    goal: Vec<String>,
    /// Orders of turns, such as ABBA
    #[arg(long, value_name = "PATTERN")]
    turns: Vec<String>,
    /// Points in the second player's favour, or fair
    #[arg(long, value_name = "N|fair", allow_hyphen_values = true)]
    head_start: Vec<String>,
}

impl Args {
    /// The trials of a league's rules, which leave only the number of cakes to choose.
    pub fn trials_of_league(
        self,
        rules: RuleLists,
        league: &Rules,
    ) -> Result<(Trials, &'static str)> {
        let games = self.games;
        if (Args {
            games: None,
            ..self
        }) != Args::default()
            || rules != RuleLists::default()
        {
            return Err(Failure::at_flag(
                "rules",
                "it sets the cakes and the game, so give no other flag for those",
            ));
        }
        Ok((league.trials(games), "the league's practice cakes"))
    }

    /// Returns the trials, and their cakes in words.
    pub fn trials(self, rules: RuleLists) -> Result<(Trials, &'static str)> {
        let has_cakes = self != Args::default();
        if !has_cakes && rules == RuleLists::default() {
            return Ok((Trials::small_and_odd(), "small and odd cakes"));
        }
        let flags = GridArgs {
            seed: self.seed,
            cakes: self.cakes,
            layout: self.layout,
            slices: self.slices,
            values: self.values,
            shape: self.shape,
            goal: rules.goal,
            turns: rules.turns,
            head_start: rules.head_start,
            // This takes the place of the grid's own players, which need not be on this machine.
            strategies: vec!["random".to_owned()],
            ..GridArgs::default()
        };
        let order = Order {
            request: flags.request()?,
            grid: self.grid,
            // An empty path keeps the bots of CAKE_BOTS out of this grid.
            bots: Some(PathBuf::new()),
            ..Order::default()
        };
        let (plan, _) = order.resolve(None)?;
        Ok(match has_cakes {
            true => (Trials::of_plan(&plan, self.games), "the grid's cakes"),
            false => (
                Trials::small_and_odd_by_rules_of(&plan),
                "small and odd cakes by these rules",
            ),
        })
    }
}
