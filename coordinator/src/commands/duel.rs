//! `duel`: which of two strategies is stronger?

use super::{Context, submit};
use crate::failure::{Failure, Result};
use cake_experiment::grid::Grid;
use cake_experiment::plan::{Duel, EloModel};
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  coordinator duel minimax greedy
  coordinator duel lookahead:4 lookahead:3 --slices 31 --elo1 2
  coordinator duel mine.py greedy
  coordinator duel --like last --seed 2")]
pub struct Args {
    /// The strategy that the verdict is about
    #[arg(required_unless_present = "like", requires = "b")]
    a: Option<String>,
    /// Its opponent
    b: Option<String>,
    #[command(flatten)]
    test: TestArgs,
    #[command(flatten)]
    submit: submit::Args,
}

/// What is not given comes from the duel that `--like` names, or else from [`DEFAULT_TEST`].
#[derive(clap::Args)]
#[command(next_help_heading = "The sequential test")]
struct TestArgs {
    /// The lead at which A is "not stronger" [default: 0]
    #[arg(long, allow_negative_numbers = true, value_name = "ELO")]
    elo0: Option<f64>,
    /// The lead at which A is "stronger" [default: 5]
    #[arg(long, allow_negative_numbers = true, value_name = "ELO")]
    elo1: Option<f64>,
    /// The chance of a wrong "stronger" [default: 0.05]
    #[arg(long, value_name = "P")]
    alpha: Option<f64>,
    /// The chance of a wrong "not stronger" [default: 0.05]
    #[arg(long, value_name = "P")]
    beta: Option<f64>,
    /// The scale of --elo0 and --elo1 [default: logistic]
    #[arg(long, value_parser = elo_model())]
    model: Option<EloModel>,
}

const DEFAULT_TEST: Duel = Duel {
    elo0: 0.0,
    elo1: 5.0,
    alpha: 0.05,
    beta: 0.05,
    model: EloModel::Logistic,
};

impl TestArgs {
    fn over(&self, base: Duel) -> Duel {
        Duel {
            elo0: self.elo0.unwrap_or(base.elo0),
            elo1: self.elo1.unwrap_or(base.elo1),
            alpha: self.alpha.unwrap_or(base.alpha),
            beta: self.beta.unwrap_or(base.beta),
            model: self.model.unwrap_or(base.model),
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
    let duel = plan.and_then(|plan| Some((plan, *plan.duel()?)));
    let typed = args.a.as_deref().zip(args.b.as_deref()).map(<[_; 2]>::from);
    let inherited = duel.map(|(plan, _)| plan.pairs[0].map(|seat| plan.players[seat].name()));
    let names = typed.or(inherited).ok_or_else(|| {
        Failure::at_flag("like", "that run is not a duel; name the two strategies")
    })?;
    let test = args.test.over(duel.map_or(DEFAULT_TEST, |(_, test)| test));
    let resolve = |mut base: Option<Grid>, resolver: &mut _| {
        // Naming a stored bot again reads its files again.
        if let (Some(names), Some(earlier)) = (typed, &base) {
            base = Some(Grid::default().strategies(names).over(earlier.clone())?);
        }
        args.submit.grid.resolve_duel(base, names, test, resolver)
    };
    (args.submit).play(earlier.as_ref(), typed.is_some(), context, resolve)
}
