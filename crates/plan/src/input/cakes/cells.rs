//! Tells what a cell holds, from its text alone.

use crate::input::number::{self, Marks, NotWhole};
use crate::input::table::Row;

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
    number::whole(bare(cell), Marks::Unknown) != Err(NotWhole::Text)
}

/// Removes the quotes that are not those of CSV. `="12"` is how a spreadsheet is told to keep text.
pub fn bare(cell: &str) -> &str {
    if cell.as_bytes().last().is_some_and(u8::is_ascii_digit) {
        return cell;
    }
    let quotes = [("=\"", '"'), ("'", '\''), ("“", '”')];
    let within = |(open, close)| cell.strip_prefix(open)?.strip_suffix(close);
    quotes.into_iter().find_map(within).unwrap_or(cell)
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
    /// Whether spaces part the cells, and the row begins with one.
    pub is_indented: bool,
}

impl Examined {
    pub fn new(row: Row) -> Self {
        let mut kinds = Vec::from_iter(row.cells().map(Kind::of));
        while kinds.pop_if(|kind| *kind == Kind::Missing).is_some() {}
        Examined {
            values: kinds.iter().filter(|kind| kind.is_value()).count(),
            texts: kinds.iter().filter(|&&kind| kind == Kind::Text).count(),
            is_indented: false,
            row,
            kinds,
        }
    }

    pub fn kind(&self, column: usize) -> Kind {
        self.kinds.get(column).copied().unwrap_or(Kind::Missing)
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
    numbers
        .zip(first + 1..)
        .all(|(number, next)| number == next)
}
