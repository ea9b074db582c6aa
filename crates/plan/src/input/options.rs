//! What a user can say about how a file of cakes is to be read.

use super::Encoding;
use super::table::column_letters;
use super::value::{ValueError, variant};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use strum::{Display, VariantArray, VariantNames};

/// Each option settles one question about a file. What is not set is found from the file, if the
/// file has only one reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    pub layout: Option<Layout>,
    pub columns: Option<Columns>,
    pub rows: Option<Rows>,
    pub encoding: Option<Encoding>,
}

impl ReadOptions {
    /// The key and the value of each option that is set, as a user types them.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let all = [
            self.layout.map(|layout| ("layout", layout.to_string())),
            self.columns.map(|span| ("columns", span.to_string())),
            self.rows.map(|span| ("rows", span.to_string())),
            self.encoding.map(|name| ("encoding", name.to_string())),
        ];
        all.into_iter().flatten()
    }

    /// Takes each option that is not set here from `other`.
    pub(crate) fn or(self, other: ReadOptions) -> ReadOptions {
        ReadOptions {
            layout: self.layout.or(other.layout),
            columns: self.columns.or(other.columns),
            rows: self.rows.or(other.rows),
            encoding: self.encoding.or(other.encoding),
        }
    }
}

/// How a table holds its cakes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Layout {
    /// Each row is a cake.
    Rows,
    /// Each cake is a count and then that many values, over any lines. The number of cakes may open
    /// the file, and a 0 may close it.
    Counted,
    /// Each column is a cake.
    Columns,
    /// Each row is a slice: its cake's name or number, perhaps its position, and its value.
    Long,
}

impl FromStr for Layout {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        variant(text, "layout")
    }
}

/// The columns that hold slices, such as `B:F`, `2:6`, `B:` or `B`.
pub type Columns = Span<true>;
/// The lines that hold slices, such as `2:9`, `2:` or `2`.
pub type Rows = Span<false>;

/// Some [`Columns`] or [`Rows`] of a table. In serde it is the text that a user types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Span<const HAS_LETTERS: bool> {
    start: usize,
    end: usize,
}

/// A span with this end goes on as far as the table does.
pub(super) const OPEN_END: usize = usize::MAX;

impl<const HAS_LETTERS: bool> Span<HAS_LETTERS> {
    /// The range counts from 0.
    pub(super) fn new(Range { start, end }: Range<usize>) -> Self {
        Span { start, end }
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// Reads a number or a column's letters. The first is 1.
    fn number(text: &str) -> Option<usize> {
        if !HAS_LETTERS || !text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return text.parse::<u32>().ok().map(|number| number as usize);
        }
        // A longer word is more likely a heading than a column's letters.
        let digit = |letter: u8| usize::from(letter.to_ascii_uppercase() - b'A') + 1;
        (text.len() <= 3).then(|| text.bytes().fold(0, |sum, letter| 26 * sum + digit(letter)))
    }
}

impl<const HAS_LETTERS: bool> FromStr for Span<HAS_LETTERS> {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        let number = |part: &str, default| match part.trim() {
            "" => text.contains(':').then_some(default),
            part => Self::number(part),
        };
        match (number(first, 1), number(last, OPEN_END)) {
            (Some(first @ 1..), Some(last)) if first <= last => Ok(Span::new(first - 1..last)),
            _ => Err(ValueError::NotASpan {
                example: if HAS_LETTERS { "B:F" } else { "2:9" },
                text: text.to_owned(),
            }),
        }
    }
}

impl<const HAS_LETTERS: bool> TryFrom<String> for Span<HAS_LETTERS> {
    type Error = ValueError;

    fn try_from(text: String) -> Result<Self, ValueError> {
        text.parse()
    }
}

impl<const HAS_LETTERS: bool> From<Span<HAS_LETTERS>> for String {
    fn from(span: Span<HAS_LETTERS>) -> String {
        span.to_string()
    }
}

impl<const HAS_LETTERS: bool> fmt::Display for Span<HAS_LETTERS> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |index: usize| {
            let letters = Some(column_letters(index)).filter(|text| HAS_LETTERS && text.len() <= 3);
            letters.unwrap_or_else(|| (index + 1).to_string())
        };
        let last = (self.end != OPEN_END).then(|| name(self.end - 1));
        write!(
            formatter,
            "{}:{}",
            name(self.start),
            last.unwrap_or_default()
        )
    }
}
