//! What an assignment asks: its cakes, baselines, tiers, limits and rubric.

mod file;
mod live;
mod values;
mod writing;

pub(crate) use file::encoding_advice;
pub use live::LiveRules;
pub(crate) use live::NamedColumns;

use crate::deadline::Deadline;
use crate::moment::Moment;
use cake_game::wording::grouped;
use cake_game::{CakeKind, Goal, HeadStart, Shape, Spec, Turns, Values};
use cake_plan::grid::spelling::names;
use cake_plan::input::InputError;
use cake_proto::{BotLimits, Player, PlayerKind};
use cake_runner::bots::limits;
use cake_runner::toml_file::TomlError;
use serde::Deserialize;
use values::{amount, count, named, sizes};

const MOST_BASELINES: usize = 16;
const MOST_TIERS: usize = 16;
const MOST_CAKES: u64 = 10_000;
const MOST_SLICES: usize = 10_000;
/// Every entry's runs hold the games on all of them.
const MOST_SLICES_IN_A_SET: u64 = 1_000_000;
const LONGEST_TITLE: usize = 200;

/// The keys of a rules file. What is not set has its default.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The title heads the pages.
    pub title: String,
    #[serde(deserialize_with = "names::deserialize")]
    pub(crate) baselines: Vec<Spec>,
    pub(crate) cakes: Cakes,
    pub(crate) tiers: Tiers,
    limits: Limits,
    pub(crate) rubric: Rubric,
    pub(crate) late: LatePenalty,
    pub live: LiveRules,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Cakes {
    #[serde(deserialize_with = "named")]
    shape: Shape,
    #[serde(deserialize_with = "named")]
    goal: Goal,
    #[serde(deserialize_with = "named")]
    turns: Turns,
    #[serde(
        rename = "head-start",
        alias = "head_start",
        deserialize_with = "named"
    )]
    head_start: HeadStart,
    #[serde(deserialize_with = "sizes")]
    pub slices: Vec<usize>,
    #[serde(deserialize_with = "named")]
    pub values: Values,
    #[serde(deserialize_with = "count")]
    pub r#final: u64,
    #[serde(deserialize_with = "count")]
    pub practice: u64,
    #[serde(deserialize_with = "count")]
    pub standings: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tiers {
    #[serde(deserialize_with = "sizes")]
    slices: Vec<usize>,
    #[serde(deserialize_with = "count")]
    pub cakes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    #[serde(deserialize_with = "amount")]
    move_cpu_seconds: Option<f64>,
    #[serde(deserialize_with = "amount")]
    move_wall_seconds: Option<f64>,
    #[serde(deserialize_with = "amount")]
    startup_seconds: Option<f64>,
    #[serde(deserialize_with = "amount")]
    memory_mib: Option<f64>,
    #[serde(deserialize_with = "amount")]
    move_fuel: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rubric {
    #[serde(deserialize_with = "amount")]
    pub regret: f64,
    #[serde(deserialize_with = "amount")]
    pub baselines: f64,
    #[serde(deserialize_with = "amount")]
    pub tiers: f64,
    /// As much regret as this strategy has earns no points.
    #[serde(deserialize_with = "named")]
    pub reference: Spec,
}

/// The points that a late hand-in loses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LatePenalty {
    #[serde(deserialize_with = "amount")]
    pub points: f64,
    /// It loses these too, for each day that has begun since its deadline.
    #[serde(deserialize_with = "amount")]
    pub points_a_day: f64,
}

