//! Plans a tuning.

use super::resolve::check_cells;
use super::worst::only_setting;
use super::{Grid, GridError, Result, distinct};
use crate::plan::{Objective, ParamRange, Plan, Search, StopRule, Tuning};
use crate::players::PlayerResolver;
use crate::tuner;
use cake_game::Spec;
use cake_game::wording::{grouped, quoted};
use cake_runner::bots::params::{self, Params};

const MOST_GENERATIONS: u64 = 1000;
const MOST_TARGETS: usize = 20;
const MOST_GAMES: u64 = 1_000_000_000;
/// A range without a step has at least this many.
const DEFAULT_STEPS: f64 = 1000.0;
const LEAST_STEP: f64 = 1e-12;

/// What [`Grid::resolve_tuning`] needs besides the grid.
#[derive(Clone, Debug, Default)]
pub struct TuningOptions {
    /// A bot, or a built-in with ranges in its name, such as `noisy:0..1:minimax`.
    pub strategy: String,
    pub against: Vec<String>,
    /// A bot's ranges: `NAME=LOW..HIGH`, or `NAME=LOW..HIGH:STEP`.
    pub params: Vec<String>,
    pub by: Objective,
    /// Scores from 0 to 1.
    pub targets: Vec<f64>,
    pub generations: Option<u64>,
}

impl Grid {
    /// As [`Self::resolve`], for a tuning on the grid's one kind of cake. The grid's count of games
    /// is that of a generation's cakes, and its strategies are not used.
    pub fn resolve_tuning(
        &self,
        options: &TuningOptions,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        let grid = self.for_search()?;
        let mut tuning = options.checked(grid.games.unwrap_or_default())?;
        // The costliest setting stands for all in estimates and limits.
        let highs = Vec::from_iter(tuning.ranges.iter().map(|range| range.at(1.0)));
        let tuned = resolver.player(&tuning.name_with(&highs))?;
        if tuned.is_bot() {
            let (bot, fixed) = (params::split(tuned.name()).0, Params::of(&options.strategy));
            tuning.strategy = format!("{bot}{}", fixed.unwrap_or_default());
        }
        let against = resolver.players(&options.against)?;
        let against = distinct(against, |player| player.name().to_owned());
        if against.is_empty() {
            return Err(GridError::value("against", "name at least one opponent"));
        }
        tuning.opponents = against.len();
        let candidates = tuning.stages.iter().map(|stage| stage.candidates).sum();
        check_cells(candidates, 2 * against.len())?;
        let pairs = Vec::from_iter((1..=against.len()).flat_map(|other| [[0, other], [other, 0]]));
        let players = [vec![tuned], against].concat();
        let mut plan = grid.plan(
            players,
            pairs.repeat(candidates),
            StopRule::AllGames,
            resolver,
        )?;
        only_setting(&plan)?;
        plan.skipped = resolver.broken();
        plan.search = Some(Search::Tuning(tuning));
        Ok(plan)
    }
}

impl TuningOptions {
    fn checked(&self, games: u64) -> Result<Tuning> {
        let (strategy, ranges) = match self.params.is_empty() {
            true => builtin_ranges(&self.strategy).map_err(GridError::Ranges)?,
            false => (self.strategy.trim().to_owned(), self.bot_ranges()?),
        };
        let generations = (self.generations).unwrap_or(10 + 5 * ranges.len() as u64);
        let wrong = |key, message: String| Err(GridError::value(key, message));
        if !(1..=MOST_GENERATIONS).contains(&generations) {
            let most = grouped(MOST_GENERATIONS);
            return wrong(
                "generations",
                format!("there are from 1 to {most} generations"),
            );
        } else if games > MOST_GAMES {
            let most = grouped(MOST_GAMES);
            return wrong("games", format!("a generation has at most {most} cakes"));
        } else if let Some(target) = self.targets.iter().find(|at| !(0.0..=1.0).contains(*at)) {
            return wrong(
                "target",
                format!("a score is from 0 to 1, such as 0.65, not {target}"),
            );
        } else if self.targets.len() > MOST_TARGETS {
            return wrong(
                "target",
                format!("there are at most {MOST_TARGETS} targets"),
            );
        } else if !self.targets.is_empty() && self.by != Objective::Score {
            return wrong(
                "target",
                "a target is a score, so it cannot be tuned by margin".into(),
            );
        }
        let targets = distinct(self.targets.iter().copied(), |target| target.to_bits());
        Ok(Tuning {
            stages: tuner::stages(ranges.len(), targets.len(), generations as usize, games),
            strategy,
            ranges,
            by: self.by,
            targets,
            games,
            opponents: 1,
        })
    }

