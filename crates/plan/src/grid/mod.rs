//! What to play: a [`Grid`] is built in Rust, or read from TOML or JSON, and resolved into a
//! [`Plan`].

mod error;
pub mod file;
mod resolve;
pub mod spelling;
#[cfg(test)]
mod tests;
mod tuning;
mod worst;

pub use error::GridError;
pub use file::GridFile;
pub use resolve::check_size;
pub use tuning::TuningOptions;
pub use worst::WorstOptions;

use crate::input::Layout;
use crate::plan::{CakeList, Plan, StopRule};
use crate::players::StoredBot;
use cake_game::{Engine, Shape, Values};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MOST_CELLS: usize = 100_000;
const MOST_GAMES: u64 = 1_000_000_000_000;

type Result<T, E = GridError> = std::result::Result<T, E>;

/// Pairs of strategies on kinds of cake. What is not set is as in the paper.
///
/// Its keys in serde are those of grid files, each with a method of the same name. A value may be
/// spelt as after a flag, so `"8..16"` is nine sizes and `"1e6"` a count.
///
/// ```
/// use cake_experiment::{grid::Grid, players::PlayerResolver};
///
/// let grid = Grid::paper().strategies(["greedy", "dp"]).slices(8..=10).games(1000);
/// let json = r#"{"strategies": ["greedy", "dp"], "slices": "8..10", "games": 1e3}"#;
/// assert_eq!(serde_json::from_str::<Grid>(json)?, grid);
/// assert_eq!(grid.resolve(&mut PlayerResolver::default())?.cell_count(), 12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[must_use]
pub struct Grid {
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    strategies: Vec<String>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    first: Vec<String>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    second: Vec<String>,
    #[serde(deserialize_with = "spelling::sizes")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    slices: Vec<usize>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    values: Vec<Values>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    shape: Vec<Shape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cakes: Option<Cakes>,
    #[serde(with = "spelling::name", skip_serializing_if = "Option::is_none")]
    layout: Option<Layout>,
    #[serde(deserialize_with = "spelling::games")]
    #[serde(skip_serializing_if = "Option::is_none")]
    games: Option<u64>,
    #[serde(deserialize_with = "spelling::seed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(deserialize_with = "spelling::regret")]
    #[serde(skip_serializing_if = "Option::is_none")]
    regret: Option<bool>,
    #[serde(deserialize_with = "spelling::precision")]
    #[serde(skip_serializing_if = "Option::is_none")]
    precision: Option<f64>,
    #[serde(with = "spelling::name", skip_serializing_if = "Option::is_none")]
    engine: Option<Engine>,
    #[serde(alias = "batch_games", deserialize_with = "spelling::batch_games")]
    #[serde(skip_serializing_if = "Option::is_none")]
    batch_games: Option<u64>,
    #[serde(alias = "cost_games", deserialize_with = "spelling::cost_games")]
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_games: Option<u64>,
    /// Entries and modules of an earlier run, which stand for their names.
    #[serde(skip)]
    stored: Vec<StoredBot>,
}

#[derive(Clone, Debug, PartialEq)]
enum Cakes {
    /// Still to be read by the caller.
    File(PathBuf),
    Given(Arc<CakeList>),
    /// Of an earlier run.
    Stored(Arc<CakeList>),
}

fn strings(names: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

/// The first of each kind, in order.
fn distinct<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    kind: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut seen = HashSet::new();
    let firsts = items.into_iter().filter(|item| seen.insert(kind(item)));
    firsts.collect()
}

impl Grid {
    /// The paper's experiment: every ordered pair of `greedy`, `dfs`, `dp` and `minimax` plays 500
    /// rings of 32 slices. These are the defaults, so this grid sets no key.
    pub fn paper() -> Self {
        Self::default()
    }

    /// The grid of an earlier run, with the cakes, entries and modules that it stored.
    pub fn like(plan: &Plan) -> Self {
        let seat = |seat| strings(plan.names_in_seat(seat));
        let [first, second] = match plan.duel() {
            Some(_) => [seat(0), seat(0)],
            None => [seat(0), seat(1)],
        };
        let settings = || plan.settings.iter();
        let cakes = plan.own_cakes().cloned().map(Cakes::Stored);
        let precision = match plan.stop {
            StopRule::Precision(points) => Some(points),
            _ => None,
        };
        let has_no_cap = cakes.is_some() || (precision.is_some() && plan.games == MOST_GAMES);
        Grid {
            strategies: Vec::new(),
            first,
            second,
            slices: distinct(settings().filter_map(|one| one.slices()), |&size| size),
            values: distinct(
                settings().filter_map(|one| one.values().copied()),
                ToString::to_string,
            ),
            shape: distinct(settings().map(|one| one.shape), |&shape| shape),
            cakes,
            layout: None,
            games: (!has_no_cap).then_some(plan.games),
            seed: Some(plan.seed),
            regret: Some(plan.regret),
            precision,
            engine: Some(plan.engine),
            batch_games: plan.batch_games,
            cost_games: plan.cost_games,
            stored: StoredBot::all(plan),
        }
    }

    /// Every ordered pair of these plays: built-in strategies, bots, `@bots`, or paths.
    pub fn strategies(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.strategies = strings(names);
        self
    }

    /// Those who move first, in place of [`Self::strategies`].
    pub fn first(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.first = strings(names);
        self
    }

    /// Those who move second, in place of [`Self::strategies`].
    pub fn second(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.second = strings(names);
        self
    }

