//! Plans a search for a strategy's worst cakes.

use super::{Grid, GridError, Result};
use crate::plan::{Plan, Search, Setting, StopRule, Worst};
use crate::players::PlayerResolver;
use cake_game::search::{self as chains, MAX_CHAIN_CAKES, Measure, SEEDS};
use cake_game::wording::grouped;
use cake_game::{CakeKind, Engine, Seat, Spec};
use cake_runner::builtin::estimated_game_nanos;

const MOST_BUDGET: u64 = 1_000_000_000_000;
/// By default, built-ins evaluate this many cakes, or as many as should take this long.
const DEFAULT_BUDGET: (f64, f64) = (1e7, 10e9);
const CHAIN_NANOS: f64 = 1e9;
/// A bot's speed is not known, and the plan must be the same everywhere.
const BOT_BUDGET: u64 = 50_000;
const BOT_CHAIN_CAKES: u64 = 6250;
/// There are this many chains to share out, unless each would be shorter than this.
const SPREAD: (u64, u64) = (16, 4096);
const LEAST_CAKES: f64 = 256.0;

/// What [`Grid::resolve_worst`] needs besides the grid.
#[derive(Clone, Debug)]
pub struct WorstOptions {
    pub strategy: String,
    pub against: String,
    /// The strategy's.
    pub seat: Seat,
    pub by: Measure,
    /// The most cakes to evaluate. If there are no more than that, all are tried.
    pub budget: Option<u64>,
    /// How many chains share the budget.
    pub chains: Option<u64>,
}

impl WorstOptions {
    /// For its share of the cake, when it moves first against `minimax`.
    pub fn new(strategy: impl Into<String>) -> Self {
        WorstOptions {
            strategy: strategy.into(),
            against: "minimax".to_owned(),
            seat: Seat::First,
            by: Measure::default(),
            budget: None,
            chains: None,
        }
    }
}

impl Grid {
    /// As [`Self::resolve`], for a search of the grid's one kind of cake. It uses the grid's seed and
    /// engine, and not its strategies or its count of games.
    pub fn resolve_worst(
        &self,
        options: &WorstOptions,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        let grid = self.for_search()?;
        let mut players = Vec::from(resolver.one_each([&options.strategy, &options.against])?);
        players.dedup();
        let mut pair = [0, players.len() - 1];
        pair.rotate_left(options.seat.index());
        let mut plan = grid.plan(players, vec![pair], StopRule::AllGames, resolver)?;
        let mut search = search_of(only_setting(&plan)?, options)?;
        let (default_budget, longest) = lengths(&plan, search.slices);
        let budget = options.budget.unwrap_or(default_budget);
        if !(1..=MOST_BUDGET).contains(&budget) {
            let message = format!("budget must be from 1 to {}", grouped(MOST_BUDGET));
            return Err(GridError::value("budget", message));
        }
        let space = search.space().filter(|&space| space <= budget);
        let cakes = space.unwrap_or(budget);
        let spread = (cakes / SPREAD.1).min(SPREAD.0);
        let count = options
            .chains
            .unwrap_or(cakes.div_ceil(longest).max(spread));
        let least = cakes.div_ceil(MAX_CHAIN_CAKES);
        if !(least..=budget).contains(&count) {
            let [cakes, least, most] = [cakes, least, budget].map(grouped);
            let message = format!("{cakes} cakes take from {least} to {most} chains");
            return Err(GridError::value("chains", message));
        }
        search.enumerates = space.is_some();
        (search.chain_cakes, plan.games) = match space {
            Some(_) => (cakes.div_ceil(count), cakes.div_ceil(cakes.div_ceil(count))),
            None => (cakes / count, count),
        };
        let chains = search.to_string();
        plan.search = Some(Search::Worst(Worst { chains, budget }));
        Ok(plan)
    }

    /// With its defaults, and without what only costs a search time.
    pub(super) fn for_search(&self) -> Result<Grid> {
        if self.cakes.is_some() {
            let message = "a search makes its own cakes; give `slices` and `values`";
            return Err(GridError::conflict("cakes", message));
        }
        Ok(self.completed()?.regret(false).cost_games(0))
    }
}

pub(super) fn only_setting(plan: &Plan) -> Result<&Setting> {
    match &plan.settings[..] {
        [setting] => Ok(setting),
        _ => Err(GridError::SearchOnSeveralKinds),
    }
}

fn search_of(setting: &Setting, options: &WorstOptions) -> Result<chains::Search> {
    let (slices, values) =
        (setting.slices().zip(setting.values())).ok_or(GridError::SearchOnSeveralKinds)?;
    let key = if slices > chains::MAX_SLICES {
        "slices"
    } else {
        "values"
    };
    CakeKind::new(setting.shape, slices, *values)
        .and_then(|kind| chains::Search::new(kind, options.seat, options.by))
        .map_err(|error| GridError::value(key, error))
}

/// The default budget, and the longest chain. They do not depend on the engine, as no game may.
fn lengths(plan: &Plan, slices: usize) -> (u64, u64) {
    let spec = |player: usize| match &plan.players[player] {
        player if player.is_bot() => None,
        player => player.name().parse::<Spec>().ok(),
    };
    let [Some(first), Some(second)] = plan.pairs[0].map(spec) else {
        return (BOT_BUDGET, BOT_CHAIN_CAKES);
    };
    let is_random = !(first.is_deterministic() && second.is_deterministic());
    let seeds = if is_random { SEEDS as f64 } else { 1.0 };
    let nanos = seeds * estimated_game_nanos(&first, &second, slices, Engine::Auto);
    let within = |time: f64, most: f64| (time / nanos).clamp(LEAST_CAKES, most) as u64;
    (
        within(DEFAULT_BUDGET.1, DEFAULT_BUDGET.0),
        within(CHAIN_NANOS, MAX_CHAIN_CAKES as f64),
    )
}
