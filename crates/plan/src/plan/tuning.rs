//! What a tuning plays. Its stages are fixed beforehand; the candidates of each follow from the
//! results of those before it.

use cake_game::search::stage_seed;
use cake_runner::bots::params::{self, Params};
use serde::{Deserialize, Serialize};

/// Each candidate has two cells for each opponent, one for either seat. In the plan, the first
/// player stands for every candidate, and the others are the opponents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// A built-in's name with ranges in it, or a bot's name.
    pub strategy: String,
    pub ranges: Vec<ParamRange>,
    pub by: Objective,
    /// The scores to find settings for. Without any, the objective is maximised.
    pub targets: Vec<f64>,
    /// The cakes of a candidate of a generation, against each opponent.
    pub games: u64,
    pub stages: Vec<Stage>,
    pub opponents: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    #[default]
    Score,
    Margin,
}

/// The values that a parameter may take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ParamRange {
    /// `None` for a range in a built-in's name.
    pub name: Option<String>,
    pub low: f64,
    pub high: f64,
    pub step: f64,
}

/// Candidates that play the same cakes, which no other stage has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub kind: StageKind,
    pub candidates: usize,
    /// Against each opponent.
    pub cakes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StageKind {
    /// Of the evolution strategy.
    Generation,
    /// Its most promising settings, on more cakes.
    Selection,
    /// Settings evenly spaced from the weakest to the strongest.
    Scan,
    /// Settings around each target.
    Refinement,
    /// The chosen settings, which these cakes no longer change.
    Final,
}

impl Tuning {
    pub fn generations(&self) -> usize {
        let is_generation = |stage: &&Stage| stage.kind == StageKind::Generation;
        self.stages.iter().filter(is_generation).count()
    }

    /// Of the candidates of all stages in a row, the one that plays this cell.
    pub(crate) fn candidate_of(&self, cell: usize) -> usize {
        cell / 2 / self.opponents
    }

    /// With its number.
    pub(crate) fn stage_of(&self, cell: usize) -> Option<(usize, Stage)> {
        let mut end = 0;
        self.stages.iter().copied().enumerate().find(|(_, stage)| {
            end += stage.candidates;
            self.candidate_of(cell) < end
        })
    }

    /// Opponents have cakes of their own, so that their results are independent.
    pub(crate) fn seed_of(&self, run_seed: u64, cell: usize) -> u64 {
        let stage = self.stage_of(cell).map_or(0, |(number, _)| number);
        stage_seed(run_seed, stage as u64, (cell / 2 % self.opponents) as u64)
    }

    /// The strategy's name with a value for each range.
    pub fn name_with(&self, values: &[f64]) -> String {
        if self.ranges.iter().any(|range| range.name.is_some()) {
            return format!(
                "{}{}",
                params::split(&self.strategy).0,
                self.params_with(values)
            );
        }
        let mut values = values.iter();
        let fill = |word: &str| match word.contains("..").then(|| values.next()).flatten() {
            Some(value) => value.to_string(),
            None => word.to_owned(),
        };
        Vec::from_iter(self.strategy.split(':').map(fill)).join(":")
    }

    /// Those of a bot, with any that its name fixes.
    pub fn params_with(&self, values: &[f64]) -> Params {
        let mut params = Params::of(&self.strategy).unwrap_or_default();
        for (range, &value) in self.ranges.iter().zip(values) {
            // The names were checked with the plan.
            let _ = range.name.as_ref().map(|name| params.add(name, value));
        }
        params
    }
}

impl ParamRange {
    pub fn steps(&self) -> f64 {
        // A range that its step divides may come out a hair short.
        ((self.high - self.low) / self.step + 1e-9).floor()
    }

    /// `place` runs from 0 to 1.
    pub fn at(&self, place: f64) -> f64 {
        let decimals = |value: f64| value.to_string().split('.').nth(1).map_or(0, str::len);
        let value = self.low + (place.clamp(0.0, 1.0) * self.steps()).round() * self.step;
        params::rounded(value, decimals(self.low).max(decimals(self.step)))
    }
}

impl StageKind {
    pub fn name(self) -> &'static str {
        match self {
            StageKind::Generation => "generation",
            StageKind::Selection => "selection",
            StageKind::Scan => "scan",
            StageKind::Refinement => "refinement",
            StageKind::Final => "final",
        }
    }
}
