//! What a tuning plays. Its stages are fixed beforehand; the candidates of each follow from the
//! results of those before it.

use cake_game::Seat;
use cake_game::search::stage_seed;
use cake_proto::{Params, Player, params};
use serde::{Deserialize, Serialize};
use std::{fmt, slice};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// The probe's cakes are those of a stage with this number, which no search reaches.
const PROBE_STREAM: u64 = u64::MAX - 1;

/// Each candidate has a cell for each opponent and each seat that it takes. In the plan, the first
/// player stands for every candidate, and the others are the opponents.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub strategy: TunedStrategy,
    pub ranges: Vec<ParamRange>,
    pub by: Objective,
    /// The scores to find settings for. Without any, the objective is maximised.
    pub targets: Vec<f64>,
    /// The cakes that a candidate of a generation plays against each opponent.
    pub games: u64,
    pub stages: Vec<Stage>,
    pub opponents: usize,
    /// The one seat that the candidates take, if they do not take both.
    pub seat: Option<Seat>,
    /// Whether every stage goes round all of a user's cakes, as it may where a player uses chance.
    /// Otherwise half of them are kept for the final stage.
    pub repeats_cakes: bool,
}

/// What is tuned. It is displayed as users write it.
#[derive(Clone, Debug, PartialEq)]
pub enum TunedStrategy {
    /// A built-in's name with ranges in it, such as `noisy:0..1:minimax`.
    Builtin(String),
    /// A bot, and those of its parameters that are not tuned.
    Bot { name: String, fixed: Params },
}

impl fmt::Display for TunedStrategy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TunedStrategy::Builtin(pattern) => formatter.write_str(pattern),
            TunedStrategy::Bot { name, fixed } => write!(formatter, "{name}{fixed}"),
        }
    }
}

/// What a tuning maximises, or a duel tests.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Objective {
    #[default]
    Score,
    Margin,
}

/// The values that a parameter may take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ParamRange {
    /// The name of a bot's parameter. A range in a built-in's name has none.
    pub name: Option<String>,
    pub low: f64,
    pub high: f64,
    pub step: f64,
}

