//! Cuts a table into `tabular`s that fit a page of LaTeX's `article`.

use super::text::{escaped, settable, width};
use crate::document::table::Table;
use crate::wrapping::wrap;

/// These are the width of the text and the gap between two columns, in tenths of a point.
const ROOM: usize = 3450;
pub const GAP: usize = 100;
/// A page has room for this many lines of a table, with its heading and its caption.
const MOST_LINES: usize = 40;

/// The lines of one cell.
type Cell = Vec<String>;

/// A table whose cells are wrapped.
struct Wrapped {
    headings: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
    widths: Vec<usize>,
}

/// Gives what goes on each page. A wide table is split into panels that repeat its keys, and a
/// long one into parts that repeat its headings.
pub fn pages(table: &Table) -> Vec<String> {
    let table = table.with_each_text(settable);
    let (wrapped, panels) = fitted(&table);
    let mut pages: Vec<String> = Vec::new();
    let mut lines_used = 0;
    for columns in &panels {
        let headings = lines_of(&wrapped.headings, columns, true);
        let rows = wrapped.rows.iter();
        for body in parts(rows.map(|row| lines_of(row, columns, false))) {
            // The rules and the space between two panels take about two lines.
            let lines = headings.len() + body.len() + 2;
            let tabular = tabular(&table, columns, &headings, &body);
            match pages.last_mut() {
                Some(page) if lines_used + lines <= MOST_LINES => {
                    *page += &format!("\\par\\medskip\n{tabular}");
                    lines_used += lines;
                }
                _ => {
                    pages.push(tabular);
                    lines_used = lines;
                }
            }
        }
    }
    pages
}

/// Wraps as a terminal does, and more narrowly if wide letters make a panel too wide for that.
fn fitted(table: &Table) -> (Wrapped, Vec<Vec<usize>>) {
    const NARROWEST_PERCENT: usize = 40;
    let mut percent = 100;
    loop {
        let wrapped = Wrapped::new(table, percent);
        let panels = table.panels(&wrapped.widths, GAP, ROOM);
        let fits = |columns: &Vec<usize>| {
            let widths = columns.iter().map(|&column| wrapped.widths[column] + GAP);
            widths.sum::<usize>() <= ROOM + GAP
        };
        if percent <= NARROWEST_PERCENT || panels.iter().all(fits) {
            return (wrapped, panels);
        }
        percent -= 10;
    }
}

impl Wrapped {
    /// Long text gets this share of the characters that it has in a terminal. Figures get them all.
    fn new(table: &Table, percent: usize) -> Self {
        const NARROW: usize = 12;
        let rooms = table.widths();
        let wrap_text =
            |text: &str, room: usize| wrap(text, (room * percent / 100).max(room.min(NARROW)));
        let columns = || table.columns.iter().zip(&rooms);
        let wrap_row = |row: &Vec<String>| -> Vec<Cell> {
            let cells = columns().zip(row);
            cells
                .map(|((column, &room), cell)| match column.is_number {
                    true => wrap(&with_dashes_in_ranges(cell), room),
                    false => wrap_text(cell, room),
                })
                .collect()
        };
        let headings = Vec::from_iter(columns().map(|(it, &room)| wrap_text(&it.heading, room)));
        let rows = Vec::from_iter(table.rows.iter().map(wrap_row));
        let widest = |column: usize| {
            let lines = rows.iter().chain([&headings]).flat_map(|row| &row[column]);
            lines.map(|line| width(line)).max().unwrap_or(0)
        };
        Wrapped {
            widths: (0..headings.len()).map(widest).collect(),
            headings,
            rows,
        }
    }
}

/// A terminal writes an interval as `64.2-72.3`.
fn with_dashes_in_ranges(figure: &str) -> String {
    match figure.split_once('-') {
        Some((low, high)) if [low, high].iter().all(|end| end.parse::<f64>().is_ok()) => {
            format!("{low}–{high}")
        }
        _ => figure.to_owned(),
    }
}

/// Gives the lines of one row. The cells of a heading end on its last line.
fn lines_of(row: &[Cell], columns: &[usize], is_heading: bool) -> Vec<String> {
    let cells = || columns.iter().map(|&column| &row[column]);
    let height = cells().map(Vec::len).max().unwrap_or(0);
    let line = |number: usize| {
        let part = |cell: &Cell| {
            let above = if is_heading { height - cell.len() } else { 0 };
            let text = number.checked_sub(above).and_then(|index| cell.get(index));
            text.map_or_else(String::new, |text| escaped(text))
        };
        format!("{} \\\\\n", Vec::from_iter(cells().map(part)).join(" & "))
    };
    (0..height).map(line).collect()
}

/// Gathers rows into parts that fit a page. Only a row that is taller than a page is cut.
fn parts(rows: impl Iterator<Item = Vec<String>>) -> Vec<Vec<String>> {
    let mut parts = Vec::new();
    let mut part: Vec<String> = Vec::new();
    for row in rows {
        for lines in row.chunks(MOST_LINES) {
            if part.len() + lines.len() > MOST_LINES {
                parts.push(std::mem::take(&mut part));
            }
            part.extend_from_slice(lines);
        }
    }
    parts.push(part);
    parts
}

fn tabular(table: &Table, columns: &[usize], headings: &[String], body: &[String]) -> String {
    let alignment = |&column: &usize| match table.columns[column].is_number {
        true => 'r',
        false => 'l',
    };
    let alignments = String::from_iter(columns.iter().map(alignment));
    let headings = headings.concat();
    let body = body.concat();
    format!(
        "\\begin{{tabular}}{{@{{}}{alignments}@{{}}}}\n\
         \\toprule\n{headings}\\midrule\n{body}\\bottomrule\n\
         \\end{{tabular}}\n"
    )
}
