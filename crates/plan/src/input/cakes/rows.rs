//! Cuts text into rows of cells. Each line is first made plain CSV, for the `csv` crate to read.

use super::found::past;
use crate::input::number::{self, Marks, NotWhole};
use crate::input::{InputError, Result};
use std::{cmp::Reverse, collections::BTreeSet};

/// In order of precedence: a comma may also be a decimal mark, and a space may be part of a name.
pub const SEPARATORS: [char; 5] = [';', '|', '\t', ',', ' '];
/// How much of a table tells what kind it is.
pub const TOP_ROWS: usize = 200;
const FIRST_CELLS: usize = 64;
const FIRST_BYTES: usize = 4096;
/// Room beyond a limit for titles, labels and trailing separators.
const SPARE: usize = 1000;
/// What data frames and spreadsheets write for no value.
const MISSING: [&str; 7] = ["", "na", "nan", "n/a", "#n/a", "null", "none"];

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether it was meant as a number, if perhaps a wrong one.
pub fn is_number(cell: &str) -> bool {
    number::whole(cell, Marks::Unknown) != Err(NotWhole::Text)
}

pub fn is_text(cell: &str) -> bool {
    !is_missing(cell) && !is_number(cell) && list(cell).is_none()
}

pub fn is_list(cell: &str) -> bool {
    !is_number(cell) && list(cell).is_some()
}

/// The slices of a cake in one cell: `3,1,4`, `3 1 4` or `[3, 1, 4]`.
pub fn list(cell: &str) -> Option<impl Iterator<Item = &str>> {
    let text = cell.trim_matches(['[', ']', '(', ')', ' ']);
    let separator = SEPARATORS.into_iter().find(|&mark| text.contains(mark));
    let separator = separator.or(cell.starts_with('[').then_some(','))?;
    let items = text.split(separator).map(str::trim);
    let items = items.filter(move |item| separator != ' ' || !item.is_empty());
    let is_slice = |item| is_number(item) && !(is_group(item) && item.starts_with('0'));
    (items.clone().take(FIRST_CELLS).all(is_slice)).then_some(items)
}

/// Three digits, as after a mark of thousands.
pub fn is_group(text: &str) -> bool {
    text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_separator(c: char, separator: char) -> bool {
    c == separator || (separator == ' ' && c.is_whitespace())
}

fn is_filler(c: char) -> bool {
    c.is_whitespace() || c == '"' || SEPARATORS.contains(&c)
}

fn ends_in_digit(text: &str) -> bool {
    let text = text.trim_end_matches(|c| is_filler(c) || c == ']');
    text.ends_with(|c: char| c.is_ascii_digit())
}

pub fn is_comment(line: &str) -> bool {
    let text = line.trim_start_matches(is_filler);
    let Some(rest) = text.strip_prefix('#') else {
        return text.starts_with("//") || text.starts_with("```");
    };
    let word = rest.split(is_filler).next().unwrap_or_default();
    // `#,a,b` is a header, `"#1",3,1` a cake, and `#N/A` or `#REF!` a spreadsheet's error.
    let is_header = rest.trim_start_matches('"').starts_with([',', ';', '|'])
        && rest.contains(char::is_alphanumeric);
    let is_cake = line.starts_with('"') && !word.is_empty() && ends_in_digit(rest);
    let is_error = word == "N/A" || (word.ends_with(['!', '?']) && word == word.to_uppercase());
    !(is_header || is_cake || is_error)
}

/// The lines that hold something, with their numbers, and without a comment after their values.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_blank = |line: &str| line.chars().all(|c| is_filler(c) || "-:=".contains(c));
    let lines = (1..).zip(text.lines());
    let lines = lines.filter(move |(_, line)| !is_blank(line) && !is_comment(line));
    lines.map(|(number, line)| {
        // The `#` of a name such as `cake 1 #2` begins none.
        let begins_comment = |&(at, _): &(usize, &str)| {
            let (before, after) = line.split_at(at);
            let is_name = after[1..].starts_with(|c: char| c.is_ascii_digit());
            before.ends_with([' ', '\t']) && ends_in_digit(before) && is_comment(after) && !is_name
        };
        let first = |mark: char| line.match_indices(mark).find(begins_comment);
        let comment = first('#').into_iter().chain(first('/')).min();
        (number, comment.map_or(line, |(at, _)| &line[..at]))
    })
}

/// Gives `name: 3 1 4` and a list in brackets the quotes that make them cells.
fn push_as_csv(mut line: &str, separator: char, csv: &mut String) {
    let is_spaced = separator == ' ';
    if line.contains(':')
        && let Some((margin, rest)) = line.split_once(": ")
        && let name = margin.trim_start_matches([separator, ' '])
        && !name.contains('"')
        && (is_spaced || !name.contains(separator))
        // pandas heads a column that has no name `Unnamed: 0`.
        && name != "Unnamed"
        && let Some(first) = rest.split(is_filler).find(|cell| !cell.is_empty())
        && is_number(first.trim_matches(['[', ']']))
    {
        let margin = margin[..margin.len() - name.len()].replace(' ', "");
        *csv += &format!("{margin}\"{name}:\"{separator}");
        line = rest;
    }
    let body = line.trim_end_matches(SEPARATORS);
    let bracket = body.ends_with([']', ')']).then(|| body.rfind(['[', '(']));
    let bracketed = bracket.flatten().map(|at| body.split_at(at));
    let bracketed = bracketed.filter(|(_, cake)| list(cake).is_some());
    let quoted = bracketed.map(|(before, cake)| format!("{before}\"{cake}\""));
    let line = quoted.as_deref().unwrap_or(line);
    if is_spaced {
        return csv.extend(line.split_whitespace().flat_map(|cell| [" ", cell]).skip(1));
    }
    // CSV wants no space before an opening quote. Every other piece is outside quotes.
    for (index, piece) in line.split('"').enumerate() {
        let trimmed = piece.trim_end_matches(' ');
        let opens = index % 2 == 0 && (trimmed.is_empty() || trimmed.ends_with(separator));
        *csv += if index > 0 { "\"" } else { "" };
        *csv += if opens { trimmed } else { piece };
    }
}