/// Candidates that play the same cakes. No other stage has those, unless they are a user's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    pub kind: StageKind,
    pub candidates: usize,
    /// The cakes that each candidate plays against each opponent.
    pub cakes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StageKind {
    /// Settings that differ in one parameter, to see that each has an effect.
    Probe,
    /// A generation of the evolution strategy.
    Generation,
    /// The most promising settings, on more cakes.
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

    /// The first stage, if that is a probe. Tunings that were stored before format 4 have none.
    pub fn probe(&self) -> Option<Stage> {
        let first = self.stages.first().copied();
        first.filter(|stage| stage.kind == StageKind::Probe)
    }

    /// The number of a stage among those of the search, from 0. The probe has none.
    pub fn number_in_search(&self, stage: usize) -> Option<usize> {
        stage.checked_sub(usize::from(self.probe().is_some()))
    }

    pub(crate) fn seats(&self) -> &[Seat] {
        self.seat.as_ref().map_or(&Seat::BOTH, slice::from_ref)
    }

    /// The candidate's seat in this cell.
    pub fn seat_in(&self, cell: usize) -> Seat {
        self.seats()[cell % self.seats().len()]
    }

    pub fn cells_of_a_candidate(&self) -> usize {
        self.seats().len() * self.opponents
    }

    /// The number of the candidate that plays this cell, counted through all stages.
    pub(crate) fn candidate_of(&self, cell: usize) -> usize {
        cell / self.cells_of_a_candidate()
    }

    pub(crate) fn opponent_in(&self, cell: usize) -> usize {
        cell / self.seats().len() % self.opponents
    }

    /// The stage in which this cell is played, with its number.
    pub(crate) fn stage_of(&self, cell: usize) -> Option<(usize, Stage)> {
        let mut end = 0;
        self.stages.iter().copied().enumerate().find(|(_, stage)| {
            end += stage.candidates;
            self.candidate_of(cell) < end
        })
    }

    /// Opponents have cakes of their own, so that their results are independent.
    pub fn seed_of(&self, run_seed: u64, cell: usize) -> u64 {
        let stage = self.stage_of(cell).map_or(0, |(number, _)| number);
        let stage = self
            .number_in_search(stage)
            .map_or(PROBE_STREAM, |it| it as u64);
        stage_seed(run_seed, stage, self.opponent_in(cell) as u64)
    }

    /// How many of a user's cakes each opponent has for the search, and again for the final stage.
    pub(crate) fn share_of(&self, listed: u64) -> u64 {
        listed / 2 / self.opponents as u64
    }

    /// Where a game's cake is among the `listed` cakes of a user. Each stage begins elsewhere in
    /// the part of them that is open to it.
    pub(crate) fn place_of_cake(&self, run_seed: u64, listed: u64, cell: usize, game: u64) -> u64 {
        let is_final = (self.stage_of(cell)).is_some_and(|(_, it)| it.kind == StageKind::Final);
        let part = 2 * self.opponent_in(cell) as u64 + u64::from(is_final);
        let (first, count) = match self.repeats_cakes {
            true => (0, listed),
            false => (part * self.share_of(listed), self.share_of(listed)),
        };
        let count = count.max(1);
        first + (self.seed_of(run_seed, cell) % count + game) % count
    }

    /// The strategy's full name, with a value for each range.
    pub(crate) fn name_with(&self, values: &[f64]) -> String {
        match &self.strategy {
            TunedStrategy::Builtin(pattern) => fill_ranges(pattern, values),
            TunedStrategy::Bot { name, .. } => format!("{name}{}", self.params_with(values)),
        }
    }

    /// A bot's parameters, both the fixed ones and a value for each range. A built-in has none.
    pub fn params_with(&self, values: &[f64]) -> Params {
        let TunedStrategy::Bot { fixed, .. } = &self.strategy else {
            return Params::default();
        };
        let mut params = fixed.clone();
        for (range, &value) in self.ranges.iter().zip(values) {
            if let Some(name) = &range.name
                && let Err(error) = params.add(name, value)
            {
                // Resolving a tuning checks these names, so only a plan built by hand gets here.
                tracing::warn!("a range of {} is left out: {error}", self.strategy);
            }
        }
        params
    }

    /// The candidate with these values. `tuned` is the plan's first player.
    pub fn player_with(&self, tuned: &Player, values: &[f64]) -> Player {
        match &self.strategy {
            TunedStrategy::Builtin(pattern) => Player::builtin(fill_ranges(pattern, values)),
            TunedStrategy::Bot { .. } => tuned.clone().with_params(self.params_with(values)),
        }
    }
}

/// Puts a value in the place of each range of a name such as `noisy:0..1:minimax`.
fn fill_ranges(pattern: &str, values: &[f64]) -> String {
    let mut words: Vec<String> = pattern.split(':').map(str::to_owned).collect();
    let ranges = words.iter_mut().filter(|word| word.contains(".."));
    for (range, value) in ranges.zip(values) {
        *range = value.to_string();
    }
    words.join(":")
}

impl ParamRange {
    /// How many steps lead from the lowest value to the highest.
    pub fn steps(&self) -> f64 {
        // A range that its step divides may come out a hair short.
        ((self.high - self.low) / self.step + 1e-9).floor()
    }

    /// The value at a place in the range, which runs from 0 to 1.
    pub fn at(&self, place: f64) -> f64 {
        let decimals = |value: f64| value.to_string().split('.').nth(1).map_or(0, str::len);
        let value = self.low + (place.clamp(0.0, 1.0) * self.steps()).round() * self.step;
        params::rounded(value, decimals(self.low).max(decimals(self.step)))
    }
}

impl StageKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