    /// The sizes of cake.
    pub fn slices(mut self, sizes: impl IntoIterator<Item = usize>) -> Self {
        self.slices = sizes.into_iter().collect();
        self
    }

    /// The distributions of the slices' values.
    pub fn values(mut self, distributions: impl IntoIterator<Item = Values>) -> Self {
        self.values = distributions.into_iter().collect();
        self
    }

    pub fn shape(mut self, shapes: impl IntoIterator<Item = Shape>) -> Self {
        self.shape = shapes.into_iter().collect();
        self
    }

    /// Each pair plays each of these once. They take the place of a file that the grid names.
    pub fn cakes(mut self, cakes: impl Into<CakeList>) -> Self {
        self.cakes = Some(Cakes::Given(Arc::new(cakes.into())));
        self
    }

    /// Names a file of cakes, as the key `cakes` does. See [`Self::unread_cakes`].
    pub fn cakes_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.cakes = Some(Cakes::File(path.into()));
        self
    }

    /// How the file of cakes is laid out.
    pub fn layout(mut self, layout: Layout) -> Self {
        self.layout = Some(layout);
        self
    }

    /// Games in each cell; in a duel or with a precision, the most.
    pub fn games(mut self, games: u64) -> Self {
        self.games = Some(games);
        self
    }

    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Whether to measure what each seat loses against perfect play.
    pub fn regret(mut self, is_measured: bool) -> Self {
        self.regret = Some(is_measured);
        self
    }

    /// Plays each cell until its win rate's 95% interval is within this many percentage points.
    pub fn precision(mut self, points: f64) -> Self {
        self.precision = Some(points);
        self
    }

    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = Some(engine);
        self
    }

    /// Games in a batch, which is otherwise sized by its cost.
    pub fn batch_games(mut self, games: u64) -> Self {
        self.batch_games = Some(games);
        self
    }

    /// Games of each cell to time on the plain engine.
    pub fn cost_games(mut self, games: u64) -> Self {
        self.cost_games = Some(games);
        self
    }

    /// The file of cakes that the grid names, and its layout. A grid opens no such file: read it,
    /// if its author may, and pass its cakes to [`Self::cakes`].
    pub fn unread_cakes(&self) -> Option<(&Path, Option<Layout>)> {
        match &self.cakes {
            Some(Cakes::File(path)) => Some((path, self.layout)),
            _ => None,
        }
    }

    /// Whether it has cakes or bots that [`Self::like`] took from a stored run.
    pub fn needs_earlier_run(&self) -> bool {
        matches!(self.cakes, Some(Cakes::Stored(_))) || !self.stored.is_empty()
    }

    /// Those who move first, and those who move second, as far as the grid names them.
    pub fn seats(&self) -> [&[String]; 2] {
        [&self.first, &self.second].map(|seat| match seat.is_empty() {
            true => &self.strategies[..],
            false => seat,
        })
    }

    /// This grid, with the keys of `base` where it sets none. Fails if either contradicts itself.
    pub fn over(self, base: Grid) -> Result<Grid> {
        fn or<T>(ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
            if ours.is_empty() { theirs } else { ours }
        }
        let (top, mut base) = (self.seated()?, base.seated()?);
        if top.generates_cakes() && base.cakes.is_some() {
            (base.cakes, base.layout) = (None, None);
        }
        if top.cakes.is_some() {
            (base.slices, base.values) = (Vec::new(), Vec::new());
        }
        // A count of games that was chosen for other cakes, or for no precision, is no cap on these.
        if top.cakes.is_some() || (top.precision.is_some() && base.precision.is_none()) {
            (base.games, base.precision) = (None, None);
        }
        // A stored bot that is named again is read again.
        let is_inherited = |name: &String| {
            !top.first.contains(name)
                && !top.second.contains(name)
                && ((top.first.is_empty() && base.first.contains(name))
                    || (top.second.is_empty() && base.second.contains(name)))
        };
        base.stored
            .retain(|bot| is_inherited(&bot.player.name().into()));
        Ok(Grid {
            strategies: Vec::new(),
            first: or(top.first, base.first),
            second: or(top.second, base.second),
            slices: or(top.slices, base.slices),
            values: or(top.values, base.values),
            shape: or(top.shape, base.shape),
            cakes: top.cakes.or(base.cakes),
            layout: top.layout.or(base.layout),
            games: top.games.or(base.games),
            seed: top.seed.or(base.seed),
            regret: top.regret.or(base.regret),
            precision: top.precision.or(base.precision),
            engine: top.engine.or(base.engine),
            batch_games: top.batch_games.or(base.batch_games),
            cost_games: top.cost_games.or(base.cost_games),
            stored: [top.stored, base.stored].concat(),
        })
    }

    /// Gives `strategies` the seats that are free, and refuses keys that exclude each other.
    fn seated(mut self) -> Result<Self> {
        if !self.strategies.is_empty() && !self.first.is_empty() && !self.second.is_empty() {
            return Err(GridError::conflict(
                "strategies",
                "`first` and `second` fill both seats, so `strategies` would not play; leave one out",
            ));
        }
        if self.cakes.is_some() && self.generates_cakes() {
            return Err(GridError::conflict(
                "cakes",
                "your own cakes have their sizes and values; leave out `slices` and `values`",
            ));
        }
        for seat in [&mut self.first, &mut self.second] {
            if seat.is_empty() {
                seat.clone_from(&self.strategies);
            }
        }
        Ok(self)
    }

    fn generates_cakes(&self) -> bool {
        !self.slices.is_empty() || !self.values.is_empty()
    }
}
