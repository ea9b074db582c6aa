//! What one source of settings says: the flags, a grid file, or the paper's grid.

use super::{MOST_CELLS, MOST_GAMES};
use crate::grid::{GridError, Result};
use crate::input::number;
use cake_game::limits::MAX_SLICES;
use cake_game::wording::grouped;
use cake_game::wording::quoted;
use cake_game::{Engine, Shape, Values};
use std::fmt::Display;
use std::path::PathBuf;
use std::rc::Rc;
use std::str::FromStr;

/// A flag, and the key of the same name in a grid file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Strategies,
    First,
    Second,
    Slices,
    Values,
    Shape,
    Cakes,
    Games,
    Seed,
    Regret,
    Precision,
    Engine,
    BatchGames,
    CostGames,
}

pub const KEYS: [(Key, &str); 14] = [
    (Key::Strategies, "strategies"),
    (Key::First, "first"),
    (Key::Second, "second"),
    (Key::Slices, "slices"),
    (Key::Values, "values"),
    (Key::Shape, "shape"),
    (Key::Cakes, "cakes"),
    (Key::Games, "games"),
    (Key::Seed, "seed"),
    (Key::Regret, "regret"),
    (Key::Precision, "precision"),
    (Key::Engine, "engine"),
    (Key::BatchGames, "batch-games"),
    (Key::CostGames, "cost-games"),
];

impl Key {
    pub fn name(self) -> &'static str {
        KEYS.iter()
            .find(|(key, _)| *key == self)
            .map_or("", |(_, name)| name)
    }

    pub fn takes_list(self) -> bool {
        matches!(
            self,
            Key::Strategies | Key::First | Key::Second | Key::Slices | Key::Values | Key::Shape
        )
    }
}

/// Where a value was given, for messages about it.
#[derive(Clone, Debug)]
pub enum Origin {
    Flag(Key),
    Line(Rc<str>, usize),
}

