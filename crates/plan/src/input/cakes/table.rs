//! Reads the cakes of a CSV or text file strictly, in each layout.

use super::Layout;
use super::found::{Found, MOST_CAKES};
use super::header::{Header, is_total};
use super::rows::{
    self, Row, TOP_ROWS, is_comment, is_group, is_list, is_missing, is_number, list, rows,
};
use crate::input::number::Marks;
use crate::input::{InputError, Result, count};
use cake_game::wording::quoted;
use std::mem::swap;

const GAP: &str = "there is a gap in the cake; write 0 for an empty slice, or close the gap";
const TEXT: &str = "is text among the cakes; remove it, or put # before it";
const TOTAL: &str = "does not seem to be slices; remove it, or rename it";

#[derive(Default)]
struct Table {
    separator: char,
    header: Header,
    /// What parts the slices where cakes are in one cell each. With a comma, `"5,9"` is one too.
    list_mark: Option<char>,
}

pub fn read(text: &str, layout: Option<Layout>, found: &mut Found) -> Result<()> {
    let (mut table, limits) = (Table::new(text), found.limits);
    // Counted values have no columns, so any white space parts them.
    if table.separator == '\t' && layout == Some(Layout::Counted) {
        table.separator = ' ';
    }
    let most = match layout {
        None | Some(Layout::Rows) => [MOST_CAKES, limits.in_cake],
        Some(Layout::Columns) => [limits.in_cake, MOST_CAKES],
        Some(Layout::Counted) => [limits.in_file + MOST_CAKES; 2],
    };
    let mut rows = rows(text, table.separator, most)?;
    let (mut top, mut cells) = (Vec::new(), 0);
    // Rows can be huge, so only a few of those are held at once.
    while (top.len() < 3 || (top.len() < TOP_ROWS && cells < MOST_CAKES))
        && let Some(row) = rows.next()
    {
        cells += row.width;
        top.push(row);
    }
    table.header = Header::of(&top, table.separator, layout, &mut found.read)?;
    let last_cells = top.iter().map(|row| row.cell(row.width - 1));
    let mut lists = last_cells.filter(|cell| is_list(cell));
    table.list_mark = lists.find_map(|cell| [',', ' '].into_iter().find(|&c| cell.contains(c)));
    let body = top.into_iter().chain(rows).skip(table.header.height);
    let mut body = body.filter(|row| row.text != table.header.text);
    match layout {
        None | Some(Layout::Rows) => body.try_for_each(|row| table.read_row(&row, found))?,
        Some(Layout::Columns) => table.read_columns(body, found)?,
        Some(Layout::Counted) => table.read_counted(body, found)?,
    }
    for (line, _) in (1..).zip(text.lines()).filter(|(_, text)| is_comment(text)) {
        found.read.skip(format!("line {line} (comment)"));
    }
    if layout.is_none() {
        found.read.warn_of_other_layouts();
    }
    Ok(())
}

/// Reads rows that have nothing but slices.
pub fn read_bare(text: &str, found: &mut Found) -> Result<()> {
    let table = Table::new(text);
    let mut rows = rows(text, table.separator, [MOST_CAKES, found.limits.in_cake])?;
    rows.try_for_each(|row| table.read_row(&row, found))
}

impl Table {
    fn new(text: &str) -> Self {
        Table {
            separator: rows::separator(text),
            ..Table::default()
        }
    }

    fn read_row(&self, row: &Row, found: &mut Found) -> Result<()> {
        self.each_slice(row, |_, cell, marks| match is_missing(cell) {
            true => Err(GAP.to_owned()),
            false => found.add_slice(cell, marks),
        })?;
        let name = self.header.name_column.map_or("", |at| row.cell(at));
        // The colon of `name: 3 1 4` has kept a name that is a number apart from the slices.
        let ended = found.end_cake(name.strip_suffix(':').unwrap_or(name).trim_end());
        ended.map_err(|message| row.error(0, message))
    }