    fn bot_ranges(&self) -> Result<Vec<ParamRange>> {
        if family(&self.strategy).is_some() {
            let message = "only a bot has named parameters; a built-in takes a range in its name, as in noisy:0..1:minimax";
            return Err(GridError::value("param", message));
        }
        let mut all = Params::of(&self.strategy).map_err(GridError::Ranges)?;
        let mut named = |text: &str| {
            let (name, range) = text.split_once('=').ok_or("write NAME=LOW..HIGH")?;
            let (ends, step) = range
                .split_once(':')
                .map_or((range, None), |(ends, step)| (ends, Some(step)));
            all.add(name.trim(), 0.0)?;
            Ok::<_, String>(ParamRange {
                name: Some(name.trim().to_owned()),
                ..range_of(ends, step)?
            })
        };
        let range = |text: &String| {
            named(text)
                .map_err(|cause| GridError::value("param", format!("{}: {cause}", quoted(text))))
        };
        self.params.iter().map(range).collect()
    }
}

fn family(name: &str) -> Option<&'static str> {
    let first = name.split(':').next().unwrap_or_default().trim();
    let mut families = cake_game::registry().iter().map(|family| family.name);
    families.find(|known| {
        known.eq_ignore_ascii_case(first) && (name.contains(':') || name.parse::<Spec>().is_ok())
    })
}

/// The name in its usual spelling, and its ranges. One takes whole numbers if its place does.
fn builtin_ranges(name: &str) -> Result<(String, Vec<ParamRange>), String> {
    let words = Vec::from_iter(name.split(':').map(str::trim));
    let places = Vec::from_iter((1..words.len()).filter(|&at| words[at].contains("..")));
    if places.is_empty() {
        return Err(format!(
            "{} has nothing to tune; put a range in a built-in's name, as in noisy:0..1:minimax, or give a bot a `param` such as depth=1..6:1",
            quoted(name)
        ));
    }
    let in_name = |cause: String| format!("strategy {}: {cause}", quoted(name));
    let ranges = places
        .iter()
        .map(|&at| range_of(words[at], None).map_err(in_name));
    let mut ranges: Vec<ParamRange> = ranges.collect::<Result<_, _>>()?;
    let spec_with = |values: &[f64]| {
        let mut words = Vec::from_iter(words.iter().map(|word| word.to_string()));
        (places.iter().zip(values)).for_each(|(&at, value)| words[at] = value.to_string());
        words
            .join(":")
            .parse::<Spec>()
            .map_err(|error| error.to_string())
    };
    let (lows, highs): (Vec<f64>, Vec<f64>) = ranges.iter().map(|one| (one.low, one.high)).unzip();
    let (lowest, _) = (spec_with(&lows)?.to_string(), spec_with(&highs)?);
    let mut words = Vec::from_iter(lowest.split(':').map(str::to_owned));
    for (number, range) in ranges.iter_mut().enumerate() {
        let mut values = lows.clone();
        values[number] += (range.high - range.low).min(1.0) / 2.0;
        if spec_with(&values).is_err() {
            range.step = 1.0;
        }
        words[places[number]] = format!("{}..{}", range.low, range.high);
    }
    Ok((words.join(":"), ranges))
}

fn range_of(ends: &str, step: Option<&str>) -> Result<ParamRange, String> {
    let (low, high) = (ends.split_once("..")).ok_or("write a range as LOW..HIGH")?;
    if high.starts_with('.') {
        return Err("write a range with two dots, and a digit before each decimal point".into());
    }
    let (low, high) = (
        params::number(low)?,
        params::number(high.trim_start_matches('='))?,
    );
    if low >= high {
        return Err(format!("a range must rise, and {low}..{high} does not"));
    }
    let power = libm::floor(libm::log10((high - low) / DEFAULT_STEPS) + 1e-9);
    let default = params::rounded(libm::pow(10.0, power), 12).max(LEAST_STEP);
    let step = step.map_or(Ok(default), params::number)?;
    let range = ParamRange {
        name: None,
        low,
        high,
        step,
    };
    if step < LEAST_STEP || range.steps() < 1.0 {
        return Err("the step must be at least 1e-12, and no longer than the range".into());
    }
    Ok(range)
}
