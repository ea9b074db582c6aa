//! Reads the TOML files that people write: bots files, grid files and a league's rules.
//!
//! [`parse`] forgives what has only one reading. A key may be in any case, and have `-` for `_` or
//! the reverse. It refuses an unknown key, and every error tells its line and its key.

mod error;
mod lines;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use error::{Problem, TomlError};
pub use lines::Lines;

use lines::LineRecorder;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use toml::de::{DeTable, DeValue};
use value::ValueReader;

/// What a file holds, and where. The lines serve to blame a value that a later check refuses.
#[derive(Clone, Debug)]
pub struct TomlFile<T> {
    pub value: T,
    pub lines: Lines,
}

/// `T` must not use `serde(flatten)`, which hides its keys.
///
/// A type that accepts any value gets a float or a date as the text that was typed: as an `f64`, a
/// long seed would be rounded, and `1.000` games would be 1. It gets a list of one text as that text.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<TomlFile<T>, TomlError> {
    let text = with_plain_spaces(text);
    let recorder = LineRecorder::new(&text);
    let table = DeTable::parse(&text).map_err(|error| {
        let noticed = recorder.line_at(error.span().map_or(0, |span| span.start));
        syntax::blame(&text, noticed, error.message())
    })?;
    let document = DeValue::Table(table.into_inner());
    let value = T::deserialize(ValueReader::of_document(&document, &recorder))?;
    let lines = recorder.finish();
    Ok(TomlFile { value, lines })
}

/// Text copied from a web page has no-break spaces, which TOML takes for letters. Those in a file
/// that parses are left, as they may be part of a path.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.contains('\u{a0}') && DeTable::parse(text).is_err() {
        text.replace('\u{a0}', " ").into()
    } else {
        text.into()
    }
}
