//! What to play: a [`Grid`] is built in Rust, or read from TOML or JSON, and resolved into a
//! [`Plan`](crate::plan::Plan).

mod cakes;
mod drawing;
mod duel;
mod error;
mod file;
mod keys;
mod layers;
mod ranges;
mod resolve;
pub mod spelling;
#[cfg(test)]
mod tests;
mod tuning;
mod values;
mod worst;

pub use duel::DuelOptions;
pub use error::GridError;
pub use file::GridFile;
pub(crate) use keys::GridKey;
pub use ranges::{RangeError, TuningNameError};
pub use resolve::check_player;
pub use tuning::TuningOptions;
pub(crate) use values::parse_switch;
pub use worst::WorstOptions;

use crate::input::{CakeList, Columns, Encoding, Layout, ReadOptions, Rows};
use crate::players::StoredBot;
use cake_game::{Engine, Goal, HeadStart, Shape, Turns, Values};
use cakes::Cakes;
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
/// use cake_plan::{grid::Grid, players::PlayerResolver};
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
    #[serde(deserialize_with = "values::sizes")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    slices: Vec<usize>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    values: Vec<Values>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    shape: Vec<Shape>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    goal: Vec<Goal>,
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    turns: Vec<Turns>,
    #[serde(alias = "head_start")]
    #[serde(with = "spelling::names", skip_serializing_if = "Vec::is_empty")]
    head_start: Vec<HeadStart>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cakes: Option<Cakes>,
    #[serde(with = "spelling::name", skip_serializing_if = "Option::is_none")]
    layout: Option<Layout>,
    #[serde(with = "spelling::name", skip_serializing_if = "Option::is_none")]
    columns: Option<Columns>,
    #[serde(with = "spelling::name", skip_serializing_if = "Option::is_none")]
    rows: Option<Rows>,
    #[serde(with = "spelling::name", skip_serializing_if = "Option::is_none")]
    encoding: Option<Encoding>,
    #[serde(deserialize_with = "values::games")]
    #[serde(skip_serializing_if = "Option::is_none")]
    games: Option<u64>,
    #[serde(deserialize_with = "values::seed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(deserialize_with = "values::regret")]
    #[serde(skip_serializing_if = "Option::is_none")]
    regret: Option<bool>,
    #[serde(deserialize_with = "values::precision")]
    #[serde(skip_serializing_if = "Option::is_none")]
    precision: Option<f64>,
    #[serde(with = "spelling::name", skip_serializing_if = "Option::is_none")]
    engine: Option<Engine>,
    #[serde(alias = "batch_games", deserialize_with = "values::batch_games")]
    #[serde(skip_serializing_if = "Option::is_none")]
    batch_games: Option<u64>,
    #[serde(alias = "cost_games", deserialize_with = "values::cost_games")]
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_games: Option<u64>,
    /// The bundles and modules of an earlier run, which stand for their names.
    #[serde(skip)]
    stored: Vec<StoredBot>,
}

fn strings(names: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

/// Keeps the first item of each kind, in order.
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

    /// Whether the larger or the smaller sum wins.
    pub fn goal(mut self, goals: impl IntoIterator<Item = Goal>) -> Self {
        self.goal = goals.into_iter().collect();
        self
    }

    /// The orders in which the players take slices.
    pub fn turns(mut self, orders: impl IntoIterator<Item = Turns>) -> Self {
        self.turns = orders.into_iter().collect();
        self
    }

    /// Points in the second player's favour.
    pub fn head_start(mut self, head_starts: impl IntoIterator<Item = HeadStart>) -> Self {
        self.head_start = head_starts.into_iter().collect();
        self
    }

    /// Each pair plays each of these once. They take the place of a file that the grid names.
    pub fn cakes(mut self, cakes: impl Into<CakeList>) -> Self {
        let mut list = cakes.into();
        if let Some(Cakes::File(path)) = &self.cakes
            && list.file.is_empty()
        {
            list.file = path.display().to_string();
        }
        self.cakes = Some(Cakes::Given(Arc::new(list)));
        self
    }

    /// Does what [`Self::cakes`] does, for cakes that came through a pipe. The plan then records
    /// that only the store has them.
    pub fn piped_cakes(mut self, cakes: CakeList) -> Self {
        self.cakes = Some(Cakes::Piped(Arc::new(cakes)));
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

    /// The columns of the file of cakes that hold slices.
    pub fn columns(mut self, columns: Columns) -> Self {
        self.columns = Some(columns);
        self
    }

    /// The lines of the file of cakes that hold slices.
    pub fn rows(mut self, rows: Rows) -> Self {
        self.rows = Some(rows);
        self
    }

    /// The encoding of the file of cakes.
    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = Some(encoding);
        self
    }

    /// The games in each cell. In a duel or with a precision, this is the cap.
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

    /// The games in a batch, which is otherwise sized by its cost.
    pub fn batch_games(mut self, games: u64) -> Self {
        self.batch_games = Some(games);
        self
    }

    /// The games of each cell to time on the plain engine.
    pub fn cost_games(mut self, games: u64) -> Self {
        self.cost_games = Some(games);
        self
    }

    /// The file of cakes that the grid names, and how to read it. A grid opens no such file: read it,
    /// if its author may, and pass its cakes to [`Self::cakes`].
    pub fn unread_cakes(&self) -> Option<(&Path, ReadOptions)> {
        match &self.cakes {
            Some(Cakes::File(path)) => Some((path, self.read_options())),
            _ => None,
        }
    }

    /// Takes the cakes out of the grid, for a caller that sends them apart from it. The name of a
    /// file that has not been read is forgotten.
    pub fn take_cakes(&mut self) -> Option<Arc<CakeList>> {
        self.cakes.take()?.list().cloned()
    }

    /// What the grid says about how its file of cakes is read.
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            layout: self.layout,
            columns: self.columns,
            rows: self.rows,
            encoding: self.encoding,
        }
    }

    /// Those who move first, and those who move second, as far as the grid names them.
    pub fn seats(&self) -> [&[String]; 2] {
        [&self.first, &self.second].map(|seat| {
            let names = if seat.is_empty() {
                &self.strategies
            } else {
                seat
            };
            names.as_slice()
        })
    }
}
