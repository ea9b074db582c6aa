//! Finds the headings of a list of people, and reads a person from each row below them.

use super::{PeopleError, Person, RowProblem};
use crate::rules::NamedColumns;
use cake_plan::input::Row;
use cake_plan::text::escape::printable;
use std::cmp::Reverse;

pub const LONGEST_FIELD: usize = 200;
/// The headings are looked for in this many rows.
const MOST_TITLE_ROWS: usize = 50;

/// The headings of each kind of column, without case, spaces or punctuation.
struct Headings {
    name: &'static str,
    given_name: &'static str,
    family_name: &'static str,
    email: &'static str,
    id: &'static str,
}

/// Stores of format 3 know people by these columns, so they come first and may not change.
const USUAL: Headings = Headings {
    name: "name fullname student studentname",
    given_name: "firstname givenname forename",
    family_name: "lastname surname familyname",
    email: "email emailaddress mail",
    id: "id studentid idnumber studentnumber username",
};

const FURTHER: Headings = Headings {
    name: "naam navn namn nom nombre nome",
    given_name: "vorname voornaam förnamn fornavn prénom imię",
    family_name: "nachname familienname achternaam efternamn etternavn nomdefamille \
        apellido apellidos cognome sobrenome nazwisko",
    email: "emailadresse emailadres epost courriel correo",
    id: "identifier matrikelnummer studentnummer",
};

/// The places of the columns that say who a person is.
pub struct Columns {
    /// The line of the headings.
    line: usize,
    /// How many cells the row of headings has.
    width: usize,
    /// The columns that make up the name, in their order.
    name_parts: Vec<usize>,
    /// A column that is headed only `name`. Beside a part of the name, it may hold the rest or the whole.
    plain_name: Option<usize>,
    email: Option<usize>,
    id: Option<usize>,
}

fn simplified(heading: &str) -> String {
    let lower = heading.to_lowercase();
    lower.replace(|c: char| !c.is_alphanumeric(), "")
}

/// The first column that has one of `headings`, which are separated by spaces.
fn find(row: &Row, headings: &str) -> Option<usize> {
    row.cells().position(|cell| {
        let simple = simplified(cell);
        // Under the wrong separator, `student;id` would pass for one heading.
        !cell.contains([',', ';', '\t', '|']) && headings.split(' ').any(|one| one == simple)
    })
}

/// Whether the row is a label with its value, such as `Teacher:, Ada`.
fn is_label(row: &Row) -> bool {
    let is_value = |cell: &str| !cell.is_empty() && !cell.ends_with(':');
    row.cell(0).ends_with(':') && row.cells().any(is_value)
}

impl Columns {
    /// The headings are the row that names the most columns, above the first person's email address.
    /// So a title such as `Name:, Algorithms` is passed over.
    pub fn find(rows: &[Row], named: &NamedColumns) -> Option<Self> {
        let may_be_title = |row: &&Row| is_label(row) || !row.cells().any(|it| it.contains('@'));
        let first = rows.iter().position(|row| Self::of(row, named).is_some())?;
        let later = rows[first + 1..].iter().take_while(may_be_title);
        let candidates = [&rows[first]].into_iter().chain(later);
        let ranked = candidates.take(MOST_TITLE_ROWS).filter_map(|row| {
            let columns = Self::of(row, named)?;
            Some(((Reverse(columns.count()), is_label(row)), columns))
        });
        let best = ranked.min_by_key(|(rank, _)| *rank);
        best.map(|(_, columns)| columns)
    }

    /// The columns by which a store of format 3 knows the people of these rows.
    pub fn of_format_3(rows: &[Row]) -> Option<Self> {
        let mut columns = rows.iter().find_map(|row| {
            Some(Self::with_headings(row, &[USUAL])).filter(|found| found.count() > 0)
        })?;
        let headings = rows.iter().find(|row| row.line == columns.line)?;
        if let Some(name) = columns.plain_name.take()
            && find(headings, USUAL.family_name).is_none()
        {
            columns.name_parts = vec![name];
        }
        Some(columns)
    }

