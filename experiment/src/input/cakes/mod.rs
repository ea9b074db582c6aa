//! Users' cakes: one a row, as CSV, plain text or JSON.

mod fields;
mod json;
mod layout;
mod survey;
mod table;
#[cfg(test)]
mod tests;

use super::number::{self, Marks, NotWhole};
use super::{quoted, text};
use crate::input::{InputError, Result};
use crate::plan::CakeList;
use cake_game::limits::{MAX_SLICES, MAX_VALUE};
use cake_game::wording::grouped;
use std::fmt;
use std::path::Path;

const FILE_LIMIT_MIB: u64 = 256;
const MOST_CAKES: usize = 1_000_000;
const LONGEST_NAME: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    slices_in_cake: usize,
    slices_in_file: usize,
}

impl Limits {
    /// A run's cakes must each fit a message, and all fit its plan.
    pub const RUN: Limits = Limits {
        slices_in_cake: 500_000,
        slices_in_file: 10_000_000,
    };
    /// For `play` and `solve`.
    pub const LOCAL: Limits = Limits {
        slices_in_cake: MAX_SLICES,
        slices_in_file: 50_000_000,
    };
}

/// Reads a file, or stdin for `-`, and warns of whatever might have been meant otherwise.
pub fn read(path: &Path, limits: Limits) -> Result<CakeList> {
    let file = text::name_of(path);
    let found = parse(&text::read(path, "cakes file", FILE_LIMIT_MIB)?, limits)
        .map_err(|problem| InputError::new(format!("{file}{problem}")))?;
    for doubt in &found.doubts {
        tracing::warn!("{file}{doubt}");
    }
    Ok(CakeList {
        file,
        cakes: found.cakes,
        names: found.names,
    })
}

/// The one cake of `--cake`, which has no name and no title.
pub fn typed(text: &str) -> Result<Vec<i64>> {
    let mut found = Found::new(Limits::LOCAL);
    let read = if json::is_json(text) {
        json::read(text, &mut found)
    } else {
        table::read_bare(text, &mut found)
    };
    read.map_err(|problem| match problem.place {
        Some((_, column)) => {
            InputError::new(format!("--cake, column {column}: {}", problem.message))
        }
        None => InputError::new(format!("--cake{problem}")),
    })?;
    let [cake] = <[_; 1]>::try_from(found.cakes).map_err(|_| {
        InputError::new("--cake takes one cake, such as 3,1,4; for several, use --cakes FILE")
    })?;
    Ok(cake)
}

impl CakeList {
    pub fn name(&self, game: u64) -> Option<&str> {
        self.names
            .get(game as usize)
            .map(String::as_str)
            .filter(|name| !name.is_empty())
    }
}

pub(crate) fn parse(text: &str, limits: Limits) -> Result<Found, Problem> {
    let mut found = Found::new(limits);
    if json::is_json(text) {
        json::read(text, &mut found)?;
    } else {
        table::read(text, &mut found)?;
    }
    if found.cakes.is_empty() {
        return Err(Problem::anywhere(
            "there is no cake in it; write one a row, such as 3,1,4",
        ));
    }
    if found.names.iter().all(String::is_empty) {
        found.names.clear();
    }
    Ok(found)
}

/// Shown after the name of the file.
#[derive(Debug)]
pub(crate) struct Problem {
    /// Line and column, from 1.
    pub place: Option<(usize, usize)>,
    message: String,
}

impl Problem {
    fn at(line: usize, column: usize, message: impl Into<String>) -> Self {
        Problem {
            place: Some((line, column)),
            message: message.into(),
        }
    }

    fn anywhere(message: impl Into<String>) -> Self {
        Problem {
            place: None,
            message: message.into(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.place {
            write!(formatter, ", line {line}, column {column}")?;
        }
        write!(formatter, ": {}", self.message)
    }
}

/// The cakes read so far. It refuses the first slice or cake that is past a limit.
#[derive(Debug)]
pub(crate) struct Found {
    limits: Limits,
    pub cakes: Vec<Vec<i64>>,
    pub names: Vec<String>,
    pub doubts: Vec<Problem>,
    /// The cake being read.
    open: Vec<i64>,
    slices: usize,
}

impl Found {
    fn new(limits: Limits) -> Self {
        Found {
            limits,
            cakes: Vec::new(),
            names: Vec::new(),
            doubts: Vec::new(),
            open: Vec::new(),
            slices: 0,
        }
    }

    fn add_slice(&mut self, text: &str, marks: Marks) -> Result<(), String> {
        let problem = match number::whole(text, marks) {
            Ok(value) if value.abs() <= MAX_VALUE.into() => return self.add_value(value as i64),
            Ok(_) | Err(NotWhole::Huge) => &format!(
                "is past the limit of ±{} for a slice; scale the values down",
                grouped(MAX_VALUE as u64)
            ),
            Err(NotWhole::Fraction) => {
                "is a fraction, and slices are whole numbers; round it, or scale all values up"
            }
            Err(NotWhole::Ambiguous) => {
                "can be read in two ways; write it with no decimals and no thousands separator"
            }
            Err(NotWhole::Text) => "is not a number; correct it, or remove it",
        };
        Err(format!("{} {problem}", quoted(text)))
    }

    fn add_value(&mut self, value: i64) -> Result<(), String> {
        let past = |limit: usize, what: &str| {
            Err(format!(
                "this is past the limit of {} slices {what}",
                grouped(limit as u64)
            ))
        };
        if self.open.len() == self.limits.slices_in_cake {
            return past(self.limits.slices_in_cake, "in one cake for this command");
        }
        if self.slices == self.limits.slices_in_file {
            return past(
                self.limits.slices_in_file,
                "in all for this command; split the file",
            );
        }
        self.slices += 1;
        self.open.push(value);
        Ok(())
    }

    fn end_cake(&mut self) -> Result<(), String> {
        if self.open.is_empty() {
            return Err("a cake needs at least one slice; add its values, or remove it".to_owned());
        }
        if self.cakes.len() == MOST_CAKES {
            return Err(format!(
                "this is past the limit of {} cakes in a file; split it",
                grouped(MOST_CAKES as u64)
            ));
        }
        self.open.shrink_to_fit();
        self.cakes.push(std::mem::take(&mut self.open));
        self.names.push(String::new());
        Ok(())
    }

    fn name_last_cake(&mut self, name: &str) -> Result<(), String> {
        if name.chars().nth(LONGEST_NAME).is_some() {
            return Err(format!(
                "the name {} is past the limit of {LONGEST_NAME} characters",
                quoted(name)
            ));
        }
        if let Some(last) = self.names.last_mut() {
            name.clone_into(last);
        }
        Ok(())
    }
}

/// How a file holds its cakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    Rows,
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("rows")
    }
}

impl std::str::FromStr for Layout {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = || InputError::new(format!("unknown layout {}", quoted(text)));
        (text == "rows").then_some(Layout::Rows).ok_or_else(unknown)
    }
}

impl Limits {
    pub(crate) fn check(self, list: &CakeList) -> Result<()> {
        let mut found = Found::new(self);
        for cake in &list.cakes {
            cake_game::check_cake(cake).map_err(InputError::new)?;
            let added = cake.iter().try_for_each(|&value| found.add_value(value));
            added
                .and_then(|()| found.end_cake())
                .map_err(InputError::new)?;
        }
        Ok(())
    }
}

pub(crate) fn deserialize_cakes<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<CakeList, D::Error> {
    <Vec<Vec<i64>> as serde::Deserialize>::deserialize(from).map(CakeList::from)
}
