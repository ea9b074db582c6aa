//! The list of a class, as a spreadsheet saves it.

use cake_game::wording::quoted;
use cake_plan::input::{InputError, read_text};
use cake_plan::text::escape::printable;
use cake_runner::bots::entry::{id_of, with_suffix};
use std::collections::HashMap;

/// Every pair plays, and the results of all are held in memory.
const MOST_PEOPLE: usize = 500;
const LONGEST_FIELD: usize = 200;
const LIMIT_MIB: u64 = 4;
const SEPARATORS: [u8; 3] = *b",;\t";

/// The headings that course systems give each column, without case, spaces or punctuation.
const NAME: &[&str] = &["name", "fullname", "student", "studentname"];
const GIVEN_NAME: &[&str] = &["firstname", "givenname", "forename"];
const FAMILY_NAME: &[&str] = &["lastname", "surname", "familyname"];
const EMAIL: &[&str] = &["email", "emailaddress", "mail"];
const ID: &[&str] = &["id", "studentid", "idnumber", "studentnumber", "username"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub name: String,
    /// The email and the id may each be empty.
    pub email: String,
    pub id: String,
    /// This is made from the name, for use in routes and file names.
    pub entry: String,
}

/// Each message is worded to follow the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum PeopleError {
    #[error(transparent)]
    Unreadable(#[from] InputError),
    #[error(
        "no row of headings has `name`, `first name`, `email` or `id`; add one above the people"
    )]
    NoHeadings,
    #[error("nobody is listed under its headings")]
    Nobody,
    #[error("line {line}: {problem}")]
    Row { line: u64, problem: RowProblem },
}

/// What is wrong with one row of the list.
#[derive(Debug, thiserror::Error)]
pub enum RowProblem {
    #[error(
        "{} is on line {first_line} too; tell two people apart by a column `email` or `id`",
        quoted(key)
    )]
    ListedTwice { key: String, first_line: u64 },
    #[error("a league has {MOST_PEOPLE} people at most")]
    TooManyPeople,
    #[error("it has more fields than the headings; put a name with a comma in quotes")]
    TooManyFields,
    #[error("a field has more than {LONGEST_FIELD} characters; is a quote left open?")]
    FieldTooLong,
    #[error("it has no name, email or id")]
    Nameless,
}

impl Person {
    /// What their uploads are stored under. A spreadsheet drops an id's leading zeros, so an email
    /// comes first.
    pub fn key(&self) -> String {
        let known = [&self.email, &self.id]
            .into_iter()
            .find(|text| !text.is_empty());
        known.unwrap_or(&self.name).to_lowercase()
    }
}

/// The people come in the file's order. Other columns, empty rows and titles above the headings are passed over.
pub fn read_people(source: impl std::io::Read) -> Result<Vec<Person>, PeopleError> {
    let (text, _) = read_text(source, LIMIT_MIB)?;
    // The headings of a single column fit every separator, so its rows decide.
    let mut failure = None;
    for separator in SEPARATORS {
        match parse(&text, separator) {
            Ok(people) => return Ok(with_entries(people)),
            Err(PeopleError::NoHeadings) => {}
            Err(error) => _ = failure.get_or_insert(error),
        }
    }
    Err(failure.unwrap_or(PeopleError::NoHeadings))
}

fn parse(text: &str, separator: u8) -> Result<Vec<Person>, PeopleError> {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .delimiter(separator)
        .has_headers(false)
        .flexible(true);
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    let mut rows = rows.filter(|row| row.as_slice().contains(char::is_alphanumeric));
    let columns = rows.find_map(|row| Columns::of(&row));
    let columns = columns.ok_or(PeopleError::NoHeadings)?;
    let mut people = Vec::new();
    let mut lines = HashMap::new();
    for row in rows {
        let line = row.position().map_or(0, csv::Position::line);
        let at_line = |problem| PeopleError::Row { line, problem };
        let person = columns.person(&row).map_err(at_line)?;
        let key = person.key();
        if let Some(first_line) = lines.insert(key.clone(), line) {
            return Err(at_line(RowProblem::ListedTwice { key, first_line }));
        }
        if people.len() == MOST_PEOPLE {
            return Err(at_line(RowProblem::TooManyPeople));
        }
        people.push(person);
    }
    match people.is_empty() {
        true => Err(PeopleError::Nobody),
        false => Ok(people),
    }
}

struct Columns {
    count: usize,
    /// The columns that make up the name, in their order.
    name: Vec<usize>,
    email: Option<usize>,
    id: Option<usize>,
}

