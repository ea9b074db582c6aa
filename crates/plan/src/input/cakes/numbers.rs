//! Reads the numbers within a table's frame, row by row, whatever its layout is.

use super::cells::{Examined, Kind, is_missing, is_number, items};
use super::found::{self, Limits};
use super::frame::Frame;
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
    pub frame: Frame,
    /// The numbers of all rows, one after the other.
    pub values: Vec<i64>,
    /// Where each row begins in `values`, and then where the last one ends.
    pub starts: Vec<usize>,
    /// The length of the longest row.
    pub width: usize,
    pub lines: Vec<usize>,
    /// There is one name for each row, or none at all. The same holds for shapes.
    pub names: Vec<String>,
    pub shapes: Vec<Option<Shape>>,
    /// The lines of the rows that begin with `#`, and are read as cakes with such names.
    pub hashed_lines: Vec<usize>,
}

pub fn read(table: &Table, options: ReadOptions, limits: Limits) -> Result<Numbers> {
    let separator = text::separator(table, options.layout);
    let chosen = options.rows.map_or(0..OPEN_END, |rows| rows.range());
    let mut rows = (table.rows(separator)?).take_while(|row| row.line <= chosen.end);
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
    // A row such as `#1,3,1` is a comment if the other rows clearly have no names.
    let others = || top.iter().filter(|one| !is_hashed(&one.row));
    let cakes = || others().filter(|one| one.values > 0);
    let are_unnamed = cakes().next().is_some()
        && cakes().all(|one| one.kind(0).is_value())
        && !others().any(|one| one.row.cell(0).eq_ignore_ascii_case("name"));
    let is_comment = |row: &Row| {
        let has_values = || row.cells().any(|cell| Kind::of(cell).is_value());
        is_hashed(row) && ((are_unnamed && !row.begins_with_quote) || !has_values())
    };
    top.retain(|one| !one.kinds.is_empty() && !is_comment(&one.row));
    let frame = Frame::find(&mut top, &table.text, separator, options)?;
    let first_line = frame.first_line;
    let rows = top.into_iter().map(|one| one.row).chain(rows);
    let body = rows.filter(|row| row.line >= first_line && !is_comment(row));
    Numbers::read(body, frame, limits)
}

fn is_hashed(row: &Row) -> bool {
    let first = &row.untrimmed[0];
    first.len() > 1 && first.starts_with('#') && Kind::of(first) == Kind::Text
}

impl Numbers {
    pub fn read(rows: impl Iterator<Item = Row>, frame: Frame, limits: Limits) -> Result<Numbers> {
        let has_a_cake_a_row = matches!(frame.options.layout, None | Some(Layout::Rows));
        let mut numbers = Numbers {
            frame,
            ..Numbers::default()
        };
        numbers.starts.push(0);
        for row in rows.filter(|row| !row.cells().all(is_missing)) {
            let line = row.line;
            let at = |(column, problem)| InputError::Cell {
                line,
                column,
                problem,
            };
            numbers.add_row(&row).map_err(at)?;
            // This ends the reading of far too much. In other layouts, a slice may take three numbers.
            let within = match numbers.values.len() {
                values if has_a_cake_a_row => limits.check_file(numbers.lines.len(), values),
                values => limits.check_file(0, values / 3),
            };
            within.map_err(|problem| at((0, problem)))?;
        }
        Ok(numbers)
    }

    pub fn row(&self, row: usize) -> &[i64] {
        &self.values[self.starts[row]..self.starts[row + 1]]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[i64]> + Clone {
        (0..self.lines.len()).map(|row| self.row(row))
    }

    pub fn name(&self, row: usize) -> &str {
        self.names.get(row).map_or("", String::as_str)
    }

    /// Gives the row that holds this index of `values`, and the place within that row.
    pub fn place(&self, index: usize) -> (usize, usize) {
        let row = self.starts.partition_point(|&start| start <= index) - 1;
        (row, index - self.starts[row])
    }

    /// Names the cell that holds this index of `values`.
    pub fn error(&self, index: usize, problem: Problem) -> InputError {
        let (row, offset) = self.place(index);
        InputError::Cell {
            line: self.lines[row],
            column: (self.frame.slices.start + offset).min(self.frame.slices.end - 1),
            problem,
        }
    }

    /// An error has the column at fault.
    fn add_row(&mut self, row: &Row) -> Result<(), (usize, Problem)> {
        let Numbers { frame, values, .. } = self;
        let start = values.len();
        let has_commas = frame.separator == ',';
        let marks = if has_commas {
            Marks::English
        } else {
            Marks::Unknown
        };
        if frame.is_repeated_header(row) {
            return Ok(());
        } else if row.untrimmed.len() < frame.least_cells {
            return Err((0, Problem::HiddenEnd));
        }
        let is_spaced = row.untrimmed.iter().skip(1).any(|it| it.starts_with(' '));
        for (column, cell) in row.cells().enumerate() {
            let at = |problem| (column, problem);
            if !frame.slices.contains(&column) {
                if !frame.may_hold_anything(column) && is_number(cell) {
                    return Err(at(Problem::NameOrSlice(cell.to_owned())));
                }
            } else if frame.has_lists && !is_missing(cell) {
                for item in items(cell) {
                    values.push(found::slice(item, Marks::Unknown).map_err(at)?);
                }
            } else if has_commas
                && values.len() > start
                && may_end_number(&row.untrimmed[column], is_spaced)
            {
                return Err(at(Problem::Thousands(cell.to_owned())));
            } else {
                values.push(match found::slice(cell, marks) {
                    Err(_) if is_missing(cell) => GAP,
                    value => value.map_err(at)?,
                });
            }
        }
        while values.len() > start && values.pop_if(|value| *value == GAP).is_some() {}
        let first = row.cell(frame.slices.start);
        let at_first = |problem| Err((frame.slices.start, problem));
        match values.len() - start {
            0 => return at_first(Problem::NoSlices),
            // `"3,100"` alone may be one slice or a whole cake.
            1 if first.contains(',') => return at_first(Problem::UnclearMark(first.to_owned())),
            width => self.width = self.width.max(width),
        }
        self.starts.push(values.len());
        self.lines.push(row.line);
        if let Some(column) = frame.name {
            self.names.push(unguarded(row.cell(column)).to_owned());
            let may_be_comment = is_hashed(row) && !row.begins_with_quote;
            self.hashed_lines.extend(may_be_comment.then_some(row.line));
        }
        if let Some(column) = frame.shape {
            let cell = row.cell(column);
            let shape = (!is_missing(cell)).then(|| cell.parse()).transpose();
            let shape = shape.map_err(|error| (column, Problem::Shape(Box::new(error))))?;
            self.shapes.push(shape);
        }
        Ok(())
    }
}

/// We write a `'` before a name that a spreadsheet would take for a formula.
fn unguarded(name: &str) -> &str {
    let is_formula = |rest: &&str| rest.starts_with(['=', '+', '-', '@']);
    name.strip_prefix('\'').filter(is_formula).unwrap_or(name)
}

/// Whether a cell may be the end of a number, as in `1,000,2,050` or in `1,200, 3,400`.
fn may_end_number(cell: &str, is_row_spaced: bool) -> bool {
    let is_odd = cell.len() == 3 && (is_row_spaced || cell.starts_with('0'));
    is_odd && cell.bytes().all(|byte| byte.is_ascii_digit())
}
