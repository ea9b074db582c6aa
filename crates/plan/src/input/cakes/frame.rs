//! Finds where a table has its slices: below titles and a header, and between columns of text.

use super::cells::{Examined, Kind, is_number};
use super::header::{Header, height_above_slices};
use super::{NAME_KEYS, SLICE_KEYS};
use crate::input::options::OPEN_END;
use crate::input::{Columns, InputError, ReadOptions, Result, column_letters};
use std::ops::Range;

const SHOWN_SKIPS: usize = 6;

/// Columns count from 0, and lines from 1.
#[derive(Default)]
pub struct Frame {
    pub separator: char,
    titles: Vec<usize>,
    /// The line of a title that has a number, and no header below it to show that it is one.
    pub doubtful_title: Option<usize>,
    pub header: Option<Header>,
    pub first_line: usize,
    /// The cells in the longest of the top rows.
    pub width: usize,
    pub slices: Range<usize>,
    /// Whether each cake is in one cell.
    pub has_lists: bool,
    /// Whether the user or a heading has chosen `slices`, so that other columns may hold anything.
    pub are_slices_chosen: bool,
    /// Whether spaces line up cakes in columns, so that an empty cell would move the next ones.
    pub needs_full_rows: bool,
    pub name: Option<usize>,
    pub shape: Option<usize>,
}

impl Frame {
    /// The frame of a table that has nothing but slices.
    pub fn bare(separator: char) -> Frame {
        Frame {
            separator,
            slices: 0..OPEN_END,
            ..Frame::default()
        }
    }

    /// `top` has the first rows of the file, and then the first of those that `options` choose.
    pub fn find(top: &[Examined], separator: char, options: ReadOptions) -> Result<Frame> {
        let (above, body) = top.split_at(height_above_slices(top, options.rows));
        let body = Vec::from_iter(body.iter().filter(|one| one.values > 0));
        let widths = body.iter().map(|one| one.kinds.len());
        let width = widths.max().ok_or(InputError::NoCake)?;
        let header = Header::find(above, &body, width, separator);
        let header_line = header.as_ref().map_or(0, |header| header.row.line);
        let is_title = |one: &&Examined| options.rows.is_none() && one.row.line != header_line;
        let titles = || above.iter().filter(is_title);
        let is_doubtful = |one: &&Examined| {
            let has_number = one.values > 0 || one.row.cell(0).starts_with(char::is_numeric);
            has_number && one.row.line > header_line
        };
        let mut frame = Frame {
            titles: titles().map(|one| one.row.line).collect(),
            doubtful_title: titles().find(is_doubtful).map(|one| one.row.line),
            header,
            first_line: body[0].row.line,
            width,
            ..Frame::bare(separator)
        };
        frame.find_slices(&body, options.columns);
        frame.find_name_and_shape(&body);
        Ok(frame)
    }

    pub fn headings(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.headings)
    }

    pub fn heading(&self, column: usize) -> &str {
        self.headings().get(column).map_or("", String::as_str)
    }

    /// Whether a column beside the slices may hold numbers.
    pub fn is_headed(&self, column: usize) -> bool {
        let is_sure = self.header.as_ref().is_some_and(|header| header.is_sure);
        (is_sure && column < self.headings().len()) || (self.separator == ':' && column == 0)
    }

    /// Lists the first few lines and columns that hold no slices.
    pub fn skipped(&self) -> Vec<String> {
        let title = |line| format!("line {line} (title)");
        let header = |header: &Header| format!("line {} (header)", header.row.line);
        let columns = (0..self.width).filter(|column| !self.slices.contains(column));
        let columns = columns.map(|column| format!("column {}", column_letters(column)));
        let lines = self
            .titles
            .iter()
            .map(title)
            .chain(self.header.iter().map(header));
        let mut all = lines.chain(columns);
        let mut shown = Vec::from_iter(all.by_ref().take(SHOWN_SKIPS));
        shown.extend(all.next().map(|_| "...".to_owned()));
        shown
    }

    fn column_headed(&self, word: &str) -> Option<usize> {
        let is_it = |heading: &String| heading.eq_ignore_ascii_case(word);
        self.headings().iter().position(is_it)
    }

    fn has_text(&self, body: &[&Examined], column: usize) -> bool {
        let texts = count(body, column, Kind::Text);
        let numbers = count(body, column, Kind::Number) + count(body, column, Kind::List);
        // `4 (best)` may be a slice with a remark.
        let first_word = |one: &Examined| {
            one.row
                .cell(column)
                .split(' ')
                .next()
                .is_some_and(is_number)
        };
        let may_be_slices = numbers > 0 || body.iter().all(|one| first_word(one));
        texts > 0 && (!may_be_slices || (self.is_headed(column) && texts >= numbers))
    }

    /// pandas and R write an empty heading above their index.
    fn is_index(&self, body: &[&Examined], column: usize) -> bool {
        self.is_headed(column) && self.heading(column).is_empty() && !is_empty(body, column)
    }

    fn find_slices(&mut self, body: &[&Examined], chosen: Option<Columns>) {
        let named = self.column_headed("name").filter(|&at| self.is_headed(at));
        let is_beside =
            |&at: &usize| named == Some(at) || self.has_text(body, at) || is_empty(body, at);
        let is_before = |at: &usize| is_beside(at) || self.is_index(body, *at);
        let start = (0..self.width - 1).take_while(is_before).count();
        let first_after = (start + 1..self.width).rev().take_while(is_beside).last();
        let has_lists = |&column: &usize| count(body, column, Kind::List) > 0;
        let headed = SLICE_KEYS.map(|key| self.column_headed(key));
        let headed = headed.into_iter().flatten().find(has_lists);
        let chosen = chosen.map(Columns::range).or(headed.map(|at| at..at + 1));
        self.are_slices_chosen = chosen.is_some();
        self.slices = chosen.unwrap_or(start..first_after.unwrap_or(OPEN_END));
        let Range { start, end } = self.slices;
        self.has_lists = end.min(self.width) == start + 1 && has_lists(&start);
        if self.has_lists {
            self.slices.end = start + 1;
        }
    }

    fn find_name_and_shape(&mut self, body: &[&Examined]) {
        let is_outside = |column: &usize| !self.slices.contains(column);
        let headed = |word| self.column_headed(word).filter(is_outside);
        let shape = headed("shape");
        let others = || (0..self.width).filter(|at| is_outside(at) && shape != Some(*at));
        self.name = (headed("name"))
            .or_else(|| others().find(|&column| self.has_text(body, column)))
            .or_else(|| NAME_KEYS.into_iter().find_map(headed))
            .or_else(|| others().find(|&column| self.is_index(body, column)));
        self.shape = shape;
    }
}

fn count(body: &[&Examined], column: usize, kind: Kind) -> usize {
    body.iter().filter(|one| one.kind(column) == kind).count()
}

fn is_empty(body: &[&Examined], column: usize) -> bool {
    body.iter().all(|one| one.row.cell(column).is_empty())
}
