//! Works out from the top of a table where its cakes are.

use super::Problem;
use super::fields::{Field, Row, SEPARATORS, rows};
use crate::input::quoted;

const SURVEYED_ROWS: usize = 200;
/// Headings of a column that names or numbers the cakes.
const NAME_HEADINGS: [&str; 15] = [
    "",
    "#",
    "id",
    "name",
    "names",
    "label",
    "index",
    "no",
    "nr",
    "number",
    "cakeid",
    "cakename",
    "cakeno",
    "cakenumber",
    "unnamed",
];
/// These head such a column too, but as often begin a title.
const TITLE_WORDS: [&str; 5] = ["cake", "cakes", "game", "row", "pizza"];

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

struct Surveyed<'a> {
    row: Row<'a>,
    fields: Vec<Field<'a>>,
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

fn counts_from(fields: &[Field], from: usize) -> bool {
    !fields.is_empty()
        && (from..)
            .zip(fields)
            .all(|(number, field)| field.text.parse() == Ok(number))
}

/// A heading's letters, in lower case: `slice` for `Slice 12`.
fn stem(field: &Field) -> String {
    field
        .text
        .to_lowercase()
        .chars()
        .filter(|&c| c.is_alphabetic() || c == '#')
        .collect()
}

fn is_numbered(field: &Field) -> bool {
    field.text.ends_with(|c: char| c.is_ascii_digit())
}

fn begins_like_a_value(field: &Field) -> bool {
    field
        .text
        .trim_start_matches(['-', '[', '('])
        .starts_with(|c: char| c.is_ascii_digit())
}

/// `2024-01-31`, `31.1.2024` or `1/31/2024`, perhaps with a time.
fn is_date(field: &Field) -> bool {
    let parts = || field.text.split(['-', '.', '/', ' ']).take(3);
    parts().filter(|part| part.parse::<u16>().is_ok()).count() == 3
        && parts().any(|part| part.len() == 4)
}

pub fn is_total(field: &Field) -> bool {
    ["total", "totals", "sum", "average", "mean"]
        .iter()
        .any(|word| field.text.eq_ignore_ascii_case(word))
}