pub struct Row<'a> {
    pub line: usize,
    pub text: &'a str,
    record: csv::StringRecord,
    /// Cells, without the missing values at its end.
    pub width: usize,
}

/// The rows, if there are not far more of them, or of cells in one, than the limits allow.
pub fn rows(
    text: &str,
    separator: char,
    most: [usize; 2],
) -> Result<impl Iterator<Item = Row<'_>>> {
    let (mut csv, mut starts, [most_rows, most_cells]) = (String::new(), Vec::new(), most);
    for (number, line) in lines(text) {
        let is_cell = |cell: &&str| separator != ' ' || !cell.is_empty();
        let mut cells = line.split(|c| is_separator(c, separator)).filter(is_cell);
        if starts.len() > most_rows + SPARE {
            return Err(InputError::at(number, 1, past(most_rows, "rows in a file")));
        } else if line.len() > most_cells && cells.nth(most_cells + SPARE).is_some() {
            let message = past(most_cells, "values in a row");
            return Err(InputError::at(number, most_cells + 1, message));
        }
        push_as_csv(line, separator, &mut csv);
        csv.push('\n');
        starts.push((number, line));
    }
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true);
    let reader = reader.delimiter(separator as u8);
    let records = reader.from_reader(std::io::Cursor::new(csv)).into_records();
    // Rows of any length, from a string in memory, give no error.
    Ok(records.flatten().filter_map(move |record| {
        let (line, text) = *starts.get(record.position()?.line() as usize - 1)?;
        let mut cells = (0..record.len()).map(|column| bare(&record[column]));
        let width = cells.rposition(|cell| !is_missing(cell))? + 1;
        Some(Row {
            line,
            text,
            record,
            width,
        })
    }))
}

/// Without spaces, and the quotes that are not CSV's. `="12"` is a spreadsheet's `"12"`.
fn bare(cell: &str) -> &str {
    let cell = cell.trim();
    let within = |(open, close)| cell.strip_prefix(open)?.strip_suffix(close);
    if cell.ends_with(|c: char| c.is_ascii_digit()) {
        return cell;
    }
    let quotes = [("=\"", '"'), ("'", '\''), ("“", '”')];
    quotes.into_iter().find_map(within).unwrap_or(cell)
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", bare)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.width).map(|column| self.cell(column))
    }

    /// Of its first cells, how many pass `test`.
    pub fn count(&self, test: impl Fn(&str) -> bool) -> usize {
        let cells = self.cells().take(FIRST_CELLS);
        cells.filter(|cell| test(cell)).count()
    }

    /// Cells with numbers.
    pub fn values(&self) -> usize {
        self.count(|cell| !is_missing(cell) && !is_text(cell))
    }

    pub fn error(&self, column: usize, message: impl Into<String>) -> InputError {
        InputError::at(self.line, column + 1, message)
    }

    /// Whether the separator has cut it into cells that end in slices.
    fn is_well_cut(&self) -> bool {
        let is_miscut = |cell: &str| cell.ends_with(SEPARATORS) || is_list(cell);
        let mut earlier = self.cells().take(self.width - 1);
        self.record.len() > 1 && !is_text(self.cell(self.width - 1)) && !earlier.any(is_miscut)
    }
}

/// Each of the top rows votes for the first separator that cuts it well. A row with one number may
/// be a title, so it has half the weight.
pub fn separator(text: &str) -> char {
    // A long line is cut after a digit, so that it still ends in a slice.
    let top = lines(text)
        .take(TOP_ROWS)
        .map(|(_, line)| match line.len() {
            ..FIRST_BYTES => line,
            _ => line[..line.floor_char_boundary(FIRST_BYTES)]
                .trim_end_matches(|c: char| !c.is_ascii_digit()),
        });
    let sample = top.collect::<Vec<_>>().join("\n");
    let mut voted = BTreeSet::new();
    let votes = |&separator: &char| {
        let rows = rows(&sample, separator, [FIRST_BYTES; 2]).into_iter();
        let rows = Vec::from_iter(rows.flatten());
        let voters = (rows.iter()).filter(|row| row.is_well_cut() && voted.insert(row.line));
        let votes: usize = voters.map(|row| row.values().min(2)).sum();
        // Where no row is sound, one that finds numbers lets the error name the right cell.
        Reverse((votes, votes == 0 && rows.iter().any(|row| row.values() > 0)))
    };
    let is_used = |&separator: &char| sample.contains(|c| is_separator(c, separator) && c != '\n');
    let used = SEPARATORS.into_iter().filter(is_used);
    used.min_by_key(votes).unwrap_or(',')
}
