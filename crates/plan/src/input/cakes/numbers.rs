//! Reads the numbers within a table's frame, row by row, whatever its layout is.

use super::cells::{Examined, Kind, bare, is_missing, is_number, items};
use super::found::{self, Limits, MOST_CAKES, PAST_CAKES};
use super::frame::Frame;
use super::header::Header;
use super::text::{self, TOP_ROWS};
use crate::input::number::Marks;
use crate::input::options::OPEN_END;
use crate::input::{InputError, Layout, Problem, ReadOptions, Result, Row, Table};
use cake_game::Shape;

/// This stands for an empty cell before a row's last number. No slice has this value.
pub const GAP: i64 = i64::MIN;
/// Rows can be huge, so the top of a table ends early if it has this many cells.
const TOP_CELLS: usize = 100_000;

/// The rows of numbers. Each has at least one.
#[derive(Default)]
pub struct Numbers {
    /// The numbers of all rows, one after the other.
    pub values: Vec<i64>,
    /// For each row, where it ends in `values`.
    pub ends: Vec<usize>,
    pub lines: Vec<usize>,
    /// There is one name for each row, or none at all. The same holds for shapes.
    pub names: Vec<String>,
    pub shapes: Vec<Option<Shape>>,
    /// The lines of the rows that begin with `#`, and are read as cakes with such names.
    pub hashed_lines: Vec<usize>,
}

pub fn read(table: &Table, options: ReadOptions, limits: Limits) -> Result<(Frame, Numbers)> {
    let separator = text::separator(table, options.layout == Some(Layout::Counted));
    let chosen = options.rows.map_or(0..OPEN_END, |rows| rows.range());
    let mut rows = table
        .rows(separator)?
        .take_while(|row| row.line <= chosen.end);
    let mut top = Vec::new();
    let mut chosen_rows = 0;
    let mut cells = 0;
    while (chosen_rows < 3 || (chosen_rows < TOP_ROWS && cells < TOP_CELLS))
        && let Some(row) = rows.next()
    {
        let is_chosen = row.line > chosen.start;
        if is_chosen || (top.len() < TOP_ROWS && cells < TOP_CELLS) {
            chosen_rows += usize::from(is_chosen);
            cells += row.untrimmed.len();
            top.push(Examined::new(row));
        }
    }
    if separator == ' ' {
        let last_line = top.last().map_or(0, |one| one.row.line);
        for (line, text) in (1..=last_line).zip(table.text.lines()) {
            if let Ok(index) = top.binary_search_by_key(&line, |one| one.row.line) {
                top[index].is_indented = text.starts_with(' ');
            }
        }
    }
    // A row such as `#1,3,1` is a comment if the other rows clearly have no names.
    let has_values = |row: &Row| row.cells().any(|cell| Kind::of(cell).is_value());
    let others = || top.iter().filter(|one| !is_hashed(&one.row));
    let cakes = || others().filter(|one| one.values > 0);
    let are_unnamed = cakes().next().is_some()
        && cakes().all(|one| one.kind(0).is_value())
        && !others().any(|one| one.row.cell(0).eq_ignore_ascii_case("name"));
    let is_comment = |row: &Row| is_hashed(row) && (are_unnamed || !has_values(row));
    top.retain(|one| !one.kinds.is_empty() && !is_comment(&one.row));
    let mut frame = Frame::find(&top, separator, options)?;
    frame.needs_full_rows = options.layout == Some(Layout::Columns)
        && separator == ' '
        && (table.text.contains("  ") || table.text.contains("\n "));
    let rows = top.into_iter().map(|one| one.row).chain(rows);
    let body = rows.filter(|row| row.line >= frame.first_line && !is_comment(row));
    let numbers = Numbers::read(body, &frame, options.layout, limits)?;
    Ok((frame, numbers))
}

fn is_hashed(row: &Row) -> bool {
    let first = &row.untrimmed[0];
    first.len() > 1
        && first.starts_with('#')
        && !row.begins_with_quote
        && Kind::of(first) == Kind::Text
}

impl Numbers {
    pub fn read(
        rows: impl Iterator<Item = Row>,
        frame: &Frame,
        layout: Option<Layout>,
        limits: Limits,
    ) -> Result<Numbers> {
        let has_a_cake_a_row = matches!(layout, None | Some(Layout::Rows));
        // The exact limit is checked on the cakes. This one ends the reading of far too much.
        let most_values = limits.in_file * if has_a_cake_a_row { 1 } else { 3 };
        let mut numbers = Numbers::default();
        for row in rows {
            let is_header = |header: &Header| {
                header.row.cells().eq(row.cells())
                    && !row.cells().all(|cell| Kind::of(cell).is_value())
            };
            if frame.header.as_ref().is_some_and(is_header) || row.cells().all(is_missing) {
                continue;
            }
            let line = row.line;
            let at = |(column, problem)| InputError::Cell {
                line,
                column,
                problem,
            };
            numbers.add_row(&row, frame).map_err(at)?;
            if numbers.values.len() > most_values {
                return Err(at((0, limits.past_file())));
            } else if has_a_cake_a_row && numbers.lines.len() > MOST_CAKES {
                return Err(at((0, PAST_CAKES)));
            }
        }
        Ok(numbers)
    }