impl Origin {
    pub fn blame(&self, message: impl Display) -> GridError {
        match self {
            Origin::Flag(key) => GridError::new(format!("--{}: {message}", key.name())),
            Origin::Line(file, line) => GridError::new(format!("{file}, line {line}: {message}")),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Given<T> {
    pub value: T,
    pub origin: Origin,
}

/// An empty list, like `None`, leaves the choice to the layer below.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    strategies: Vec<Given<String>>,
    pub first: Vec<Given<String>>,
    pub second: Vec<Given<String>>,
    pub slices: Vec<usize>,
    pub values: Vec<Given<Values>>,
    pub shapes: Vec<Shape>,
    pub cakes: Option<Given<PathBuf>>,
    pub games: Option<Given<u64>>,
    pub seed: Option<u64>,
    pub regret: Option<bool>,
    pub precision: Option<Given<f64>>,
    pub engine: Option<Engine>,
    pub batch_games: Option<u64>,
    pub cost_games: Option<u64>,
}

impl Layer {
    /// Sets a value, or adds to a list.
    pub fn set(&mut self, key: Key, text: &str, origin: &Origin) -> Result<()> {
        if !key.takes_list() {
            return self
                .set_item(key, text.trim(), origin)
                .map_err(|message| origin.blame(message));
        }
        let mut items = text
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .peekable();
        if items.peek().is_none() {
            return Err(origin.blame(format!(
                "`{}` is empty; give it a value, or leave it out",
                key.name()
            )));
        }
        items
            .try_for_each(|item| self.set_item(key, item, origin))
            .map_err(|message| origin.blame(message))
    }

    fn set_item(&mut self, key: Key, text: &str, origin: &Origin) -> Result<(), String> {
        fn given<T>(value: T, origin: &Origin) -> Given<T> {
            Given {
                value,
                origin: origin.clone(),
            }
        }
        let count = |range| number::count(text, key.name(), range);
        match key {
            Key::Strategies => self.strategies.push(given(text.to_owned(), origin)),
            Key::First => self.first.push(given(text.to_owned(), origin)),
            Key::Second => self.second.push(given(text.to_owned(), origin)),
            Key::Slices => self.add_sizes(text)?,
            Key::Values => self.values.push(given(named(text)?, origin)),
            Key::Shape => self.shapes.push(named(text)?),
            Key::Cakes => self.cakes = Some(given(text.into(), origin)),
            Key::Games => self.games = Some(given(count(1..=MOST_GAMES)?, origin)),
            Key::Seed => self.seed = Some(count(0..=u64::MAX)?),
            Key::Regret => self.regret = Some(switch(text)?),
            Key::Precision => self.precision = Some(given(precision(text)?, origin)),
            Key::Engine => self.engine = Some(named(text)?),
            Key::BatchGames => self.batch_games = Some(count(1..=MOST_GAMES)?),
            Key::CostGames => self.cost_games = Some(count(0..=MOST_GAMES)?),
        }
        Ok(())
    }

    /// `32`, `8..16` with both ends, or `8..64:8`.
    fn add_sizes(&mut self, text: &str) -> Result<(), String> {
        let size = |text: &str, what| {
            number::count(text, what, 1..=MAX_SLICES as u64).map(|size| size as usize)
        };
        if text.len() > 1 && text.starts_with('0') {
            return Err(format!(
                "{} is no size; commas separate sizes, so write 1000 rather than 1,000",
                quoted(text)
            ));
        }
        let (low, rest) = text.split_once("..").unwrap_or((text, text));
        let (high, step) = rest
            .split_once(':')
            .filter(|_| rest != text)
            .unwrap_or((rest, "1"));
        let (low, high) = (
            size(low, "slices")?,
            size(high.trim_start_matches('='), "slices")?,
        );
        if low > high {
            return Err(format!(
                "the range {} is reversed; write {high}..{low}",
                quoted(text)
            ));
        }
        let sizes = (low..high + 1).step_by(size(step, "a step")?);
        if self.slices.len() + sizes.len() > MOST_CELLS {
            return Err(format!(
                "so many sizes are past the limit of {} cells in a grid",
                grouped(MOST_CELLS as u64)
            ));
        }
        self.slices.extend(sizes);
        Ok(())
    }

    /// Ends the layer: gives `strategies` their seats, and refuses what contradicts itself.
    pub fn checked(mut self) -> Result<Self> {
        if let Some(unused) = self
            .strategies
            .first()
            .filter(|_| !self.first.is_empty() && !self.second.is_empty())
        {
            return Err(unused.origin.blame("`first` and `second` fill both seats, so `strategies` would not play; leave one out"));
        }
        for seat in [&mut self.first, &mut self.second] {
            if seat.is_empty() {
                seat.clone_from(&self.strategies);
            }
        }
        match &self.cakes {
            Some(cakes) if self.generates_cakes() => Err(cakes.origin.blame(
                "your own cakes have their sizes and values; leave out `slices` and `values`",
            )),
            _ => Ok(self),
        }
    }

    fn generates_cakes(&self) -> bool {
        !self.slices.is_empty() || !self.values.is_empty()
    }

    pub fn over(self, mut below: Layer) -> Layer {
        fn or<T>(ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
            if ours.is_empty() { theirs } else { ours }
        }
        if self.generates_cakes() {
            below.cakes = None;
        }
        // A count of games that was chosen for other cakes, or for no precision, is no cap on these.
        if self.cakes.is_some() || (self.precision.is_some() && below.precision.is_none()) {
            (below.games, below.precision) = (None, None);
        }
        Layer {
            strategies: Vec::new(),
            first: or(self.first, below.first),
            second: or(self.second, below.second),
            slices: or(self.slices, below.slices),
            values: or(self.values, below.values),
            shapes: or(self.shapes, below.shapes),
            cakes: self.cakes.or(below.cakes),
            games: self.games.or(below.games),
            seed: self.seed.or(below.seed),
            regret: self.regret.or(below.regret),
            precision: self.precision.or(below.precision),
            engine: self.engine.or(below.engine),
            batch_games: self.batch_games.or(below.batch_games),
            cost_games: self.cost_games.or(below.cost_games),
        }
    }
}

fn named<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

fn switch(text: &str) -> Result<bool, String> {
    text.to_lowercase()
        .parse()
        .map_err(|_| format!("regret is true or false, not {}", quoted(text)))
}

fn precision(text: &str) -> Result<f64, String> {
    let points = text.trim_end_matches('%').trim().parse::<f64>().ok();
    points
        .filter(|points| (0.0001..=50.0).contains(points))
        .ok_or_else(|| {
            format!(
                "precision is in percentage points, from 0.0001 to 50, such as 0.1; not {}",
                quoted(text)
            )
        })
}
