//! Plans a tuning.

use super::resolve::check_cells;
use super::spelling::{self, one};
use super::{Grid, GridError, Result, distinct, duel, ranges, worst};
use crate::input::count;
use crate::plan::{Objective, Plan, PlanKind, TunedStrategy, Tuning, uses_chance};
use crate::players::PlayerResolver;
use crate::tuner;
use cake_game::Seat;
use cake_game::wording::{grouped, quoted};
use cake_proto::Player;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const MOST_GENERATIONS: u64 = 1000;
const MOST_TARGETS: usize = 20;
/// A score on fewer of a user's cakes would have no interval.
const LEAST_OWN_CAKES: u64 = 2;
const DEFAULT_GAMES: u64 = 500;
const MOST_GAMES: u64 = 1_000_000_000;

/// What a request for a tuning has besides its grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TuningOptions {
    /// A bot, or a built-in with ranges in its name, such as `noisy:0..1:minimax`.
    #[serde(rename = "a", deserialize_with = "spelling::required_text")]
    pub strategy: String,
    /// The opponents, which count equally.
    #[serde(with = "spelling::names")]
    pub against: Vec<String>,
    /// A bot's ranges, each as `NAME=LOW..HIGH` or `NAME=LOW..HIGH:STEP`.
    #[serde(rename = "param", default, deserialize_with = "params")]
    pub params: Vec<String>,
    #[serde(default, deserialize_with = "objective")]
    pub by: Objective,
    /// The scores to find settings for, from 0 to 1. Without any, the strongest setting is found.
    #[serde(rename = "target", default, deserialize_with = "targets")]
    pub targets: Vec<f64>,
    #[serde(default, deserialize_with = "generations")]
    pub generations: Option<u64>,
    /// The one seat to tune for. Without it, both count equally.
    #[serde(default, deserialize_with = "worst::seat_if_given")]
    #[serde(serialize_with = "write_seat")]
    pub seat: Option<Seat>,
}

fn write_seat<S: Serializer>(seat: &Option<Seat>, to: S) -> Result<S::Ok, S::Error> {
    seat.map(|seat| worst::SEAT_NAMES[seat.index()])
        .serialize(to)
}

fn params<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    // A comma here is more likely a decimal mark than the end of a range.
    spelling::whole_texts(from)
}

fn objective<'de, D: Deserializer<'de>>(from: D) -> Result<Objective, D::Error> {
    Ok(duel::objective(from)?.unwrap_or_default())
}

fn targets<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
    spelling::any_number(from, |text| {
        // An exponent, unlike a division, gives the same number as 0.65 does.
        let score = match text.strip_suffix('%') {
            Some(points) => format!("{}e-2", points.trim()).parse::<f64>(),
            None => text.parse(),
        };
        match score {
            Ok(score) if (0.0..=1.0).contains(&score) => Ok(score),
            _ => Err(format!(
                "a score is from 0 to 1, such as 0.65 or 65%, not {}",
                quoted(text)
            )),
        }
    })
}

fn generations<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| count(text, "generations", 1..=u64::MAX))
}

