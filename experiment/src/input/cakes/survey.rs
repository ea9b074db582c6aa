//! Tells what a row near the top of a table is: a title, a header or a cake.

use super::Problem;
use super::fields::{Field, Row, SEPARATORS};
use cake_game::wording::quoted;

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

pub struct Surveyed<'a> {
    pub row: Row<'a>,
    pub fields: Vec<Field<'a>>,
}

pub fn counts_from(fields: &[Field], from: usize) -> bool {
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
    pub fn numbers(&self) -> usize {
        self.fields.iter().filter(|field| field.is_number()).count()
    }

    pub fn indent(&self) -> usize {
        self.fields
            .iter()
            .take_while(|field| field.text.is_empty())
            .count()
    }

    pub fn starts_with_text(&self) -> bool {
        self.fields.first().is_some_and(Field::is_text)
    }

    /// `name,1,2,3`, or a data frame's `,0,1,2`.
    pub fn numbers_the_columns(&self, next: &Surveyed) -> bool {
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
    pub fn is_title_above(&self, next: &Surveyed, is_named: bool, separator: char) -> bool {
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
    pub fn doubt_as_title(&self) -> Result<Option<Problem>, Problem> {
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

    pub fn is_header(&self) -> bool {
        self.fields.len() > 1 && self.row.text.contains(char::is_alphanumeric)
    }

    pub fn heads_names(&self, cakes: &[Surveyed], separator: char) -> bool {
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
    pub fn check_headings(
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
