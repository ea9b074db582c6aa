//! Finds the row of a gradebook that belongs to a hand-in.

use super::super::{Layout, Student};
use super::columns::Columns;
use cake_plan::input::Row;
use cake_runner::bots::entry::id_of;
use std::collections::HashMap;

/// A text that two rows share finds neither.
#[derive(Default)]
struct Index<'a>(HashMap<String, Option<&'a Row>>);

impl<'a> Index<'a> {
    fn add(&mut self, text: &str, row: &'a Row) {
        if !text.is_empty() {
            let found = self.0.entry(text.to_lowercase()).or_insert(Some(row));
            *found = found.filter(|other| other.line == row.line);
        }
    }

    fn get(&self, text: &str) -> Option<&'a Row> {
        *self.0.get(&text.to_lowercase())?
    }
}

pub struct RowFinder<'a> {
    columns: &'a Columns,
    by_key: Index<'a>,
    by_other_name: Index<'a>,
    by_words: Index<'a>,
}

impl<'a> RowFinder<'a> {
    pub fn new(columns: &'a Columns, rows: &[&'a Row]) -> Self {
        let mut finder = RowFinder {
            columns,
            by_key: Index::default(),
            by_other_name: Index::default(),
            by_words: Index::default(),
        };
        for &row in rows {
            finder.by_key.add(columns.key_of(row), row);
            finder.by_words.add(&words_of(&columns.name(row)), row);
            for text in columns.other_names(row) {
                finder.by_other_name.add(text, row);
            }
        }
        finder
    }

    /// A hand-in from another system is found by its email, or else its id, or else its name.
    pub fn row_of(&self, student: &Student, download: Layout) -> Option<&'a Row> {
        let id = match download {
            _ if student.is_stray => "",
            Layout::Gradescope if download == self.columns.system => {
                return self.by_key.get(&student.email);
            }
            _ if download == self.columns.system => return self.by_key.get(&student.id),
            // Their numbers mean nothing in another system.
            Layout::Canvas | Layout::Moodle => "",
            _ => &student.id,
        };
        let by_mark = [&student.email, id]
            .into_iter()
            .find_map(|it| self.by_other_name.get(it));
        if by_mark.is_some() {
            return by_mark;
        }
        // A plain file may be named after a username.
        let row = self
            .by_other_name
            .get(&student.name)
            .filter(|_| student.name != student.id);
        let row = row.or_else(|| self.by_words.get(&words_of(&student.name)))?;
        let has_other_email = !student.email.is_empty() && !self.columns.email(row).is_empty();
        let is_id = |text: &&str| !text.is_empty() && !text.contains('@');
        let has_other_id = !id.is_empty() && self.columns.other_names(row).iter().any(is_id);
        Some(row).filter(|_| !has_other_email && !has_other_id)
    }
}

/// A name is the same whichever of its parts comes first.
fn words_of(name: &str) -> String {
    let id = id_of(name);
    let mut words = Vec::from_iter(id.split(['-', '_']));
    words.sort_unstable();
    words.join(" ")
}
