//! Finds where a table has its slices: below titles and a header, and between columns of text.

use super::cells::{Examined, Kind, counts_up, is_number, longest_series};
use super::{NAME_KEYS, SLICE_KEYS};
use crate::input::options::OPEN_END;
use crate::input::{Columns, InputError, Layout, ReadOptions, Result, Row, Rows, column_letters};
use std::ops::Range;

const SHOWN_SKIPS: usize = 6;

/// Columns count from 0, and lines from 1.
#[derive(Default)]
pub struct Frame {
    pub separator: char,
    pub options: ReadOptions,
    /// The first few lines and columns that hold no slices.
    pub skipped: Vec<String>,
    /// The line of a title that has a number, and no header below it to show that it is one.
    pub doubtful_title: Option<usize>,
    header: Option<Row>,
    /// There is one for each column, as far as the header goes.
    pub headings: Vec<String>,
    /// How many columns the header clearly belongs to. If it may be a title, there are none.
    headed: usize,
    pub first_line: usize,
    pub slices: Range<usize>,
    /// Whether each cake is in one cell.
    pub has_lists: bool,
    /// Whether the user or a heading has chosen `slices`.
    are_slices_chosen: bool,
    /// Where spaces line up cakes in columns, an empty cell would move the next ones.
    pub least_cells: usize,
    pub name: Option<usize>,
    pub shape: Option<usize>,
}

impl Frame {
    /// The frame of a table that has nothing but slices.
    pub fn bare(separator: char, options: ReadOptions) -> Frame {
        Frame {
            separator,
            options,
            slices: 0..OPEN_END,
            ..Frame::default()
        }
    }

    /// `top` has the first rows of `text`, and then the first of those that `options` choose.
    pub fn find(
        top: &mut [Examined],
        text: &str,
        separator: char,
        options: ReadOptions,
    ) -> Result<Frame> {
        let mut frame = Frame::bare(separator, options);
        if separator == ' ' {
            restore_blank_corner(top, text);
        }
        let (above, body) = top.split_at(height_above_slices(top, options.rows));
        let body = Vec::from_iter(body.iter().filter(|one| one.values > 0));
        let widths = body.iter().map(|one| one.kinds.len());
        let width = widths.max().ok_or(InputError::NoCake)?;
        frame.first_line = body[0].row.line;
        frame.find_header(above, &body, width);
        frame.find_columns(&body, width);
        let is_lined_up = || separator == ' ' && (text.contains("  ") || text.contains("\n "));
        if options.layout == Some(Layout::Columns) && is_lined_up() {
            frame.least_cells = width;
        }
        let header_line = frame.header.as_ref().map_or(0, |header| header.line);
        for Examined { row, values, .. } in above {
            if row.line == header_line {
                frame.skipped.push(format!("line {} (header)", row.line));
            } else if options.rows.is_none() {
                frame.skipped.push(format!("line {} (title)", row.line));
            }
            let has_number = *values > 0 || row.cell(0).starts_with(char::is_numeric);
            if has_number && row.line > header_line {
                frame.doubtful_title.get_or_insert(row.line);
            }
        }
        let beside = (0..width).filter(|column| !frame.slices.contains(column));
        let beside = beside.map(|column| format!("column {}", column_letters(column)));
        frame.skipped.extend(beside.take(SHOWN_SKIPS + 1));
        if frame.skipped.len() > SHOWN_SKIPS {
            frame.skipped.splice(SHOWN_SKIPS.., ["...".to_owned()]);
        }
        Ok(frame)
    }

    pub fn is_bare(&self) -> bool {
        self.header.is_none() && self.name.is_none()
    }

    pub fn heading(&self, column: usize) -> &str {
        self.headings.get(column).map_or("", String::as_str)
    }

    /// Files that were joined repeat their header.
    pub fn is_repeated_header(&self, row: &Row) -> bool {
        let is_same = |header: &Row| header.cells().eq(row.cells());
        self.header.as_ref().is_some_and(is_same)
    }

    /// Whether a column beside the slices may hold numbers too.
    pub fn may_hold_anything(&self, column: usize) -> bool {
        self.are_slices_chosen || column < self.headed || (self.separator == ':' && column == 0)
    }

    /// The header is the last of the rows `above` the `body` that can be one.
    fn find_header(&mut self, above: &[Examined], body: &[&Examined], width: usize) -> Option<()> {
        let is_text =
            |one: &Examined| one.values == 0 && (one.texts > 1 || one.kinds.len() == width);
        let is_header = |one: &&Examined| is_text(one) || numbers_the_columns(one, body[0]);
        let header = above.iter().rfind(is_header)?;
        let cells = header.row.cells().take(header.kinds.len());
        let mut headings = Vec::from_iter(cells.map(str::to_owned));
        let series = longest_series(&headings).len();
        // R writes no heading above its row labels, and quotes only those.
        let is_from_r = |one: &&Examined| {
            one.kind(0) == Kind::Number && one.row.begins_with_quote && !one.row.ends_with_quote
        };
        let are_labels = count(body, 0, Kind::Text) == body.len()
            || (body.len() > 1 && counts_up(body.iter().map(|one| one.number(0))));
        let is_short_series = series > 1 && series == headings.len() && series < width;
        let is_one_short = headings.len() + 1 == width.max(body[0].row.untrimmed.len());
        if is_one_short && (body.iter().all(is_from_r) || (is_short_series && are_labels)) {
            headings.insert(0, String::new());
        }
        // Spaces cut any title into several cells.
        let is_spaced = self.separator == ' ';
        let fits = headings.len() == width || (headings.len() > width && !is_spaced);
        if fits || series > 1 || SLICE_KEYS.contains(&&*headings.last()?.to_lowercase()) {
            self.headed = headings.len();
        } else if is_spaced {
            return None;
        }
        self.header = Some(header.row.clone());
        self.headings = headings;
        Some(())
    }

