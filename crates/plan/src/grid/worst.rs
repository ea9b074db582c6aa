//! Plans a search for a strategy's worst cakes.

use super::spelling::{self, one};
use super::{Grid, GridError, Result};
use crate::input::{choice, count};
use crate::plan::{CakeSource, Plan, PlanKind, Setting, Worst, builtin_spec, priced_under};
use crate::players::PlayerResolver;
use cake_game::search::{MAX_CHAIN_CAKES, MAX_SLICES, Measure, SEEDS, Search};
use cake_game::wording::grouped;
use cake_game::{CakeKind, Engine, Goal, Seat};
use cake_proto::Player;
use cake_runner::builtin::estimated_game_nanos;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) const SEAT_NAMES: &[&str] = &["first", "second"];

const MOST_BUDGET: u64 = 1_000_000_000_000;
/// By default, built-ins evaluate this many cakes, or as many as should take `DEFAULT_NANOS`.
const DEFAULT_BUDGET: f64 = 1e7;
const DEFAULT_NANOS: f64 = 10e9;
/// By default, a chain of built-ins should take no longer than this.
const CHAIN_NANOS: f64 = 1e9;
/// However slow the built-ins are, a default budget or chain has this many cakes.
const LEAST_CAKES: f64 = 256.0;
/// A bot's speed is not known, and the plan must be the same everywhere, so these are fixed.
const BOT_BUDGET: u64 = 50_000;
const BOT_CHAIN_CAKES: u64 = 6250;
/// There are this many chains to share out, unless each would have fewer than `SHORT_CHAIN_CAKES`.
const SHARED_CHAINS: u64 = 16;
const SHORT_CHAIN_CAKES: u64 = 4096;

/// What a request for the worst cakes has besides its grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorstOptions {
    /// The strategy or bot to find cakes for.
    #[serde(rename = "a", deserialize_with = "spelling::required_text")]
    pub strategy: String,
    #[serde(default = "default_opponent", deserialize_with = "opponent")]
    pub against: String,
    /// The seat that the strategy takes.
    #[serde(default = "default_seat", deserialize_with = "seat")]
    #[serde(serialize_with = "write_seat")]
    pub seat: Seat,
    #[serde(
        default,
        deserialize_with = "measure",
        serialize_with = "write_measure"
    )]
    pub by: Measure,
    /// The most cakes to evaluate. If there are no more than that, all are tried.
    #[serde(default, deserialize_with = "budget")]
    pub budget: Option<u64>,
    /// How many chains share the budget.
    #[serde(default, deserialize_with = "chains")]
    pub chains: Option<u64>,
}

impl WorstOptions {
    /// A search by the strategy's share of the cake, when it moves first against `minimax`.
    pub fn new(strategy: impl Into<String>) -> Self {
        WorstOptions {
            strategy: strategy.into(),
            against: default_opponent(),
            seat: default_seat(),
            by: Measure::default(),
            budget: None,
            chains: None,
        }
    }
}

fn default_opponent() -> String {
    "minimax".to_owned()
}

fn default_seat() -> Seat {
    Seat::First
}

fn opponent<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(spelling::name::deserialize(from)?.unwrap_or_else(default_opponent))
}

fn seat<'de, D: Deserializer<'de>>(from: D) -> Result<Seat, D::Error> {
    Ok(seat_if_given(from)?.unwrap_or_else(default_seat))
}

pub(super) fn seat_if_given<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Seat>, D::Error> {
    let index = one(from, |text| choice(text, "seat", SEAT_NAMES))?;
    Ok(index.map(|index| Seat::BOTH[index]))
}

fn write_seat<S: Serializer>(seat: &Seat, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(SEAT_NAMES[seat.index()])
}

fn measure<'de, D: Deserializer<'de>>(from: D) -> Result<Measure, D::Error> {
    Ok(spelling::name::deserialize(from)?.unwrap_or_default())
}

fn write_measure<S: Serializer>(measure: &Measure, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(measure)
}

fn budget<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| count(text, "budget", 1..=u64::MAX))
}

fn chains<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| count(text, "chains", 1..=u64::MAX))
}

