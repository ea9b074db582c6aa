//! Rules files: [`Rules`] as TOML.

use super::{Rules, RulesError};
use cake_plan::grid::GridError;
use cake_plan::grid::file::{keep_as_typed, syntax_error};
use cake_plan::input::read_text;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const LIMIT_MIB: u64 = 1;

/// What is wrong, and at which byte of the text.
struct Fault(usize, String);

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        let message = error.message().replacen("unknown field", "unknown key", 1);
        Fault(error.span().map_or(0, |span| span.start), message)
    }
}

impl Rules {
    /// Reads a file in any encoding.
    pub fn read(source: impl std::io::Read) -> Result<Self, RulesError> {
        let (text, _) = read_text(source, LIMIT_MIB).map_err(RulesError::Unreadable)?;
        Self::parse(&text)
    }

    /// Checks every limit.
    pub fn parse(text: &str) -> Result<Self, RulesError> {
        let text = &cake_runner::text::mend_toml(text);
        let line_at = |offset| 1 + text.bytes().take(offset).filter(|&c| c == b'\n').count();
        let table = DeTable::parse(text).map_err(|error| {
            let Fault(offset, cause) = error.into();
            let (line, message) = match syntax_error(text, line_at(offset), &cause) {
                GridError::File { line, message } => (line, message),
                _ => (line_at(offset), cause),
            };
            RulesError::File { line, message }
        })?;
        let rules = normalized(table.into_inner()).and_then(|table| {
            check_tables(&table)?;
            let table = toml::de::Deserializer::from(Spanned::new(0..0, table));
            Ok(Rules::deserialize(table)?)
        });
        let rules = rules.map_err(|Fault(offset, message)| RulesError::File {
            line: line_at(offset),
            message,
        })?;
        rules.check().map(|()| rules)
    }
}

/// serde would take a list's items for a table's keys.
fn check_tables(rules: &DeTable) -> Result<(), Fault> {
    for name in ["cakes", "tiers", "limits", "rubric", "live"] {
        if let Some(value) = rules.get(name).filter(|value| !value.get_ref().is_table()) {
            let message = format!("`{name}` is no key of its own; write a table such as [{name}]");
            return Err(Fault(value.span().start, message));
        }
    }
    Ok(())
}

/// Keys may be in any case, and have `-` for `_`.
fn normalized(table: DeTable<'_>) -> Result<DeTable<'_>, Fault> {
    let mut normal = DeTable::new();
    for (name, mut value) in table {
        let key = name.get_ref().to_lowercase().replace('-', "_");
        match value.get_mut() {
            DeValue::Table(inner) => *inner = normalized(std::mem::take(inner))?,
            DeValue::Datetime(time) => *value.get_mut() = DeValue::String(time.to_string().into()),
            _ => _ = keep_as_typed(&mut value),
        }
        let twice = Fault(
            name.span().start,
            format!("`{key}` is set twice; remove one"),
        );
        if let Some(_earlier) = normal.insert(Spanned::new(name.span(), key.into()), value) {
            return Err(twice);
        }
    }
    Ok(normal)
}