/// Each message is worded to follow the file's name, and a colon unless it has a [line](Self::line).
#[derive(Debug, thiserror::Error)]
pub enum RulesError {
    #[error("{0}{advice}", advice = encoding_advice(.0))]
    Unreadable(InputError),
    /// A line is not TOML, or has an unknown key or a wrong value.
    #[error(transparent)]
    Toml(#[from] TomlError),
    /// A value is past a limit, or does not go with another.
    #[error("`{key}`: {message}")]
    Value { key: &'static str, message: String },
}

impl RulesError {
    pub fn line(&self) -> Option<usize> {
        match self {
            RulesError::Toml(error) => Some(error.line),
            _ => None,
        }
    }
}

/// This is only for names that are written in this crate's source.
pub(crate) fn builtin(name: &str) -> Spec {
    name.parse().expect("a built-in strategy's name")
}

impl Default for Rules {
    fn default() -> Self {
        Rules {
            title: "The cake game".to_owned(),
            baselines: ["random", "greedy", "lookahead:4", "minimax"]
                .map(builtin)
                .into(),
            cakes: Cakes::default(),
            tiers: Tiers::default(),
            limits: Limits::default(),
            rubric: Rubric::default(),
            late: LatePenalty::default(),
            live: LiveRules::default(),
        }
    }
}

impl Default for Cakes {
    fn default() -> Self {
        Cakes {
            shape: Shape::Ring,
            goal: Goal::default(),
            turns: Turns::default(),
            head_start: HeadStart::default(),
            // Small enough for a search with no table, so that only the tiers ask for efficiency.
            slices: vec![11, 12],
            values: Values::Uniform { low: 1, high: 100 },
            r#final: 50,
            practice: 20,
            standings: 0,
        }
    }
}

impl Default for Tiers {
    fn default() -> Self {
        Tiers {
            slices: vec![24, 64, 200],
            cakes: 3,
        }
    }
}

impl Default for Rubric {
    fn default() -> Self {
        Rubric {
            regret: 50.0,
            baselines: 30.0,
            tiers: 20.0,
            reference: builtin("greedy"),
        }
    }
}

impl Cakes {
    /// The rules of the game. A league's cakes are never too large to solve under them.
    pub fn rules(&self) -> cake_game::Rules {
        cake_game::Rules {
            shape: self.shape,
            goal: self.goal,
            turns: self.turns,
            head_start: self.head_start,
        }
    }
}

impl Tiers {
    /// The sizes rise, and each comes once.
    pub fn sizes(&self) -> Vec<usize> {
        let sizes = self.slices.iter().copied().filter(|_| self.cakes > 0);
        Vec::from_iter(std::collections::BTreeSet::from_iter(sizes))
    }
}

fn at<E: ToString>(key: &'static str) -> impl Fn(E) -> RulesError {
    move |cause| RulesError::Value {
        key,
        message: cause.to_string(),
    }
}

fn require(holds: bool, key: &'static str, message: &str) -> Result<(), RulesError> {
    holds.then_some(()).ok_or_else(|| at(key)(message))
}

impl Rules {
    /// The mark of a flawless entry.
    pub fn full_marks(&self) -> f64 {
        self.rubric.regret + self.rubric.baselines + self.rubric.tiers
    }

    /// Words that tell this assignment from another: its title and its game.
    pub fn subject(&self) -> String {
        format!("{} ({})", self.title, self.cakes.rules())
    }

    pub(crate) fn deadline(&self) -> Option<Moment> {
        self.live.deadline.as_ref().map(Deadline::moment)
    }

    pub fn has_late_penalty(&self) -> bool {
        self.late != LatePenalty::default()
    }

    /// Gives a bot the limits of these rules, and one game at a time.
    pub fn limit(&self, bot: &mut Player) {
        let is_module = matches!(bot.kind, PlayerKind::Module { .. });
        if let Some(own) = bot.limits_mut() {
            *own = self.limits_over(*own);
            own.may_interleave = false;
            if is_module {
                own.memory_bytes = own.memory_bytes.min(limits::MAX_WASM_MEMORY_MIB << 20);
            }
        }
    }

    /// Lays the limits that the rules set over `defaults`.
    pub(crate) fn limits_over(&self, defaults: BotLimits) -> BotLimits {
        // A league's rules have been checked, and what a limit may be does not depend on the defaults.
        self.checked_limits(defaults).unwrap_or(defaults)
    }

    fn checked_limits(&self, mut defaults: BotLimits) -> Result<BotLimits, RulesError> {
        for (limit, value) in [
            (limits::MOVE_CPU, self.limits.move_cpu_seconds),
            (limits::MOVE_WALL, self.limits.move_wall_seconds),
            (limits::STARTUP, self.limits.startup_seconds),
            (limits::MEMORY, self.limits.memory_mib),
            (limits::MOVE_FUEL, self.limits.move_fuel),
        ] {
            let set = value.map(|value| limit.set(&mut defaults, value));
            set.transpose().map_err(at("limits"))?;
        }
        Ok(defaults)
    }

    pub(crate) fn check(&self) -> Result<(), RulesError> {
        let message = format!("a title has at most {LONGEST_TITLE} characters");
        require(
            self.title.chars().count() <= LONGEST_TITLE,
            "title",
            &message,
        )?;
        self.checked_limits(limits::PROCESS_DEFAULTS)?;
        let message = "give at least 1";
        require(
            self.live.uploads_an_hour > 0,
            "live.uploads_an_hour",
            message,
        )?;
        self.check_cakes()?;
        self.check_strategies()?;
        let message = "it gives no points; set `regret`, `baselines` or `tiers` above 0";
        require(self.full_marks() > 0.0, "rubric", message)?;
        let has_tiers = !self.tiers.sizes().is_empty();
        let message = "there are no tiers to earn these points; set it to 0";
        require(
            has_tiers || self.rubric.tiers == 0.0,
            "rubric.tiers",
            message,
        )
    }

    fn check_cakes(&self) -> Result<(), RulesError> {
        let cakes = &self.cakes;
        let tiers = self.tiers.sizes();
        let message = format!("there may be {MOST_TIERS} tiers at most");
        require(tiers.len() <= MOST_TIERS, "tiers.slices", &message)?;
        require(!cakes.slices.is_empty(), "cakes.slices", "give a size")?;
        let message = format!("a cake has at most {} slices", grouped(MOST_SLICES as u64));
        for (key, sizes) in [("cakes.slices", &cakes.slices), ("tiers.slices", &tiers)] {
            require(largest(sizes) <= MOST_SLICES, key, &message)?;
            CakeKind::new(cakes.rules(), largest(sizes), cakes.values)
                .map_err(at("cakes.values"))?;
        }
        for (key, count, least, sizes) in [
            ("cakes.final", cakes.r#final, 1, &cakes.slices),
            ("cakes.practice", cakes.practice, 1, &cakes.slices),
            ("cakes.standings", cakes.standings, 0, &cakes.slices),
            ("tiers.cakes", self.tiers.cakes, 0, &tiers),
        ] {
            let most = MOST_CAKES.min(MOST_SLICES_IN_A_SET / largest(sizes) as u64);
            let message = format!(
                "at these sizes, give from {least} to {} cakes, not {}",
                grouped(most),
                grouped(count)
            );
            require((least..=most).contains(&count), key, &message)?;
        }
        Ok(())
    }

    fn check_strategies(&self) -> Result<(), RulesError> {
        let is_fit = (1..=MOST_BASELINES).contains(&self.baselines.len());
        let message = format!("name from 1 to {MOST_BASELINES} strategies");
        require(is_fit, "baselines", &message)?;
        let rules = self.cakes.rules();
        let slices = largest(&self.cakes.slices);
        for (place, baseline) in self.baselines.iter().enumerate() {
            let message = format!("`{baseline}` is named twice");
            require(
                !self.baselines[..place].contains(baseline),
                "baselines",
                &message,
            )?;
            baseline.checked(rules, slices).map_err(at("baselines"))?;
        }
        let slices = slices.max(largest(&self.tiers.sizes()));
        (self.rubric.reference.checked(rules, slices)).map_err(at("rubric.reference"))?;
        Ok(())
    }
}

fn largest(sizes: &[usize]) -> usize {
    sizes.iter().copied().max().unwrap_or(1)
}