impl Grid {
    /// Does what [`Self::resolve`] does, for a search of the grid's one kind of cake. It uses the
    /// grid's seed and engine, and not its strategies or its count of games.
    pub fn resolve_worst(
        &self,
        options: &WorstOptions,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        if self.cakes.is_some() {
            let message = "a search makes its own cakes; give `slices` and `values`";
            return Err(GridError::conflict("cakes", message));
        }
        let grid = self.for_search()?;
        let mut players = Vec::from(resolver.one_each([&options.strategy, &options.against])?);
        players.dedup();
        let mut pair = [0, players.len() - 1];
        pair.rotate_left(options.seat.index());
        let mut search = search_of(&grid.settings(1)?, options)?;
        let defaults = DefaultSizes::of(pair.map(|player| &players[player]), &search);
        let budget = options.budget.unwrap_or(defaults.budget);
        if !(1..=MOST_BUDGET).contains(&budget) {
            let message = format!("budget must be from 1 to {}", grouped(MOST_BUDGET));
            return Err(GridError::value("budget", message));
        }
        let all_cakes = search.space().filter(|&space| space <= budget);
        let cakes = all_cakes.unwrap_or(budget);
        let mut chains = options.chains.unwrap_or_else(|| defaults.chains_for(cakes));
        let fewest_chains = cakes.div_ceil(MAX_CHAIN_CAKES);
        if !(fewest_chains..=budget).contains(&chains) {
            let [cakes, fewest, most] = [cakes, fewest_chains, budget].map(grouped);
            let message = format!("{cakes} cakes take from {fewest} to {most} chains");
            return Err(GridError::value("chains", message));
        }
        search.enumerates = all_cakes.is_some();
        if search.enumerates {
            // Every cake must be in a chain, and no chain may be empty.
            search.chain_cakes = cakes.div_ceil(chains);
            chains = cakes.div_ceil(search.chain_cakes);
        } else {
            search.chain_cakes = cakes / chains;
        }
        let kind = PlanKind::Worst(Worst { search, budget });
        grid.games(chains).plan(kind, players, vec![pair], resolver)
    }
}

fn search_of(settings: &[Setting], options: &WorstOptions) -> Result<Search> {
    let [setting] = settings else {
        return Err(GridError::SearchOnSeveralKinds);
    };
    let CakeSource::Generated { slices, values } = setting.cakes else {
        return Err(GridError::SearchOnSeveralKinds);
    };
    let key_at_fault = if slices > MAX_SLICES {
        "slices"
    } else if options.by == Measure::Share && setting.rules.goal == Goal::Least {
        "by"
    } else {
        "values"
    };
    CakeKind::new(setting.rules, slices, values)
        .and_then(|kind| Search::new(kind, options.seat, options.by))
        .map_err(|error| GridError::value(key_at_fault, error))
}

/// The sizes of a search that names none. They do not depend on the engine, as no game may.
struct DefaultSizes {
    budget: u64,
    longest_chain: u64,
}

impl DefaultSizes {
    fn of(players: [&Player; 2], search: &Search) -> Self {
        let Search { rules, slices, .. } = *search;
        let spec = |player| Some(priced_under(&builtin_spec(player)?, rules));
        let [Some(first), Some(second)] = players.map(spec) else {
            return DefaultSizes {
                budget: BOT_BUDGET,
                longest_chain: BOT_CHAIN_CAKES,
            };
        };
        let is_random = !(first.is_deterministic() && second.is_deterministic());
        let seeds = if is_random { SEEDS as f64 } else { 1.0 };
        let cake_nanos = seeds * estimated_game_nanos(&first, &second, slices, Engine::Auto);
        let cakes_in = |nanos: f64, most: f64| (nanos / cake_nanos).clamp(LEAST_CAKES, most) as u64;
        DefaultSizes {
            budget: cakes_in(DEFAULT_NANOS, DEFAULT_BUDGET),
            longest_chain: cakes_in(CHAIN_NANOS, MAX_CHAIN_CAKES as f64),
        }
    }

    fn chains_for(&self, cakes: u64) -> u64 {
        let to_share_out = (cakes / SHORT_CHAIN_CAKES).min(SHARED_CHAINS);
        cakes.div_ceil(self.longest_chain).max(to_share_out)
    }
}