    pub fn row(&self, index: usize) -> &[i64] {
        let start = index.checked_sub(1).map_or(0, |earlier| self.ends[earlier]);
        &self.values[start..self.ends[index]]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[i64]> + Clone {
        (0..self.ends.len()).map(|index| self.row(index))
    }

    /// Gives the row that holds this index of `values`, and the place within that row.
    pub fn place(&self, index: usize) -> (usize, usize) {
        let row = self.ends.partition_point(|&end| end <= index);
        (row, index + self.row(row).len() - self.ends[row])
    }

    /// An error has the column at fault.
    fn add_row(&mut self, row: &Row, frame: &Frame) -> Result<(), (usize, Problem)> {
        let start = self.values.len();
        if frame.needs_full_rows && row.untrimmed.len() < frame.width {
            return Err((0, Problem::HiddenEnd));
        }
        let has_commas = frame.separator == ',';
        if has_commas
            && let Some(column) = split_thousands(row).filter(|at| frame.slices.contains(at))
        {
            return Err((column, Problem::Thousands(row.cell(column).to_owned())));
        }
        let marks = if has_commas {
            Marks::English
        } else {
            Marks::Unknown
        };
        for (column, cell) in row.cells().enumerate() {
            let at = |problem| (column, problem);
            if !frame.slices.contains(&column) {
                if !frame.are_slices_chosen && !frame.is_headed(column) && is_number(cell) {
                    return Err(at(Problem::NameOrSlice(cell.to_owned())));
                }
            } else if frame.has_lists && !is_missing(cell) {
                for item in items(cell) {
                    self.values
                        .push(found::slice(item, Marks::Unknown).map_err(at)?);
                }
            } else {
                self.values.push(match found::slice(bare(cell), marks) {
                    Err(_) if is_missing(cell) => GAP,
                    value => value.map_err(at)?,
                });
            }
        }
        while self.values.len() > start && self.values.pop_if(|value| *value == GAP).is_some() {}
        let first = row.cell(frame.slices.start);
        match self.values.len() - start {
            0 => return Err((frame.slices.start, Problem::NoSlices)),
            // `"3,100"` alone may be one slice or a whole cake.
            1 if first.contains(',') => {
                return Err((frame.slices.start, Problem::UnclearMark(first.to_owned())));
            }
            _ => {}
        }
        self.ends.push(self.values.len());
        self.lines.push(row.line);
        if let Some(column) = frame.name {
            self.names.push(unguarded(row.cell(column)).to_owned());
            self.hashed_lines.extend(is_hashed(row).then_some(row.line));
        }
        if let Some(column) = frame.shape {
            let shape = Some(row.cell(column))
                .filter(|cell| !is_missing(cell))
                .map(str::parse);
            self.shapes.push(
                shape
                    .transpose()
                    .map_err(|error| (column, Problem::Shape(error)))?,
            );
        }
        Ok(())
    }
}

/// We write a `'` before a name that a spreadsheet would take for a formula.
fn unguarded(name: &str) -> &str {
    let guarded = name.strip_prefix('\'');
    guarded
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
        .unwrap_or(name)
}

/// Finds the column of what may be the end of a number in `1,000,2,050` or in `1,200, 3,400`.
fn split_thousands(row: &Row) -> Option<usize> {
    let is_group = |cell: &str| cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
    let cells = &row.untrimmed;
    let later = || {
        cells
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, cell)| !cell.is_empty())
    };
    let mut groups = later()
        .filter(|&(column, cell)| is_group(cell) && is_number(cells[column - 1].trim()))
        .peekable();
    groups.peek()?;
    let is_spaced = later().any(|(_, cell)| cell.starts_with(' '))
        && later().all(|(_, cell)| cell.starts_with(' ') || is_group(cell));
    let (column, _) = groups.find(|(_, cell)| is_spaced || cell.starts_with('0'))?;
    // Columns that are lined up, or padded with zeros, have one width throughout.
    let is_padded = is_spaced || (is_group(&cells[0]) && cells[0].starts_with('0'));
    (!is_padded || later().any(|(_, cell)| cell.len() != 3)).then_some(column)
}