impl Surveyed<'_> {
    fn numbers(&self) -> usize {
        self.fields.iter().filter(|field| field.is_number()).count()
    }

    fn indent(&self) -> usize {
        self.fields
            .iter()
            .take_while(|field| field.text.is_empty())
            .count()
    }

    fn starts_with_text(&self) -> bool {
        self.fields.first().is_some_and(Field::is_text)
    }

    /// `name,1,2,3`, or a data frame's `,0,1,2`.
    fn numbers_the_columns(&self, next: &Surveyed) -> bool {
        self.fields.split_first().is_some_and(|(corner, rest)| {
            let word = stem(corner);
            let is_heading =
                NAME_HEADINGS.contains(&word.as_str()) || TITLE_WORDS.contains(&word.as_str());
            let is_name_like_next = next.starts_with_text() && stem(&next.fields[0]) == word;
            is_heading
                && !is_numbered(corner)
                && !corner.is_number()
                && !is_name_like_next
                && (counts_from(rest, 0) || counts_from(rest, 1))
        })
    }

    /// `My 3 cakes` or `Cakes, 2024`, as against a cake with a slip in it.
    fn is_title_above(&self, next: &Surveyed, is_named: bool, separator: char) -> bool {
        let is_word = |field: &Field| field.is_text() && stem(field).chars().count() >= 2;
        let words = self.fields.iter().filter(|field| is_word(field)).count();
        let could_be_cake = if is_named {
            words < 2
        } else {
            !self.starts_with_text() && words < 2
        };
        let is_like_next =
            self.fields.len() == next.fields.len() && (separator != ' ' || words < 2);
        words >= self.numbers() && !could_be_cake && !is_like_next
    }

    /// What is skipped, though it has numbers, is never skipped silently.
    fn doubt_as_title(&self) -> Result<Option<Problem>, Problem> {
        let has = |test: fn(char) -> bool| self.row.text.contains(test);
        let looks_like_values = has(|c| c.is_ascii_digit()) && !has(char::is_alphabetic);
        let line = self.row.line;
        match self.fields.as_slice() {
            [first, rest @ ..]
                if looks_like_values
                    && self.numbers() == 0
                    && !(rest.is_empty() && is_date(first)) =>
            {
                Err(Problem::at(
                    line,
                    1,
                    format!(
                        "{} is not a number; write whole numbers only",
                        quoted(first.text)
                    ),
                ))
            }
            [_, rest @ ..] if rest.len() > 1 && (counts_from(rest, 0) || counts_from(rest, 1)) => {
                Ok(None)
            }
            fields if self.numbers() > 0 || fields.iter().any(begins_like_a_value) => {
                let title = quoted(self.row.text.trim_matches(SEPARATORS));
                Ok(Some(Problem::at(
                    line,
                    1,
                    format!("{title} is skipped as a title; if it is one, put # before it"),
                )))
            }
            _ => Ok(None),
        }
    }

    fn is_header(&self) -> bool {
        self.fields.len() > 1 && self.row.text.contains(char::is_alphanumeric)
    }

    fn heads_names(&self, cakes: &[Surveyed], separator: char) -> bool {
        let (corner, second) = (&self.fields[0], &self.fields[1]);
        let word = stem(corner);
        let is_as_wide = cakes
            .iter()
            .any(|cake| cake.fields.len() == self.fields.len());
        let heads_slices = is_numbered(second)
            || (separator != ' ' && ["slices", "values"].contains(&stem(second).as_str()));
        // R leaves the corner out, and quotes the names alone.
        let is_from_r = cakes.iter().all(|cake| {
            cake.fields.len() == self.fields.len() + 1
                && cake.fields[0].is_quoted
                && !cake.fields[1].is_quoted
        });
        let is_corner = word != stem(second) || second.is_number();
        let names_by_heading = if TITLE_WORDS.contains(&word.as_str()) {
            !is_numbered(corner) && (heads_slices || (is_as_wide && separator != ' '))
        } else {
            NAME_HEADINGS.contains(&word.as_str())
                && (heads_slices || is_as_wide || separator != ' ')
        };
        is_from_r || (is_corner && names_by_heading)
    }

    /// Refuses a header which says that some column of numbers is not slices.
    fn check_headings(
        &self,
        names: usize,
        indent: usize,
        cakes: &[Surveyed],
        separator: char,
    ) -> Result<(), Problem> {
        let width = cakes
            .iter()
            .map(|cake| cake.fields.len())
            .max()
            .unwrap_or(0);
        if self.fields.len() != width && (separator == ' ' || self.fields.len() < width) {
            return Ok(());
        }
        let headings = &self.fields[names.min(width)..width];
        let problem = |index: usize, message: String| {
            Err(Problem::at(
                self.row.line,
                indent + names + index + 1,
                message,
            ))
        };
        let numbered: Vec<String> = headings
            .iter()
            .filter(|field| is_numbered(field))
            .map(stem)
            .collect();
        let series = numbered
            .first()
            .filter(|&first| numbered.len() > 1 && numbered.iter().all(|stem| stem == first));
        if series.is_some_and(|stem| stem == "cake") {
            return problem(
                0,
                "the header has a cake in each column; transpose the table, to one cake a row"
                    .to_owned(),
            );
        }
        let is_odd = |field: &Field| {
            is_total(field)
                || series.is_some_and(|series| field.is_text() && stem(field) != *series)
        };
        match headings.iter().position(is_odd) {
            Some(index) => {
                let fix = if names + index == 0 {
                    "head it `name` if it names the cakes, or else remove it"
                } else {
                    "remove it"
                };
                problem(
                    index,
                    format!(
                        "the column {} does not seem to hold slices; {fix}",
                        quoted(headings[index].text)
                    ),
                )
            }
            None => Ok(()),
        }
    }
}