    /// Finds the columns of the slices, the name and the shape.
    fn find_columns(&mut self, body: &[&Examined], width: usize) {
        let headed = |word| (self.headings.iter()).position(|it| it.eq_ignore_ascii_case(word));
        let is_empty = |at: usize| body.iter().all(|one| one.row.cell(at).is_empty());
        let has_lists = |&at: &usize| count(body, at, Kind::List) > 0;
        let has_text = |&at: &usize| count(body, at, Kind::Text) > 0;
        let is_all_text = |&at: &usize| {
            // `4 (best)` may be a slice with a remark.
            let is_remark = |one: &&Examined| one.row.cell(at).split(' ').take(1).all(is_number);
            let has_numbers = count(body, at, Kind::Number) > 0 || has_lists(&at);
            has_text(&at) && !has_numbers && !body.iter().all(is_remark)
        };
        // pandas and R write an empty heading above their index.
        let is_index = |&at: &usize| {
            self.may_hold_anything(at) && self.heading(at).is_empty() && !is_empty(at)
        };
        let named = headed("name").filter(|&at| at < self.headed);
        let is_beside = |&at: &usize| named == Some(at) || is_all_text(&at) || is_empty(at);
        let is_before = |at: &usize| is_beside(at) || is_index(at);
        let start = (0..width - 1).take_while(is_before).count();
        let end = (start + 1..width).rev().take_while(is_beside).last();
        let keyed = SLICE_KEYS.into_iter().filter_map(headed).find(has_lists);
        let chosen = (self.options.columns.map(Columns::range)).or(keyed.map(|at| at..at + 1));
        let mut slices = chosen.clone().unwrap_or(start..end.unwrap_or(OPEN_END));
        let is_one_cell = slices.end.min(width) == slices.start + 1 && has_lists(&slices.start);
        if is_one_cell {
            slices.end = slices.start + 1;
        }
        let headed_outside = |word| headed(word).filter(|at| !slices.contains(at));
        let shape = headed_outside("shape");
        let others = || (0..width).filter(|at| !slices.contains(at) && shape != Some(*at));
        self.name = (headed_outside("name").or_else(|| others().find(has_text)))
            .or_else(|| NAME_KEYS.into_iter().find_map(headed_outside))
            .or_else(|| others().find(is_index));
        self.shape = shape;
        self.slices = slices;
        self.has_lists = is_one_cell;
        self.are_slices_chosen = chosen.is_some();
    }
}

fn count(body: &[&Examined], column: usize, kind: Kind) -> usize {
    body.iter().filter(|one| one.kind(column) == kind).count()
}

/// Among spaces, the empty heading of a data frame's index leaves only an indent.
fn restore_blank_corner(top: &mut [Examined], text: &str) -> Option<()> {
    let line = |one: &Examined| text.lines().nth(one.row.line - 1).unwrap_or_default();
    let is_header = |(one, below): (&Examined, &[Examined])| {
        let is_index = below[0].row.cell(0) == "0" || below[0].kind(0) == Kind::Text;
        let width = |one: &Examined| one.row.untrimmed.len();
        let widest = below.iter().map(width).max();
        let is_one_short = width(&below[0]) == width(one) + 1 || widest == Some(width(one) + 1);
        let is_numbered = one.number(0) == 0 && one.counts_up_from(0);
        let is_indented = || line(one).starts_with(' ') && !line(&below[0]).starts_with(' ');
        (one.values == 0 || is_numbered) && is_index && is_one_short && is_indented()
    };
    let first_values = top.iter().position(|one| one.is_mostly_values())?;
    let mut places = 1..top.len().min(first_values + 2);
    let below = places.rfind(|&at| is_header((&top[at - 1], &top[at..])))?;
    let mut row = top[below - 1].row.clone();
    row.untrimmed = [""].into_iter().chain(&row.untrimmed).collect();
    top[below - 1] = Examined::new(row);
    Some(())
}

/// Counts the rows of titles and headings, and those above the `chosen` ones.
fn height_above_slices(top: &[Examined], chosen: Option<Rows>) -> usize {
    let passed_over = chosen.map_or(0, |rows| rows.range().start);
    let start = top.partition_point(|one| one.row.line <= passed_over);
    let rows = &top[start..];
    let model = rows.iter().find(|one| one.is_mostly_values());
    let model = model.or(rows.iter().rfind(|one| one.values > 0));
    let is_above = |&(index, one): &(usize, &Examined)| {
        let is_unlike = |model: &Examined| one.values < model.values || one.texts > model.texts;
        let is_title = chosen.is_none() && !one.is_mostly_values() && model.is_some_and(is_unlike);
        let next = rows.get(index + 1);
        one.values == 0 || is_title || next.is_some_and(|next| numbers_the_columns(one, next))
    };
    start + rows.iter().enumerate().take_while(is_above).count()
}

/// Whether a row is `,0,1,2` or `name,1,2,3`, whose beginning shows that it is no cake.
fn numbers_the_columns(one: &Examined, next: &Examined) -> bool {
    let corner = one.kinds.iter().take_while(|kind| !kind.is_value()).count();
    let heads_labels = |column: usize| match one.row.cell(column) {
        "" => !next.row.cell(column).is_empty(),
        heading => heading.eq_ignore_ascii_case("name") || next.kind(column) == Kind::Number,
    };
    one.counts_up_from(corner) && (0..corner).any(heads_labels)
}
