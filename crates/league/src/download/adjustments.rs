//! The table in which a teacher sets marks and main files, each with its reason.

use super::{Download, Student};
use crate::outcome::{Adjustment, AdjustmentError};
use crate::rules::{Rules, encoding_advice};
use cake_game::wording::quoted;
use cake_plan::input::{InputError, Row, Table};
use cake_plan::players::Unplayable;
use cake_runner::bots::entry::id_of;
use serde::{Deserialize, Serialize};
use std::io::Read;

const LIMIT_MIB: u64 = 4;

/// An adjustment, with the student whom it is for. Teachers keep these, so no field may be renamed.
#[derive(Serialize, Deserialize)]
pub struct Adjusted {
    entry: String,
    id: String,
    email: String,
    adjustment: Adjustment,
}

impl Adjusted {
    /// An entry's id may change, or pass to a namesake, when somebody hands in. So it decides only if
    /// neither an id nor an email can.
    fn is_for(&self, student: &Student) -> bool {
        let pairs = [(&self.id, &student.id), (&self.email, &student.email)];
        let known = pairs.iter().filter(|(a, b)| !a.is_empty() && !b.is_empty());
        let matches = known.map(|(a, b)| a.eq_ignore_ascii_case(b));
        matches
            .reduce(|a, b| a && b)
            .unwrap_or(self.entry == student.entry)
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the last marking had an adjustment for {}, who cannot be found among these students; give --adjust \
     again, with the adjustments that are to hold",
    quoted(.0)
)]
pub struct AdjustedStudentGone(String);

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
    #[error("{} is not the entry, id, email or name of exactly one student; take it from marks.csv, and give the id or the email where students share a name", quoted(.0))]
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
    ) -> Result<Vec<Adjusted>, AdjustmentsError> {
        let table = Table::read(source, rules.live.encoding, LIMIT_MIB)?;
        let found = table.rows_under(Columns::of)?;
        let (columns, rows) = found.ok_or(AdjustmentsError::NoHeadings)?;
        let mut all = Vec::<Adjusted>::new();
        for row in rows.below.iter().filter(|row| Columns::of(row).is_none()) {
            let line = row.line;
            let refuse = |problem| AdjustmentsError::Row { line, problem };
            let new = self.adjustment_in(row, &columns, rules).map_err(refuse)?;
            if all.iter().any(|earlier| earlier.entry == new.entry) {
                return Err(refuse(RowProblem::Repeated(new.entry)));
            }
            all.push(new);
        }
        Ok(all)
    }

    /// Gives each student their adjustment, in place of any that the download has for them.
    pub fn adjust(&mut self, all: &[Adjusted]) -> Result<(), AdjustedStudentGone> {
        for adjusted in all {
            let mut found =
                Vec::from_iter(self.students.iter_mut().filter(|it| adjusted.is_for(it)));
            if found.len() > 1 {
                // Several students have a placeholder for an id.
                found.retain(|student| student.entry == adjusted.entry);
            }
            let student = found
                .pop()
                .ok_or_else(|| AdjustedStudentGone(adjusted.entry.clone()))?;
            student.adjustment = Some(adjusted.adjustment.clone());
            student.released_mark = None;
        }
        Ok(())
    }

    fn adjustment_in(
        &self,
        row: &Row,
        columns: &Columns,
        rules: &Rules,
    ) -> Result<Adjusted, RowProblem> {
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
        Ok(Adjusted {
            entry: student.entry.clone(),
            id: student.id.clone(),
            email: student.email.clone(),
            adjustment,
        })
    }

    fn student_named(&self, typed: &str) -> Option<&Student> {
        let typed = Some(typed.to_lowercase()).filter(|typed| !typed.is_empty())?;
        if let Some(student) = self.students.iter().find(|student| student.entry == typed) {
            // When the table was written, this may have been the entry of the namesake.
            let is_namesake = |other: &Student| other.entry != typed && id_of(&other.name) == typed;
            let has_other_name = !student.id.is_empty() || !student.email.is_empty();
            return Some(student)
                .filter(|_| !has_other_name || !self.students.iter().any(is_namesake));
        }
        let is_named = |student: &&Student| {
            let mut names = [&student.id, &student.email, &student.name].into_iter();
            names.any(|name| name.to_lowercase() == typed)
        };
        let mut named = self.students.iter().filter(is_named);
        named.next().filter(|_| named.next().is_none())
    }
}
