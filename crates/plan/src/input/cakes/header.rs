//! Tells a table's titles and its header from the rows of slices below them.

use super::cells::{Examined, Kind, counts_up};
use super::is_slice_key;
use crate::input::{Row, Rows};
use std::ops::Range;

pub struct Header {
    /// Files that were joined repeat this row.
    pub row: Row,
    /// There is one for each column, as far as the header goes.
    pub headings: Vec<String>,
    /// Whether it clearly belongs to the columns below it, and is no title.
    pub is_sure: bool,
}

impl Header {
    /// The header is the last of the rows `above` the `body` that can be one.
    pub fn find(
        above: &[Examined],
        body: &[&Examined],
        width: usize,
        separator: char,
    ) -> Option<Header> {
        let has_headings =
            |one: &Examined| one.values == 0 && (one.texts > 1 || one.kinds.len() == width);
        let header = above
            .iter()
            .rfind(|one| has_headings(one) || numbers_the_columns(one, body[0]))?;
        let cells = header.row.cells().take(header.kinds.len());
        let mut headings = Vec::from_iter(cells.map(str::to_owned));
        let series = longest_series(&headings).len();
        // R writes no heading above its row labels, and quotes only those.
        let is_from_r = |one: &&Examined| {
            one.kind(0) == Kind::Number && one.row.begins_with_quote && !one.row.ends_with_quote
        };
        let are_labels = body.iter().all(|one| one.kind(0) == Kind::Text)
            || (body.len() > 1 && counts_up(body.iter().map(|one| number(one, 0))));
        let is_one_short = headings.len() + 1 == width.max(body[0].row.untrimmed.len());
        let is_all_series = series > 1 && series == headings.len();
        let lacks_corner =
            body.iter().all(is_from_r) || (is_all_series && are_labels && headings.len() < width);
        if has_blank_corner(header, body[0]) || (is_one_short && lacks_corner) {
            headings.insert(0, String::new());
        }
        // Spaces cut any title into several cells.
        let is_spaced = separator == ' ';
        let fits = headings.len() == width || (headings.len() > width && !is_spaced);
        let is_sure = fits || series > 1 || headings.last().is_some_and(|last| is_slice_key(last));
        let row = header.row.clone();
        (is_sure || !is_spaced).then_some(Header {
            row,
            headings,
            is_sure,
        })
    }
}

/// Counts the rows of titles and headings, and those above the `chosen` ones.
pub fn height_above_slices(top: &[Examined], chosen: Option<Rows>) -> usize {
    let passed_over = chosen.map_or(0, |rows| rows.range().start);
    let start = top.partition_point(|one| one.row.line <= passed_over);
    let rows = &top[start..];
    let last_with_values = rows.iter().rfind(|one| one.values > 0);
    let model = rows.iter().find(|one| one.is_mostly_values());
    let is_title = |one: &Examined| {
        let is_unlike = |model: &Examined| one.values < model.values || one.texts > model.texts;
        chosen.is_none()
            && !one.is_mostly_values()
            && model.or(last_with_values).is_some_and(is_unlike)
    };
    let is_above = |&(index, one): &(usize, &Examined)| {
        let next = rows.get(index + 1);
        one.values == 0 || is_title(one) || next.is_some_and(|next| numbers_the_columns(one, next))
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
    let is_printed = has_blank_corner(one, next) && one.row.cell(0) == "0";
    counts_up((corner..one.kinds.len()).map(|column| number(one, column)))
        && (is_printed || (0..corner).any(heads_labels))
}

/// Among spaces, the empty heading of a data frame's index leaves only an indent.
fn has_blank_corner(one: &Examined, next: &Examined) -> bool {
    let is_index = next.row.cell(0) == "0" || next.kind(0) == Kind::Text;
    let is_one_short = one.row.untrimmed.len() + 1 == next.row.untrimmed.len();
    one.is_indented && !next.is_indented && is_index && is_one_short
}

/// Text gives a number that counts nothing.
fn number(one: &Examined, column: usize) -> i64 {
    one.row.cell(column).parse().unwrap_or(-1)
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