    fn of(row: &Row, named: &NamedColumns) -> Option<Self> {
        let place = |heading: &String| {
            let wanted = heading.trim().to_lowercase();
            row.cells().position(|cell| cell.to_lowercase() == wanted)
        };
        let mut columns = Self::with_headings(row, &[USUAL, FURTHER]);
        if !named.name.is_empty() {
            columns.name_parts = named.name.iter().map(place).collect::<Option<_>>()?;
            columns.plain_name = None;
        }
        if let Some(heading) = &named.email {
            columns.email = Some(place(heading)?);
        }
        if let Some(heading) = &named.id {
            columns.id = Some(place(heading)?);
        }
        (columns.count() > 0).then_some(columns)
    }

    fn with_headings(row: &Row, lists: &[Headings]) -> Self {
        let column = |kind: fn(&Headings) -> &'static str| {
            lists.iter().find_map(|list| find(row, kind(list)))
        };
        let name = column(|list| list.name);
        let given = column(|list| list.given_name);
        let family = column(|list| list.family_name);
        let parts = match given {
            Some(_) => [given, family.or(name)],
            None => [name, family],
        };
        Columns {
            line: row.line,
            width: row.cells().count(),
            name_parts: parts.into_iter().flatten().collect(),
            plain_name: name.filter(|_| parts.contains(&name)),
            email: column(|list| list.email),
            id: column(|list| list.id),
        }
    }

    /// How many columns were recognised.
    pub fn count(&self) -> usize {
        self.name_parts.len() + self.email.iter().chain(&self.id).count()
    }

    pub fn is_only_a_name(&self) -> bool {
        self.width == 1 && self.name_parts.len() == 1
    }

    /// The rows below the headings, without rules, repeated headings, and Canvas's rows about points.
    pub fn rows_of_people<'a>(&self, rows: &'a [Row]) -> impl Iterator<Item = &'a Row> + use<'a> {
        let (above, mut below) = rows.split_at(rows.partition_point(|row| row.line <= self.line));
        let is_of_points = |row: &Row| simplified(row.cell(0)) == "pointspossible";
        let first_named = below.iter().position(|row| !row.cell(0).is_empty());
        if let Some(place) = first_named.filter(|&place| is_of_points(&below[place])) {
            below = &below[place + 1..];
        }
        let headings = above.last();
        below.iter().filter(move |row| {
            let is_repeat = headings.is_some_and(|first| first.cells().eq(row.cells()));
            !is_repeat && row.cells().any(|cell| cell.contains(char::is_alphanumeric))
        })
    }

    pub fn person(&self, row: &Row) -> Result<Person, PeopleError> {
        let line = row.line;
        let refuse = |problem| Err(PeopleError::Row { line, problem });
        if row.cells().skip(self.width).any(|cell| !cell.is_empty()) {
            return refuse(RowProblem::TooManyFields);
        }
        if Self::with_headings(row, &[USUAL, FURTHER]).count() > self.count() {
            return refuse(RowProblem::SecondHeadings {
                first_line: self.line,
            });
        }
        let fields = self.fields(row);
        if (fields.iter()).any(|field| field.chars().count() > LONGEST_FIELD) {
            return refuse(RowProblem::FieldTooLong);
        }
        match Person::new(fields) {
            Some(person) => Ok(person),
            None => refuse(RowProblem::Nameless),
        }
    }

    /// The name, the email and the id, each of which may be empty.
    pub fn fields(&self, row: &Row) -> [String; 3] {
        let words = |columns: &[usize]| {
            let cells = columns.iter().map(|&column| row.cell(column));
            Vec::from_iter(cells.flat_map(str::split_whitespace))
        };
        let mut name = words(&self.name_parts);
        let plain = words(self.plain_name.as_slice());
        let is_whole = plain.len() > 1 && name.iter().all(|word| plain.contains(word));
        if is_whole {
            name = plain;
        }
        let email = words(self.email.as_slice());
        let id = words(self.id.as_slice());
        [name, email, id].map(|words| printable(&words.join(" ")))
    }

    /// The heading of the column of emails, as the list spells it.
    pub fn email_heading<'a>(&self, rows: &'a [Row]) -> Option<&'a str> {
        let headings = rows.iter().find(|row| row.line == self.line)?;
        Some(headings.cell(self.email?))
    }
}
