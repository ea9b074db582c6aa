//! The table in which a teacher sets marks and main files, each with its reason.

use super::{Download, Student};
use crate::outcome::{Adjustment, AdjustmentError};
use crate::rules::{Rules, encoding_advice};
use cake_game::wording::quoted;
use cake_plan::input::{InputError, Row, Table};
use cake_plan::players::Unplayable;
use std::collections::BTreeMap;
use std::io::Read;

const LIMIT_MIB: u64 = 4;

/// The adjustments of a class, by the ids of their entries.
pub type Adjustments = BTreeMap<String, Adjustment>;

/// Each message is worded to follow the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum AdjustmentsError {
    #[error("{0}{advice}", advice = encoding_advice(.0))]
    Unreadable(#[from] InputError),
    #[error("no row has the headings `entry`, `reason`, and `mark` or `main`")]
    NoHeadings,
    #[error("line {line}: {problem}")]
    Row { line: usize, problem: RowProblem },
}

#[derive(Debug, thiserror::Error)]
pub enum RowProblem {
    #[error("{} is not the entry, id, email or name of exactly one student; take the entry from marks.csv", quoted(.0))]
    NoSuchEntry(String),
    #[error("{} is in an earlier row too", quoted(.0))]
    Repeated(String),
    #[error("it has more fields than the headings; put a reason with a comma in quotes")]
    TooManyFields,
    #[error("it sets neither `mark` nor `main`")]
    Empty,
    #[error("{0} handed nothing in, so there is no main file to set")]
    NoHandIn(String),
    #[error("that file cannot play: {0}")]
    Main(Unplayable),
    #[error(transparent)]
    Value(#[from] AdjustmentError),
}

/// The places of the columns.
struct Columns {
    entry: usize,
    reason: usize,
    mark: Option<usize>,
    main: Option<usize>,
    /// How many columns there are, up to the last that has a heading.
    width: usize,
}

impl Columns {
    fn of(row: &Row) -> Option<Self> {
        let place = |heading: &str| {
            row.cells()
                .position(|cell| cell.eq_ignore_ascii_case(heading))
        };
        let headings = Vec::from_iter(row.cells());
        let columns = Columns {
            entry: place("entry")?,
            reason: place("reason")?,
            mark: place("mark"),
            main: place("main"),
            width: 1 + headings.iter().rposition(|cell| !cell.is_empty())?,
        };
        columns.mark.or(columns.main).and(Some(columns))
    }
}

impl Download {
    /// Reads a table of adjustments, and checks each against the hand-in that it is for.
    pub fn read_adjustments(
        &self,
        source: impl Read,
        rules: &Rules,
    ) -> Result<Adjustments, AdjustmentsError> {
        let table = Table::read(source, rules.live.encoding, LIMIT_MIB)?;
        let found = table.rows_under(Columns::of)?;
        let (columns, rows) = found.ok_or(AdjustmentsError::NoHeadings)?;
        let mut adjustments = Adjustments::new();
        for row in rows.below.iter().filter(|row| Columns::of(row).is_none()) {
            let add = self
                .adjustment_in(row, &columns, rules)
                .and_then(|(entry, adjustment)| {
                    match adjustments.insert(entry.to_owned(), adjustment) {
                        Some(_) => Err(RowProblem::Repeated(entry.to_owned())),
                        None => Ok(()),
                    }
                });
            let line = row.line;
            add.map_err(|problem| AdjustmentsError::Row { line, problem })?;
        }
        Ok(adjustments)
    }

    /// Gives each student their adjustment, in place of any that the download has for them.
    pub fn adjust(&mut self, adjustments: &Adjustments) {
        for student in &mut self.students {
            if let Some(adjustment) = adjustments.get(&student.entry) {
                student.adjustment = Some(adjustment.clone());
            }
        }
    }

    fn adjustment_in(
        &self,
        row: &Row,
        columns: &Columns,
        rules: &Rules,
    ) -> Result<(&str, Adjustment), RowProblem> {
        if row.cells().skip(columns.width).any(|cell| !cell.is_empty()) {
            return Err(RowProblem::TooManyFields);
        }
        let typed = row.cell(columns.entry);
        let student = self.student_named(typed);
        let student = student.ok_or_else(|| RowProblem::NoSuchEntry(typed.to_owned()))?;
        let fields = [columns.mark, columns.main, Some(columns.reason)];
        let fields = fields.map(|column| column.map_or("", |column| row.cell(column)));
        let adjustment = Adjustment::parse(fields, rules)?;
        match &adjustment.main {
            None if adjustment.mark.is_none() => return Err(RowProblem::Empty),
            None => {}
            Some(main) => {
                let bot = student.content(Some(main));
                let bot = bot.ok_or_else(|| RowProblem::NoHandIn(student.entry.clone()))?;
                bot.map_err(RowProblem::Main)?;
            }
        }
        Ok((&student.entry, adjustment))
    }

    fn student_named(&self, typed: &str) -> Option<&Student> {
        let typed = Some(typed.to_lowercase()).filter(|typed| !typed.is_empty())?;
        if let Some(student) = self.students.iter().find(|student| student.entry == typed) {
            return Some(student);
        }
        let is_named = |student: &&Student| {
            let mut names = [&student.id, &student.email, &student.name].into_iter();
            names.any(|name| name.to_lowercase() == typed)
        };
        let mut named = self.students.iter().filter(is_named);
        named.next().filter(|_| named.next().is_none())
    }
}
