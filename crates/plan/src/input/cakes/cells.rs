//! Tells what a cell holds, from its text alone.

use crate::input::number::{self, Marks, NotWhole};
use crate::input::table::Row;
use std::ops::Range;

/// What data frames and spreadsheets write for no value.
const MISSING: [&str; 7] = ["", "na", "nan", "n/a", "#n/a", "null", "none"];
/// This many items are enough to tell a list from text.
const FIRST_ITEMS: usize = 64;
/// Digits and symbols of this length may be a date.
const DATE_LENGTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Missing,
    /// It may still be a fraction, or too large.
    Number,
    /// A whole cake, such as `3 1 4` or `[3, 1, 4]`.
    List,
    /// It was probably meant as a number: `$3`, `3 kg`, `1O` or `#REF!`. It never passes for a name.
    Faulty,
    Text,
}

impl Kind {
    pub fn of(cell: &str) -> Kind {
        if is_number(cell) {
            Kind::Number
        } else if is_missing(cell) {
            Kind::Missing
        } else if items(cell).take(FIRST_ITEMS).all(is_number) && is_list_like(cell) {
            Kind::List
        } else if is_faulty(cell) {
            Kind::Faulty
        } else {
            Kind::Text
        }
    }

    pub fn is_value(self) -> bool {
        !matches!(self, Kind::Missing | Kind::Text)
    }
}

pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 4 && MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub fn is_number(cell: &str) -> bool {
    number::whole(cell, Marks::Unknown) != Err(NotWhole::Text)
}

/// Gives the slices of a cake that is in one cell.
pub fn items(cell: &str) -> impl Iterator<Item = &str> {
    let text = cell.trim_matches(['[', ']', '(', ')', ' ']);
    let separator = [';', '|', ',']
        .into_iter()
        .find(|&mark| text.contains(mark));
    let items = text.split(separator.unwrap_or(' ')).map(str::trim);
    items.filter(move |item| separator.is_some() || !item.is_empty())
}

fn is_list_like(cell: &str) -> bool {
    items(cell).nth(1).is_some() || (cell.starts_with('[') && cell.ends_with(']'))
}

fn is_faulty(cell: &str) -> bool {
    if cell.starts_with('#') {
        return cell.ends_with(['!', '?']);
    }
    // A spreadsheet's format for money shows 0 as a dash.
    if matches!(cell, "-" | "–" | "—") {
        return true;
    }
    let digits = cell.trim_matches(|c: char| !c.is_ascii_digit());
    match cell.chars().filter(|c| c.is_alphabetic()).count() {
        0 => is_number(digits) || (!digits.is_empty() && cell.len() < DATE_LENGTH),
        1 | 2 => {
            is_number(digits) && (cell.contains('$') || !cell.starts_with(char::is_alphabetic))
        }
        // This is `inf`.
        _ => cell.parse::<f64>().is_ok(),
    }
}

/// A row, with the kind of each cell up to its last filled one.
pub struct Examined {
    pub row: Row,
    pub kinds: Vec<Kind>,
    pub values: usize,
    pub texts: usize,
}

impl Examined {
    pub fn new(row: Row) -> Self {
        let mut kinds = Vec::from_iter(row.cells().map(Kind::of));
        while kinds.pop_if(|kind| *kind == Kind::Missing).is_some() {}
        Examined {
            values: kinds.iter().filter(|kind| kind.is_value()).count(),
            texts: kinds.iter().filter(|&&kind| kind == Kind::Text).count(),
            row,
            kinds,
        }
    }

    pub fn kind(&self, column: usize) -> Kind {
        self.kinds.get(column).copied().unwrap_or(Kind::Missing)
    }

    /// Text gives a number that counts nothing.
    pub fn number(&self, column: usize) -> i64 {
        self.row.cell(column).parse().unwrap_or(-1)
    }

    pub fn counts_up_from(&self, column: usize) -> bool {
        counts_up((column..self.kinds.len()).map(|column| self.number(column)))
    }

    /// Whether it has more values than words, as no title has.
    pub fn is_mostly_values(&self) -> bool {
        self.values > self.texts || self.kinds.contains(&Kind::List)
    }
}

/// Whether the numbers are 0, 1, 2 and so on, or 1, 2, 3 and so on.
pub fn counts_up(numbers: impl IntoIterator<Item = i64>) -> bool {
    let mut numbers = numbers.into_iter();
    let Some(first @ (0 | 1)) = numbers.next() else {
        return false;
    };
    numbers.zip(first + 1..).all(|(it, next)| it == next)
}

/// Finds the longest run of headings such as `a,b,c`, `V1,V2` or `slice 1,slice 2`.
pub fn longest_series(headings: &[String]) -> Range<usize> {
    let mut longest = 0..0;
    let mut start = 0;
    for run in headings.chunk_by(|earlier, later| follows(earlier, later)) {
        if run.len() > longest.len() {
            longest = start..start + run.len();
        }
        start += run.len();
    }
    longest
}

fn follows(earlier: &str, later: &str) -> bool {
    // This is the heading without its digits, or without a last letter that stands alone.
    let parts = |heading: &str| {
        let mut stem = heading.to_lowercase();
        stem.retain(|c| !c.is_ascii_digit());
        let is_alone = !stem.chars().rev().nth(1).is_some_and(char::is_alphabetic);
        let has_digits = heading.contains(|c: char| c.is_ascii_digit());
        let letter = (is_alone && !has_digits).then(|| stem.pop()).flatten();
        (stem, letter.map(u32::from))
    };
    let (stem, letter) = parts(earlier);
    !earlier.is_empty()
        && !later.is_empty()
        && parts(later) == (stem, letter.map(|letter| letter + 1))
}
