//! The list of a class, as a spreadsheet or a course system saves it.

mod columns;
#[cfg(test)]
mod tests;

use crate::rules::{LiveRules, NamedColumns};
use cake_game::wording::quoted;
use cake_plan::input::{Encoding, InputError, Row, Table};
use cake_runner::bots::entry::{id_of, with_suffix};
use columns::{Columns, LONGEST_FIELD};
use std::collections::HashMap;

/// The teacher's page lists them all, and their results are held in memory.
const MOST_PEOPLE: usize = 500;
pub(crate) const LIMIT_MIB: u64 = 4;
/// The encoding in which a store of format 3 has most names that were not saved as UTF-8.
const WESTERN: &str = "windows-1252";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub name: String,
    /// The email and the id may each be empty.
    pub email: String,
    pub id: String,
    /// This is made from the name, for use in routes and file names.
    pub entry: String,
    pub(crate) key: String,
    /// The keys under which a store of format 3 may know the person of this row.
    pub(crate) former_keys: Vec<String>,
}

/// Each message is worded to follow the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum PeopleError {
    #[error("{0}{advice}", advice = crate::rules::encoding_advice(.0))]
    Unreadable(#[from] InputError),
    #[error(
        "no row has a heading `name`, `first name`, `email` or `id`. Add such a row, or name its \
         columns under [live] in the rules, as in \
         `columns = {{ name = [\"Given\", \"Family\"], email = \"Address\", id = \"Number\" }}`"
    )]
    NoHeadings,
    #[error("no row has all the headings that `live.columns` names")]
    NoNamedHeadings,
    #[error("nobody is listed under its headings")]
    Nobody,
    #[error("line {line}: {problem}")]
    Row { line: usize, problem: RowProblem },
}

/// What is wrong with one row of the list.
#[derive(Debug, thiserror::Error)]
pub enum RowProblem {
    #[error(
        "{} is on line {first_line} too; tell two people apart by a column `email` or `id`",
        quoted(key)
    )]
    ListedTwice { key: String, first_line: usize },
    #[error("a league has {MOST_PEOPLE} people at most")]
    TooManyPeople,
    #[error("it has more fields than the headings; put a name with a comma in quotes")]
    TooManyFields,
    #[error("a field has more than {LONGEST_FIELD} characters")]
    FieldTooLong,
    #[error("it has headings, and so has line {first_line}; keep one row of headings, at the top")]
    SecondHeadings { first_line: usize },
    #[error("it has no name, email or id")]
    Nameless,
    #[error(
        "{} is no email address; put a name with a comma in quotes. If the row is right as it is, \
         add `columns.email = {heading:?}` under [live] in the rules",
        quoted(email)
    )]
    NoAddress { email: String, heading: String },
}

impl Person {
    /// Returns `None` if the name, the email and the id are all empty.
    fn new([name, email, id]: [String; 3]) -> Option<Self> {
        let first_of = |fields: [&String; 3]| fields.into_iter().find(|it| !it.is_empty()).cloned();
        Some(Person {
            // A spreadsheet drops an id's leading zeros, so an email comes first.
            key: first_of([&email, &id, &name])?.to_lowercase(),
            name: first_of([&name, &email, &id])?,
            email,
            id,
            entry: String::new(),
            former_keys: Vec::new(),
        })
    }

    /// Their uploads, alias and link belong to this. It is their email, or else their id, or else
    /// their name, as the league first knew it.
    pub fn key(&self) -> &str {
        &self.key
    }
}

/// The people come in the file's order. Other columns, empty rows and titles are passed over.
pub fn read_people(bytes: &[u8], rules: &LiveRules) -> Result<Vec<Person>, PeopleError> {
    let mut people = read_in(bytes, rules.encoding, &rules.columns)?;
    if rules.encoding.is_some()
        && let Ok(garbled) = read_in(bytes, WESTERN.parse().ok(), &rules.columns)
        && garbled.len() == people.len()
    {
        for (person, garbled) in people.iter_mut().zip(garbled) {
            person.former_keys.extend(garbled.former_keys);
        }
    }
    name_entries(&mut people);
    Ok(people)
}

/// The table is cut at the separator under which the most headings are found.
fn read_in(
    bytes: &[u8],
    encoding: Option<Encoding>,
    named: &NamedColumns,
) -> Result<Vec<Person>, PeopleError> {
    let table = Table::read(bytes, encoding, LIMIT_MIB)?;
    let mut best: Option<(Columns, Vec<Row>)> = None;
    let mut bad_quote = None;
    for separator in table.separators() {
        let rows = match table.rows(separator) {
            Ok(rows) => Vec::from_iter(rows),
            Err(error) => {
                bad_quote = Some(error);
                continue;
            }
        };
        let most = best.as_ref().map_or(0, |(columns, _)| columns.count());
        if let Some(columns) = Columns::find(&rows, named).filter(|found| found.count() > most) {
            best = Some((columns, rows));
        }
    }
    let Some((columns, mut rows)) = best else {
        return Err(match bad_quote {
            Some(error) => error.into(),
            None if *named == NamedColumns::default() => PeopleError::NoHeadings,
            None => PeopleError::NoNamedHeadings,
        });
    };
    if columns.is_only_a_name() {
        // The table has no separator, so a comma is a part of a name.
        rows = table.rows('\t')?.collect();
    }
    people_of(&rows, &columns, named)
}

fn people_of(
    rows: &[Row],
    columns: &Columns,
    named: &NamedColumns,
) -> Result<Vec<Person>, PeopleError> {
    let former_columns = Columns::of_format_3(rows);
    let mut people = Vec::new();
    let mut lines = HashMap::new();
    for row in columns.rows_of_people(rows) {
        let line = row.line;
        let refuse = |problem| Err(PeopleError::Row { line, problem });
        let mut person = columns.person(row)?;
        let is_address = person.email.is_empty() || person.email.contains('@');
        if !is_address && named.email.is_none() {
            return refuse(RowProblem::NoAddress {
                email: person.email,
                heading: columns.email_heading(rows).unwrap_or_default().to_owned(),
            });
        }
        if let Some(first_line) = lines.insert(person.key.clone(), line) {
            let key = person.key;
            return refuse(RowProblem::ListedTwice { key, first_line });
        }
        if people.len() == MOST_PEOPLE {
            return refuse(RowProblem::TooManyPeople);
        }
        let former = (former_columns.as_ref()).and_then(|former| Person::new(former.fields(row)));
        person.former_keys.extend(former.map(|former| former.key));
        people.push(person);
    }
    match people.is_empty() {
        true => Err(PeopleError::Nobody),
        false => Ok(people),
    }
}

/// People of one name are told apart by their keys.
pub(crate) fn name_entries(people: &mut [Person]) {
    let plain = Vec::from_iter(people.iter().map(|person| id_of(&person.name)));
    for (person, entry) in people.iter_mut().zip(&plain) {
        person.entry = match plain.iter().filter(|other| *other == entry).count() {
            1 => entry.clone(),
            _ => with_suffix(entry, person.key.as_bytes()),
        };
    }
}
