//! Grid files: a [`Grid`] as TOML, with the line of each value.

use super::{Grid, GridError, Result, spelling};
use crate::input::read_text;
use cake_game::wording::{nearest, quoted};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const LIMIT_MIB: u64 = 1;
const KEYS: [&str; 15] = [
    "strategies",
    "first",
    "second",
    "slices",
    "values",
    "shape",
    "cakes",
    "layout",
    "games",
    "seed",
    "regret",
    "precision",
    "engine",
    "batch-games",
    "cost-games",
];
/// How many lines above a syntax error its statement is looked for.
const LONGEST_STATEMENT: usize = 50;

/// A grid file, which can tell the line of an error that resolving its grid gives.
#[derive(Clone, Debug, Default)]
pub struct GridFile {
    grid: Grid,
    /// Each key with its line, and then each of its items of text with theirs.
    lines: Vec<(&'static str, Option<String>, usize)>,
}

impl GridFile {
    /// Reads a file in any encoding. The name of its cakes is left as it is written.
    pub fn read(source: impl std::io::Read) -> Result<Self> {
        let (text, _) = read_text(source, LIMIT_MIB).map_err(GridError::Unreadable)?;
        Self::parse(&text)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let text = &cake_runner::text::mend_toml(text);
        let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_at = |offset: usize| ends.partition_point(|&end| end < offset) + 1;
        let error_line = |error: &toml::de::Error| line_at(error.span().unwrap_or(0..0).start);
        let table = DeTable::parse(text)
            .map_err(|error| syntax_error(text, error_line(&error), error.message()))?;
        let mut entries: Vec<_> = table.into_inner().into_iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        if entries.is_empty() {
            return Err(GridError::EmptyFile);
        }
        let (mut table, mut lines) = (DeTable::new(), Vec::new());
        for (name, mut value) in entries {
            let line = line_at(name.span().start);
            let at_line = |message| GridError::File { line, message };
            let key = key_named(name.get_ref(), value.get_ref()).map_err(at_line)?;
            lines.push((key, None, line));
            for item in keep_as_typed(&mut value) {
                let names = spelling::items(item.get_ref().as_str().unwrap_or_default());
                let line = line_at(item.span().start);
                lines.extend(names.map(|name| (key, Some(name.to_owned()), line)));
            }
            if let Some(_earlier) = table.insert(Spanned::new(name.span(), key.into()), value) {
                return Err(at_line(format!("`{key}` is set twice; remove one")));
            }
        }
        let table = toml::de::Deserializer::from(Spanned::new(0..0, table));
        let grid = Grid::deserialize(table).map_err(|error| GridError::File {
            line: error_line(&error),
            message: error.message().to_owned(),
        })?;
        Ok(GridFile { grid, lines })
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The line that holds the key or the name that is at fault.
    pub fn line_of(&self, error: &GridError) -> Option<usize> {
        match error {
            GridError::Player { key, error } => self.line((*key)?, Some(error.name()?)),
            _ => self.line(error.key()?, None),
        }
    }

    /// The line that holds a key, or this player's name in a seat's key.
    pub fn line(&self, key: &str, player: Option<&str>) -> Option<usize> {
        let line = |key: &str, item: Option<&str>| {
            let mut lines = self.lines.iter();
            let found = lines.find(|found| found.0 == key && found.1.as_deref() == item);
            found.map(|found| found.2)
        };
        match player {
            Some(_) => line(line(key, None).map_or("strategies", |_| key), player),
            None => line(key, None),
        }
    }
}

/// Keys may be in any case, and have `_` for `-`.
fn key_named(name: &str, value: &DeValue) -> Result<&'static str, String> {
    let plain = name.to_lowercase().replace('_', "-");
    if let Some(key) = KEYS.into_iter().find(|key| *key == plain) {
        return Ok(key);
    }
    let name = quoted(name);
    if value.is_table() {
        return Err(format!(
            "a grid has no sections; remove the heading {name}, and keep its keys"
        ));
    }
    let meant = match plain.as_str() {
        "size" | "sizes" => Some("slices"),
        "distribution" | "distributions" => Some("values"),
        "players" => Some("strategies"),
        _ => nearest(&plain, KEYS),
    };
    Err(match meant {
        Some(meant) => format!("unknown key {name}; did you mean `{meant}`?"),
        None => format!("unknown key {name}; the keys are {}", KEYS.join(", ")),
    })
}

/// The value's items, with floats turned back into their text: as an `f64`, a long seed would be
/// rounded, and `1.000` games would be 1. A list of one text becomes that text.
pub fn keep_as_typed<'a, 'i>(value: &'a mut Spanned<DeValue<'i>>) -> &'a [Spanned<DeValue<'i>>] {
    if let DeValue::Array(items) = value.get_ref()
        && let [only] = &items[..]
        && only.get_ref().is_str()
    {
        *value = only.clone();
    }
    let items = if value.get_ref().is_array() {
        match value.get_mut() {
            DeValue::Array(items) => items.as_mut(),
            _ => &mut [],
        }
    } else {
        std::slice::from_mut(value)
    };
    for item in items.iter_mut().map(Spanned::get_mut) {
        if let DeValue::Float(digits) = item {
            *item = DeValue::String(digits.as_str().to_owned().into());
        }
    }
    items
}

/// The parser stops where it notices a fault. If that line is sound, a bracket or a quote was left
/// open above it, and the line where that statement begins is blamed.
pub fn syntax_error(text: &str, noticed: usize, cause: &str) -> GridError {
    let lines: Vec<&str> = text.split('\n').collect();
    let is_toml = |lines: &[&str]| DeTable::parse(&lines.join("\n")).is_ok();
    let mut line = noticed.min(lines.len());
    if is_toml(&lines[line - 1..line]) {
        let mut starts = (1..=line).rev().take(LONGEST_STATEMENT);
        line = (starts.find(|start| is_toml(&lines[..start - 1]))).unwrap_or(line);
    }
    let message = format!(
        "{} is not TOML: {}",
        quoted(lines[line - 1].trim()),
        cause.trim().replace('\n', "; ")
    );
    GridError::File { line, message }
}
