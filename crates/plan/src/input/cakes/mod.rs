//! Reads users' cakes from a table or from JSON. A file has one reading, or it is refused.
//!
//! A table goes through four steps. `text` finds its separator, `header` and `frame` find its slices,
//! `numbers` reads them, and `layouts` makes cakes of them. `doubts` looks for a second reading.

mod cells;
mod doubts;
mod found;
mod frame;
mod header;
mod json;
mod layouts;
mod numbers;
#[cfg(test)]
mod tests;
mod text;

pub use found::Limits;
pub use json::deserialize_cakes;

use super::{CakeList, Choice, InputError, Layout, ReadOptions, Result, Table};
use doubts::Question;
use frame::Frame;
use numbers::Numbers;
use std::io::Read;

const FILE_LIMIT_MIB: u64 = 256;
/// In a header or a JSON object, these words name the field that holds a whole cake.
const SLICE_KEYS: [&str; 4] = ["cake", "slices", "values", "data"];
const NAME_KEYS: [&str; 3] = ["name", "label", "id"];

fn is_slice_key(word: &str) -> bool {
    SLICE_KEYS.iter().any(|key| word.eq_ignore_ascii_case(key))
}

/// The cakes of a file, and what else it held.
#[derive(Debug, Default)]
pub struct Reading {
    pub list: CakeList,
    /// The first few parts that hold no slices, such as `line 1 (header)`.
    pub skipped: Vec<String>,
}

/// Reads a file of cakes. If it has a second reading that `options` do not rule out, the error
/// has both.
pub fn read_cakes(source: impl Read, options: ReadOptions, limits: Limits) -> Result<Reading> {
    let mut table = Table::read(source, options.encoding, FILE_LIMIT_MIB)?;
    if table.separator.is_none() && json::is_json(&table.text) {
        let for_tables = ReadOptions {
            layout: options.layout.filter(|&layout| layout != Layout::Rows),
            encoding: None,
            ..options
        };
        return match for_tables.given().next() {
            Some((key, value)) => Err(InputError::NotATable(key, value)),
            None => json::read(&table.text, limits),
        };
    }
    text::remove_comments(&mut table);
    let (frame, numbers) = numbers::read(&table, options, limits)?;
    match doubts::first(&frame, &numbers, options) {
        Some(question) => Err(refusal(question, &table, options, limits)),
        None => Ok(Reading {
            list: layouts::cakes(&frame, &numbers, options.layout, limits)?,
            skipped: frame.skipped(),
        }),
    }
}

/// Reads the table in both ways, to show what each gives.
fn refusal(question: Question, table: &Table, given: ReadOptions, limits: Limits) -> InputError {
    let read = |options: ReadOptions| {
        let (frame, numbers) = numbers::read(table, options, limits)?;
        layouts::cakes(&frame, &numbers, options.layout, limits)
    };
    let choices = question.choices.map(|choice| match choice {
        Choice::Options { options, .. } => {
            let outcome = match read(options.or(given)) {
                Ok(list) => format!("reads {}", list.description()),
                Err(error) => format!("needs a correction first: {error}"),
            };
            Choice::Options { options, outcome }
        }
        edit => edit,
    });
    InputError::Ambiguous {
        doubt: question.doubt,
        choices: Box::new(choices),
    }
}

/// Refuses a file of cakes whose size is known to be past the limit, so that it need not be read.
pub fn check_file_size(bytes: u64) -> Result<()> {
    let limit_mib = FILE_LIMIT_MIB;
    (bytes <= limit_mib << 20)
        .then_some(())
        .ok_or(InputError::TooLarge { limit_mib })
}

/// One cake as it is typed, such as `3,1,4`, with no name and no title.
pub fn parse_cake(text: &str) -> Result<Vec<i64>> {
    let limits = Limits::SINGLE_GAMES;
    let list = if json::is_json(text) {
        json::read(text, limits)?.list
    } else {
        let table = Table::of_text(text);
        let frame = Frame::bare(text::separator(&table, false));
        let numbers = Numbers::read(table.rows(frame.separator)?, &frame, None, limits)?;
        layouts::cakes(&frame, &numbers, None, limits)?
    };
    let [cake] = (list.cakes.try_into()).map_err(|_| InputError::SeveralCakes)?;
    Ok(cake)
}