impl Columns {
    fn of(row: &csv::StringRecord) -> Option<Self> {
        let plain = |text: &str| {
            text.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        // Under the wrong separator, `student;id` would pass for one heading.
        let whole = |text: &str| !text.bytes().any(|byte| SEPARATORS.contains(&byte));
        let find = |headings: &[&str]| {
            (row.iter()).position(|text| whole(text.trim()) && headings.contains(&&*plain(text)))
        };
        let name = match (find(NAME), find(GIVEN_NAME), find(FAMILY_NAME)) {
            (Some(name), _, None) => vec![name],
            (name, given, family) => given.or(name).into_iter().chain(family).collect(),
        };
        let columns = Columns {
            count: row.len(),
            name,
            email: find(EMAIL),
            id: find(ID),
        };
        (!columns.name.is_empty() || columns.email.or(columns.id).is_some()).then_some(columns)
    }

    fn person(&self, row: &csv::StringRecord) -> Result<Person, RowProblem> {
        if row
            .iter()
            .skip(self.count)
            .any(|field| !field.trim().is_empty())
        {
            return Err(RowProblem::TooManyFields);
        }
        let text = |columns: &[usize]| {
            let fields = columns.iter().filter_map(|&column| row.get(column));
            let text = Vec::from_iter(fields.flat_map(str::split_whitespace)).join(" ");
            match text.chars().count() <= LONGEST_FIELD {
                true => Ok(printable(&text)),
                false => Err(RowProblem::FieldTooLong),
            }
        };
        let email = text(self.email.as_slice())?;
        let id = text(self.id.as_slice())?;
        let names = [text(&self.name)?, email.clone(), id.clone()];
        let name = names.into_iter().find(|name| !name.is_empty());
        Ok(Person {
            name: name.ok_or(RowProblem::Nameless)?,
            email,
            id,
            entry: String::new(),
        })
    }
}

fn with_entries(mut people: Vec<Person>) -> Vec<Person> {
    let plain = Vec::from_iter(people.iter().map(|person| id_of(&person.name)));
    for (person, entry) in people.iter_mut().zip(&plain) {
        person.entry = match plain.iter().filter(|other| *other == entry).count() {
            1 => entry.clone(),
            _ => with_suffix(entry, person.key().as_bytes()),
        };
    }
    people
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: impl AsRef<[u8]>) -> Result<Vec<[String; 3]>, String> {
        let people = read_people(text.as_ref()).map_err(|error| error.to_string())?;
        Ok(Vec::from_iter(people.iter().map(|one| {
            [one.name.clone(), one.key(), one.entry.clone()]
        })))
    }

    #[test]
    fn every_way_of_saving_a_class_gives_the_same_people() {
        let expected =
            read("name,email\nZoë Müller,zoe@a.example\nAl Turing,al@a.example\n").unwrap();
        assert_eq!(expected[0], ["Zoë Müller", "zoe@a.example", "zoe-muller"]);
        for text in [
            "\u{feff}Name;E-mail\r\nZoë Müller;Zoe@a.example\r\nAl Turing;al@a.example\r\n;\r\n---;\r\n".as_bytes(),
            b"sep=;\nName;Email;\nZo\xeb M\xfcller;zoe@a.example;\n\nAl  Turing ; al@a.example;",
            "Class of 2030\t\t\t\nSurname\tFirst name\tID number\tEmail address\nMüller\tZoë\t007\tzoe@a.example\nTuring\tAl\t\tal@a.example".as_bytes(),
            "\"Group\",\"Full name\",\"email\"\r\"A, B\",\"Zoë Müller\",zoe@a.example\r,\"Al\nTuring\",al@a.example".as_bytes(),
        ] {
            assert_eq!(read(text).as_ref(), Ok(&expected));
        }
        assert_eq!(read("Name\nTuring, Al\n").unwrap()[0][0], "Turing, Al");
        assert_eq!(read("student;id\nAl;7\n").unwrap()[0][..2], ["Al", "7"]);
    }

    #[test]
    fn namesakes_get_entries_of_their_own() {
        let people = read("name,id\nLi Wei,1\nLi Wei,2\n").unwrap();
        assert!(people[0][2] != people[1][2] && people[0][2].starts_with("li-wei-"));
    }

    #[test]
    fn what_is_ambiguous_is_named() {
        let crowd = (0..=MOST_PEOPLE).fold("id\n".to_owned(), |text, id| format!("{text}{id}\n"));
        for (text, part) in [
            ("Ada\nBob\n", "no row of headings"),
            ("name\n\n", "nobody"),
            ("name\nAda\nBob\nADA\n", "line 4: `ada` is on line 2 too"),
            (
                "name,email\nTuring, Al,al@a.example\n",
                "line 2: it has more fields",
            ),
            ("name,group\n,B\n", "line 2: it has no name"),
            ("PK\u{3}\u{4}", "save it as CSV"),
            (&crowd, "500 people at most"),
        ] {
            assert!(read(text).unwrap_err().contains(part), "{:?}", read(text));
        }
    }
}
