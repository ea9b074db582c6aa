//! Works out from the top of a table where its cakes are.

use super::Problem;
use super::fields::{Field, Row, SEPARATORS, rows};
use super::survey::{Surveyed, counts_from};

const SURVEYED_ROWS: usize = 200;

pub struct Layout<'a> {
    pub separator: char,
    /// The line of the first cake.
    pub start: usize,
    /// Empty columns to the left of the table.
    pub indent: usize,
    pub names: Names,
    /// Files that were joined repeat it.
    pub header: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    None,
    /// The first column holds text.
    Seen,
    /// The header says that the first column is not slices, whatever it holds.
    Headed,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, doubts: &mut Vec<Problem>) -> Result<Self, Problem> {
        let separator = usual_separator(text);
        let cut = |row: Row<'a>| Surveyed {
            row,
            fields: row.first_fields(row.separator_given(separator)),
        };
        let mut top: Vec<Surveyed> = rows(text).take(SURVEYED_ROWS).map(cut).collect();
        let indent = indent(&top, separator);
        for row in &mut top {
            row.fields.drain(..indent.min(row.indent()));
        }
        let is_named = are_named(&top);
        let start = first_cake(&top, is_named, separator);
        let (above, cakes) = top.split_at(start);
        doubts.extend(
            above
                .iter()
                .filter_map(|row| row.doubt_as_title().transpose())
                .collect::<Result<Vec<_>, _>>()?,
        );
        let header = above.iter().rfind(|row| row.is_header());
        let names = match (header, cakes.first()) {
            (Some(header), Some(_)) if header.heads_names(cakes, separator) => Names::Headed,
            _ if is_named => Names::Seen,
            _ => Names::None,
        };
        match header {
            Some(header) => header.check_headings(
                usize::from(names != Names::None),
                indent,
                cakes,
                separator,
            )?,
            None => doubts.extend(doubt_as_cake(cakes)),
        }
        let start = cakes
            .first()
            .map_or(top.last().map_or(0, |last| last.row.line + 1), |first| {
                first.row.line
            });
        Ok(Layout {
            separator,
            start,
            indent,
            names,
            header: header.map(|header| header.row.text),
        })
    }
}

fn usual_separator(text: &str) -> char {
    let mut votes: Vec<(bool, char)> = Vec::new();
    for row in rows(text).take(SURVEYED_ROWS) {
        // A title with a number in it must not outvote the one cake below it.
        let is_clean = |separator| {
            !row.first_fields(separator)
                .iter()
                .skip(1)
                .any(Field::is_text)
        };
        votes.extend(
            row.best_separator()
                .map(|separator| (is_clean(separator), separator)),
        );
    }
    let count = |vote: (bool, char)| votes.iter().filter(|&&cast| cast == vote).count();
    let support = |&separator: &char| (count((true, separator)), count((false, separator)));
    if votes.is_empty() {
        ','
    } else {
        SEPARATORS
            .into_iter()
            .rev()
            .max_by_key(support)
            .unwrap_or(',')
    }
}

/// The columns to the left of the table, in which neither a cake nor the header has anything.
fn indent(top: &[Surveyed], separator: char) -> usize {
    // In a lone row, `,1,4` is more likely a lost value than a margin.
    if top.len() == 1 && separator != '|' && separator != '\t' {
        return 0;
    }
    let header = top
        .iter()
        .take_while(|row| row.numbers() == 0)
        .last()
        .filter(|row| row.is_header());
    top.iter()
        .filter(|row| row.numbers() > 0)
        .chain(header)
        .map(Surveyed::indent)
        .min()
        .unwrap_or(0)
}

/// Whether most cakes, or else the last, begin with a name.
fn are_named(top: &[Surveyed]) -> bool {
    let cakes: Vec<&Surveyed> = top.iter().filter(|row| row.numbers() > 0).collect();
    let named = cakes.iter().filter(|row| row.starts_with_text()).count();
    match cakes.as_slice() {
        // `1O,4,2` is a slip of the finger.
        [only] => {
            named == 1
                && (only.fields[0].is_label
                    || only.fields[0]
                        .text
                        .starts_with(|c: char| !c.is_ascii_digit() && c != '-'))
        }
        [.., last] if 2 * named == cakes.len() => last.starts_with_text(),
        _ => 2 * named > cakes.len(),
    }
}

/// The index of the first row that is neither a title nor a header.
fn first_cake(top: &[Surveyed], is_named: bool, separator: char) -> usize {
    let is_cake = |(index, row): (usize, &Surveyed)| {
        let next = top[index + 1..].iter().find(|row| row.numbers() > 0);
        row.numbers() > 0
            && !next.is_some_and(|next| {
                row.numbers_the_columns(next) || row.is_title_above(next, is_named, separator)
            })
    };
    top.iter()
        .enumerate()
        .position(is_cake)
        .unwrap_or(top.len())
}

/// A data frame saved without its index has `0,1,2` for a header, which is also a cake.
fn doubt_as_cake(cakes: &[Surveyed]) -> Option<Problem> {
    let (first, rest) = cakes.split_first()?;
    let width = first.fields.len();
    let is_count = (counts_from(&first.fields, 0) && width >= 3)
        || (counts_from(&first.fields, 1) && width >= 5);
    let message = "this row is read as a cake; if it only numbers the columns, put # before it";
    (is_count && rest.iter().map(|row| row.fields.len()).max() == Some(width))
        .then(|| Problem::at(first.row.line, 1, message))
}
