//! `duel`: which of two strategies is stronger?

use super::tune::objective;
use super::{Context, submit};
use crate::failure::{Failure, Result};
use cake_experiment::grid::{Grid, GridError};
use cake_experiment::plan::{Duel, EloModel, Objective, Plan};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};

pub const NOT_A_DUEL: &str = "that run is not a duel; name the two strategies";
const TEST: &str = "The sequential test";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  coordinator duel minimax greedy
  coordinator duel lookahead:4 lookahead:3 --slices 31 --elo1 2
  coordinator duel mine.py greedy --by margin
  coordinator duel --like last --seed 2")]
pub struct Args {
    #[command(flatten)]
    pub duel: DuelArgs,
    #[command(flatten)]
    pub submit: submit::Args,
}

/// What is not given comes from the duel that the run is like, or else is the default.
#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[cfg_attr(feature = "service", derive(utoipa::ToSchema), schema(as = DuelRequest))]
#[serde(deny_unknown_fields)]
pub struct DuelArgs {
    /// The strategy that the verdict is about
    #[arg(required_unless_present = "like", requires = "b")]
    pub a: Option<String>,
    /// Its opponent
    pub b: Option<String>,
    /// The lead at which A is "not stronger" [default: 0]
    #[arg(long, allow_negative_numbers = true, value_name = "ELO", help_heading = TEST)]
    elo0: Option<f64>,
    /// The lead at which A is "stronger" [default: 5]
    #[arg(long, allow_negative_numbers = true, value_name = "ELO", help_heading = TEST)]
    elo1: Option<f64>,
    /// The chance of a wrong "stronger" [default: 0.05]
    #[arg(long, value_name = "P", help_heading = TEST)]
    alpha: Option<f64>,
    /// The chance of a wrong "not stronger" [default: 0.05]
    #[arg(long, value_name = "P", help_heading = TEST)]
    beta: Option<f64>,
    /// The scale of --elo0 and --elo1 [default: logistic; by margin, always normalized]
    #[arg(long, value_parser = elo_model(), help_heading = TEST)]
    model: Option<EloModel>,
    /// Test the score, or the margin, which also tells apart games that have the same winner [default: score]
    #[arg(long, value_parser = objective(), help_heading = TEST)]
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<Objective>,
}

const DEFAULT_TEST: Duel = Duel {
    elo0: 0.0,
    elo1: 5.0,
    alpha: 0.05,
    beta: 0.05,
    model: EloModel::Logistic,
};

impl DuelArgs {
    pub fn named(&self) -> Option<[&str; 2]> {
        self.a.as_deref().zip(self.b.as_deref()).map(<[_; 2]>::from)
    }

    /// The players and the test. `None` if neither these nor the earlier run name two players.
    pub fn after<'a>(&'a self, earlier: Option<&'a Plan>) -> Option<([&'a str; 2], Duel)> {
        let duel = earlier.and_then(|plan| Some((plan, *plan.duel()?)));
        let inherited = duel.map(|(plan, _)| plan.pairs[0].map(|seat| plan.players[seat].name()));
        let test = self.over(duel.map_or(DEFAULT_TEST, |(_, test)| test));
        Some((self.named().or(inherited)?, test))
    }

    /// Naming a stored bot again reads its files again.
    pub fn base(&self, earlier: Grid) -> Result<Grid, GridError> {
        match self.named() {
            Some(names) => Grid::default().strategies(names).over(earlier),
            None => Ok(earlier),
        }
    }

    fn over(&self, base: Duel) -> Duel {
        Duel {
            elo0: self.elo0.unwrap_or(base.elo0),
            elo1: self.elo1.unwrap_or(base.elo1),
            alpha: self.alpha.unwrap_or(base.alpha),
            beta: self.beta.unwrap_or(base.beta),
            model: match (self.by, self.model.unwrap_or(base.model)) {
                (Some(Objective::Margin), _) => EloModel::Margin,
                (Some(_), EloModel::Margin) => DEFAULT_TEST.model,
                (_, model) => model,
            },
        }
    }
}

fn elo_model() -> impl TypedValueParser<Value = EloModel> {
    PossibleValuesParser::new(["logistic", "normalized"]).map(|name| match name.as_str() {
        "logistic" => EloModel::Logistic,
        _ => EloModel::Normalized,
    })
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let earlier = args.submit.earlier(context)?;
    let plan = earlier.as_ref().map(|run| &run.plan);
    let (names, test) =
        (args.duel.after(plan)).ok_or_else(|| Failure::at_flag("like", NOT_A_DUEL))?;
    let resolve = |base: Option<Grid>, resolver: &mut _| {
        let base = base.map(|grid| args.duel.base(grid)).transpose()?;
        args.submit.grid.resolve_duel(base, names, test, resolver)
    };
    let is_named = args.duel.named().is_some();
    (args.submit).play(earlier.as_ref(), is_named, context, resolve)
}