    fn read_columns<'a>(
        &self,
        rows: impl Iterator<Item = Row<'a>>,
        found: &mut Found,
    ) -> Result<()> {
        let (mut cakes, labels) = (Vec::<Vec<i64>>::new(), self.header.labels);
        for (height, row) in rows.enumerate() {
            let is_aligned = row.text.starts_with(' ') || row.text.trim_end().contains("  ");
            let is_short = || row.text.split_whitespace().count() < labels + cakes.len();
            if self.separator == ' ' && is_aligned && is_short() {
                return Err(row.error(0, "spaces hide which cake has ended; write NA for it"));
            }
            self.each_slice(&row, |index, cell, marks| {
                cakes.resize(cakes.len().max(index + 1), Vec::new());
                if is_missing(cell) {
                    return Ok(());
                } else if cakes[index].len() < height {
                    return Err(format!("above this, {GAP}"));
                }
                swap(&mut found.open, &mut cakes[index]);
                found.add_slice(cell, marks)?;
                swap(&mut found.open, &mut cakes[index]);
                Ok(())
            })?;
        }
        for (index, cake) in cakes.into_iter().enumerate() {
            let name = self.header.heading(labels + index);
            found.open = cake;
            let ended = match is_total(name) {
                true => Err(format!("{} {TOTAL}", quoted(name))),
                false => found.end_cake(name),
            };
            ended.map_err(|message| InputError::InvalidCake { index, message })?;
        }
        Ok(())
    }

    fn read_counted<'a>(
        &self,
        rows: impl Iterator<Item = Row<'a>>,
        found: &mut Found,
    ) -> Result<()> {
        // The size of the open cake, and the line and column of that count. A 0 closes the file.
        let (mut size, mut place) = (None, (0, 0));
        for row in rows {
            self.each_slice(&row, |index, cell, marks| {
                match size {
                    Some(0) => return Err("this follows the closing 0; remove one of them".into()),
                    Some(_) => found.add_slice(cell, marks)?,
                    None => {
                        let limit = found.limits.in_cake as u64;
                        let slices = count(cell, "a count of slices", 0..=limit);
                        size = Some(slices.map_err(|error| error.to_string())?);
                        place = (row.line, self.header.labels + index + 1);
                    }
                }
                let full = size.take_if(|&mut size| size > 0 && size == found.open.len() as u64);
                full.map_or(Ok(()), |_| found.end_cake(""))
            })?;
        }
        let (have, Some(size @ 1..)) = (found.open.len(), size) else {
            return Ok(());
        };
        let message = format!("this counts {size} slices, but the file ends after {have}");
        Err(InputError::at(place.0, place.1, message))
    }

    /// Checks the row's labels, and gives `take` each cell after them, with its index among those.
    fn each_slice(
        &self,
        row: &Row,
        mut take: impl FnMut(usize, &str, Marks) -> Result<(), String>,
    ) -> Result<()> {
        let (start, is_commas) = (self.header.labels, self.separator == ',');
        let refuse = |column, text, why| Err(row.error(column, format!("{} {why}", quoted(text))));
        let has_value = row.cells().any(is_number) || row.values() > 0;
        if !has_value && row.text.contains(char::is_alphabetic) {
            return refuse(0, row.text.trim(), TEXT);
        }
        for (column, cell) in row.cells().take(start).enumerate() {
            let is_in_margin = self.header.name_column.is_none() && !cell.is_empty();
            if column >= self.header.headed && (is_number(cell) || is_in_margin) {
                return refuse(column, cell, NAME_OR_SLICE);
            } else if cell.contains('\n') && cell.contains('"') {
                return refuse(column, cell, "spans lines; close its quote");
            } else if is_total(cell) {
                return refuse(column, cell, TOTAL);
            }
        }
        if is_commas && let Some(column) = split_thousands(row.text) {
            return refuse(column, row.cell(column), SLICE_OR_THOUSANDS);
        }
        let (first, is_lone) = (row.cell(start), row.width == start + 1);
        let marks = match is_commas && !is_lone {
            true => Marks::English,
            false => Marks::Unknown,
        };
        let take =
            |(index, cell)| take(index, cell, marks).map_err(|why| row.error(start + index, why));
        let is_decimal = first.trim_end_matches('0').ends_with(',');
        if is_lone
            && (!is_number(first) || self.list_mark.is_some_and(|mark| first.contains(mark)))
            && let Some(items) = list(first)
        {
            items.enumerate().try_for_each(take)
        } else if is_lone && first.contains(',') && is_number(first) && !is_decimal {
            refuse(start, first, ONE_OR_SEVERAL)
        } else {
            row.cells().skip(start).enumerate().try_for_each(take)
        }
    }
}

const NAME_OR_SLICE: &str = "may be a name or a slice, as other rows have no slice here; name every cake or none, or add a header that begins with `name`";
const SLICE_OR_THOUSANDS: &str = "may be a slice or follow a mark of thousands; write numbers with no such marks and no leading zeros, and space all commas alike";
const ONE_OR_SEVERAL: &str = "may be one slice or several; write a whole number in plain digits, or each slice in a cell of its own";

/// The column of what may be the end of a number in `1,000,2,050` or in `1,200, 3,400`.
fn split_thousands(line: &str) -> Option<usize> {
    if !(line.contains(",0") || line.contains(", ")) || line.contains('"') {
        return None;
    }
    let mut later = line.trim().trim_end_matches([',', ' ']).split(',');
    let first = later.next()?;
    let is_spaced = later.clone().any(|cell| cell.starts_with(' '))
        && (later.clone()).all(|cell| cell.starts_with(' ') || is_group(cell));
    // Right-aligned and zero-padded columns have one width throughout.
    let is_padded = is_spaced || (is_group(first) && first.starts_with('0'));
    let is_aligned = is_padded && later.clone().all(|cell| cell.len() == 3);
    let column = later.position(|cell| is_group(cell) && (is_spaced || cell.starts_with('0')))?;
    (!is_aligned).then_some(column + 1)
}