impl Grid {
    /// Does what [`Self::resolve`] does, for a tuning on the grid's one kind of cake. The grid's
    /// count of games is that of a generation's cakes, and its strategies are not used.
    pub fn resolve_tuning(
        &self,
        options: &TuningOptions,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        let mut grid = self.for_search()?;
        let mut tuning = options.checked(self.games.unwrap_or(DEFAULT_GAMES))?;
        // The costliest setting stands for all in estimates and limits.
        let highs: Vec<f64> = tuning.ranges.iter().map(|range| range.at(1.0)).collect();
        let tuned = resolver.player(&tuning.name_with(&highs))?;
        // A bot may have been named by its path.
        if let TunedStrategy::Bot { name, .. } = &mut tuning.strategy {
            name.clone_from(&tuned.name);
        }
        let opponents = distinct(resolver.players(&options.against)?, Player::to_string);
        if opponents.is_empty() {
            return Err(GridError::value("against", "name at least one opponent"));
        }
        tuning.opponents = opponents.len();
        let candidates = tuning.stages.iter().map(|stage| stage.candidates).sum();
        check_cells(candidates, tuning.cells_of_a_candidate())?;
        let seated = |opponent| {
            let pairs = [[0, opponent], [opponent, 0]];
            tuning.seats().iter().map(move |seat| pairs[seat.index()])
        };
        let pairs = Vec::from_iter((1..=opponents.len()).flat_map(seated)).repeat(candidates);
        let players = [vec![tuned], opponents].concat();
        grid.draw_cakes(&players, u64::MAX)?;
        if let Some(list) = grid.own_list() {
            tuning.repeats_cakes = players.iter().any(uses_chance);
            fit_to_cakes(&mut tuning, list.cakes.len() as u64)?;
        }
        let mut plan = grid.plan(PlanKind::Tuning(tuning), players, pairs, resolver)?;
        if plan.settings.len() > 1 {
            return Err(GridError::SearchOnSeveralKinds);
        }
        plan.skipped = resolver.broken();
        Ok(plan)
    }
}

/// Shortens the stages to the user's cakes, unless those may be repeated.
fn fit_to_cakes(tuning: &mut Tuning, listed: u64) -> Result<()> {
    if tuning.repeats_cakes {
        return Ok(());
    }
    let share = tuning.share_of(listed);
    if share < LEAST_OWN_CAKES {
        let least = grouped(2 * LEAST_OWN_CAKES * tuning.opponents as u64);
        let message = format!(
            "this tuning needs at least {least} different cakes, and there are {listed}; half of them are kept to judge the result"
        );
        return Err(GridError::value("cakes", message));
    }
    for stage in &mut tuning.stages {
        stage.cakes = stage.cakes.min(share);
    }
    Ok(())
}

impl TuningOptions {
    /// The tuning that these options ask for, against one opponent.
    fn checked(&self, games: u64) -> Result<Tuning> {
        let (strategy, ranges) = if self.params.is_empty() {
            ranges::of_builtin(&self.strategy)?
        } else {
            ranges::of_bot(&self.strategy, &self.params)?
        };
        let generations = self.generations.unwrap_or(10 + 5 * ranges.len() as u64);
        if !(1..=MOST_GENERATIONS).contains(&generations) {
            let most = grouped(MOST_GENERATIONS);
            let message = format!("there are from 1 to {most} generations");
            return Err(GridError::value("generations", message));
        }
        if games > MOST_GAMES {
            let message = format!("a generation has at most {} cakes", grouped(MOST_GAMES));
            return Err(GridError::value("games", message));
        }
        let targets = self.checked_targets()?;
        Ok(Tuning {
            stages: tuner::stages(ranges.len(), targets.len(), generations as usize, games),
            strategy,
            ranges,
            by: self.by,
            targets,
            games,
            opponents: 1,
            seat: self.seat,
            repeats_cakes: false,
        })
    }

    fn checked_targets(&self) -> Result<Vec<f64>> {
        let mut targets = self.targets.iter();
        if let Some(target) = targets.find(|target| !(0.0..=1.0).contains(*target)) {
            let message = format!("a score is from 0 to 1, such as 0.65, not {target}");
            return Err(GridError::value("target", message));
        }
        if self.targets.len() > MOST_TARGETS {
            let message = format!("there are at most {MOST_TARGETS} targets");
            return Err(GridError::value("target", message));
        }
        if !self.targets.is_empty() && self.by != Objective::Score {
            let message = "a target is a score, so it cannot be tuned by margin";
            return Err(GridError::conflict("target", message));
        }
        Ok(distinct(self.targets.iter().copied(), |target| {
            target.to_bits()
        }))
    }
}
