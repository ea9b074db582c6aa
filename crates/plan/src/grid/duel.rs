//! Plans a duel.

use super::spelling::{self, one};
use super::{Grid, GridError, MOST_GAMES, Result};
use crate::input::variant;
use crate::plan::{Duel, EloModel, Objective, Plan, PlanKind};
use crate::players::PlayerResolver;
use cake_game::wording::quoted;
use serde::{Deserialize, Deserializer, Serialize};

/// By default, a duel plays at most this many cakes.
const DEFAULT_CAP: u64 = 100_000;
const LARGEST_ELO: f64 = 2000.0;
const DEFAULT_TEST: Duel = Duel {
    elo0: 0.0,
    elo1: 5.0,
    alpha: 0.05,
    beta: 0.05,
    model: EloModel::Logistic,
};

/// What a request for a duel has besides its grid. What is not given comes from the duel that the
/// run is like, or else is the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DuelOptions {
    /// The strategy that the verdict is about.
    #[serde(with = "spelling::name")]
    pub a: Option<String>,
    /// The opponent.
    #[serde(with = "spelling::name")]
    pub b: Option<String>,
    /// The lead at which `a` is "not stronger".
    #[serde(deserialize_with = "number")]
    pub elo0: Option<f64>,
    /// The lead at which `a` is "stronger".
    #[serde(deserialize_with = "number")]
    pub elo1: Option<f64>,
    /// The chance of a wrong "stronger".
    #[serde(deserialize_with = "number")]
    pub alpha: Option<f64>,
    /// The chance of a wrong "not stronger".
    #[serde(deserialize_with = "number")]
    pub beta: Option<f64>,
    /// The scale of `elo0` and `elo1`. A duel by margin has a scale of its own.
    #[serde(deserialize_with = "model")]
    pub model: Option<EloModel>,
    #[serde(deserialize_with = "objective")]
    pub by: Option<Objective>,
}

fn number<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    one(from, |text| match text.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(format!("{} is not a number", quoted(text))),
    })
}

fn model<'de, D: Deserializer<'de>>(from: D) -> Result<Option<EloModel>, D::Error> {
    one(from, |text| variant(text, "model"))
}

pub(super) fn objective<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Objective>, D::Error> {
    one(from, |text| variant(text, "objective"))
}

impl DuelOptions {
    /// The two players, if both are named.
    pub fn names(&self) -> Option<[&str; 2]> {
        Some([self.a.as_deref()?, self.b.as_deref()?])
    }

    /// The test that these options ask for, given that of the duel that the run is like.
    pub fn test(&self, earlier: Option<Duel>) -> Duel {
        let base = earlier.unwrap_or(DEFAULT_TEST);
        Duel {
            elo0: self.elo0.unwrap_or(base.elo0),
            elo1: self.elo1.unwrap_or(base.elo1),
            alpha: self.alpha.unwrap_or(base.alpha),
            beta: self.beta.unwrap_or(base.beta),
            model: match (self.by, self.model.unwrap_or(base.model)) {
                (Some(Objective::Margin), _) => EloModel::Margin,
                (Some(Objective::Score), EloModel::Margin) => DEFAULT_TEST.model,
                (_, model) => model,
            },
        }
    }
}

impl Grid {
    /// Does what [`Self::resolve`] does, for two players who play each cake from both seats until
    /// `test` decides. The grid's strategies and precision are not used.
    pub fn resolve_duel(
        &self,
        names: [&str; 2],
        test: Duel,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        check_test(test)?;
        let cap = self.games.unwrap_or(match self.has_earlier_cakes() {
            true => MOST_GAMES,
            false => DEFAULT_CAP,
        });
        let mut grid = self.completed()?.games(cap);
        resolver.inherit(&grid.stored, &names.map(str::to_owned))?;
        let mut players = Vec::from(resolver.one_each(names)?);
        players.dedup();
        grid.draw_cakes(&players, cap)?;
        let last = players.len() - 1;
        let pairs = vec![[0, last], [last, 0]];
        let plan = grid.plan(PlanKind::Duel(test), players, pairs, resolver)?;
        if plan.settings.len() > 1 {
            return Err(GridError::DuelOnSeveralKinds);
        }
        Ok(plan)
    }
}

fn check_test(test: Duel) -> Result<()> {
    let Duel { elo0, elo1, .. } = test;
    for (key, elo) in [("elo0", elo0), ("elo1", elo1)] {
        if !(-LARGEST_ELO..=LARGEST_ELO).contains(&elo) {
            let message =
                format!("{key} must be between -{LARGEST_ELO} and {LARGEST_ELO}, not {elo}");
            return Err(GridError::value(key, message));
        }
    }
    if elo0 >= elo1 {
        let message = format!("elo0 ({elo0}) must be less than elo1 ({elo1})");
        return Err(GridError::value("elo0", message));
    }
    for (key, rate) in [("alpha", test.alpha), ("beta", test.beta)] {
        if !(rate > 0.0 && rate < 0.5) {
            let message =
                format!("{key} is an error rate above 0 and below 0.5, such as 0.05, not {rate}");
            return Err(GridError::value(key, message));
        }
    }
    Ok(())
}
