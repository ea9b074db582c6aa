//! A course system's export of its gradebook, which is written back with the marks filled in.

mod columns;
mod finder;

use super::{Download, Layout, Student};
use crate::outcome::decimal;
use crate::rules::{Rules, encoding_advice};
use cake_game::wording::quoted;
use cake_plan::input::{HeadedRows, InputError, Row, Table, read_bytes};
use cake_plan::text::escape::csv_guarded;
use cake_plan::text::units::listed;
use columns::{Columns, MarkColumn};
use finder::RowFinder;
use std::collections::{BTreeMap, HashMap};
use std::io::Read;

const LIMIT_MIB: u64 = 16;
const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";
const UTF_16_MARK: &[u8] = b"\xff\xfe";
const WORKBOOK_MARK: &[u8] = b"PK\x03\x04";
/// Canvas has this in place of the mark of a student who is excused.
const EXCUSED: &str = "EX";

/// Each message is worded to follow the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum GradebookError {
    #[error("{0}{advice}", advice = encoding_advice(.0))]
    Unreadable(#[from] InputError),
    #[error(
        "no row has the headings of a gradebook: `Student` and `ID` in Canvas, `Identifier` and `Grade` \
         in Moodle, `Last Name` and `Username` in Blackboard, or `Email` and `Total Score` in Gradescope. \
         For a Moodle worksheet in another language, name its column of grades with --column"
    )]
    NoHeadings,
    #[error(
        "it holds the grades of a whole Moodle course. Give the assignment's grading worksheet, which \
         Moodle offers once the feedback type `Offline grading worksheet` is switched on"
    )]
    MoodleCourse,
    #[error("{}", which_column(headings))]
    WhichColumn { headings: Vec<String> },
    #[error("line {line}: {} is on line {first_line} too", quoted(key))]
    ListedTwice {
        key: String,
        line: usize,
        first_line: usize,
    },
    #[error(
        "line {line}: {first} and {second} both belong to this student; take one of them out of the hand-ins"
    )]
    TwoHandIns {
        line: usize,
        first: String,
        second: String,
    },
    #[error(
        "it lists none of the students who handed in; export it from the same assignment as the hand-ins"
    )]
    OtherClass,
    #[error("the column for the marks is out of {}, which is no clear number of points", quoted(.0))]
    Points(String),
}

fn which_column(headings: &[String]) -> String {
    let headings = Vec::from_iter(headings.iter().map(|heading| quoted(heading).to_string()));
    match headings.is_empty() {
        true => "it has no column for an assignment; name the column for the marks with --column"
            .to_owned(),
        false => format!(
            "name the column for the marks with --column; it has {}",
            listed(headings)
        ),
    }
}

pub struct Gradebook {
    columns: Columns,
    marks: MarkColumn,
    rows: HeadedRows,
    /// The byte-order mark that it is written with.
    byte_order_mark: &'static [u8],
    /// The id of each student's entry, by the line of their row.
    entries: HashMap<usize, String>,
}

pub struct FilledGradebook {
    pub bytes: Vec<u8>,
    /// Whole sentences on what the teacher should know before they upload it.
    pub notes: Vec<String>,
}

impl Gradebook {
    /// Reads the file, and joins it to the download. Its students get their full names, and those who
    /// handed nothing in are added. `column` names the column for the marks.
    pub fn read(
        source: impl Read,
        column: Option<&str>,
        rules: &Rules,
        download: &mut Download,
    ) -> Result<Self, GradebookError> {
        let bytes = read_bytes(source, LIMIT_MIB)?;
        let table = Table::read(&bytes[..], rules.live.encoding, LIMIT_MIB)?;
        let found = table.rows_under(|row| match Columns::is_of_moodle_course(row) {
            true => Some(Err(GradebookError::MoodleCourse)),
            false => Columns::of(row, download.layout, column).map(Ok),
        })?;
        let (columns, mut rows) = found.ok_or(GradebookError::NoHeadings)?;
        let columns = columns?;
        if bytes.starts_with(WORKBOOK_MARK) {
            rows.separator = ',';
        }
        let titles = Vec::from_iter(download.title.as_deref().into_iter().chain([&*rules.title]));
        let is_plain_utf8 = str::from_utf8(&bytes).is_ok() && !bytes.starts_with(UTF_8_MARK);
        let mut gradebook = Gradebook {
            marks: columns.of_marks(column, &titles, &rows.below)?,
            columns,
            rows,
            byte_order_mark: match bytes.starts_with(UTF_16_MARK) {
                true => UTF_16_MARK,
                false if is_plain_utf8 => b"",
                false => UTF_8_MARK,
            },
            entries: HashMap::new(),
        };
        for row in gradebook.rows_of_students()? {
            gradebook.columns.points(row, &gradebook.marks)?;
        }
        gradebook.entries = gradebook.join(download)?;
        Ok(gradebook)
    }

    fn rows_of_students(&self) -> Result<Vec<&Row>, GradebookError> {
        let mut lines = HashMap::new();
        let rows = self.rows.below.iter();
        let rows = Vec::from_iter(rows.filter(|row| !self.columns.key_of(row).is_empty()));
        for row in &rows {
            let key = self.columns.key_of(row).to_lowercase();
            if let Some(first_line) = lines.insert(key.clone(), row.line) {
                return Err(GradebookError::ListedTwice {
                    key,
                    line: row.line,
                    first_line,
                });
            }
        }
        Ok(rows)
    }

    /// Returns the id of each student's entry, by the line of their row.
    fn join(&self, download: &mut Download) -> Result<HashMap<usize, String>, GradebookError> {
        let columns = &self.columns;
        let rows = self.rows_of_students()?;
        let finder = RowFinder::new(columns, &rows);
        let mut entries = HashMap::new();
        for student in &mut download.students {
            let is_of_this_system = download.layout == columns.system && !student.is_stray;
            let Some(row) = finder.row_of(student, download.layout) else {
                continue;
            };
            if let Some(first) = entries.insert(row.line, student.entry.clone()) {
                let second = student.entry.clone();
                return Err(GradebookError::TwoHandIns {
                    line: row.line,
                    first,
                    second,
                });
            }
            let name = columns.name(row);
            for (own, listed) in [
                (&mut student.name, &*name),
                (&mut student.email, columns.email(row)),
            ] {
                if !listed.is_empty() {
                    listed.clone_into(own);
                }
            }
            if student.id.is_empty() {
                columns.id(row).clone_into(&mut student.id);
            }
            if is_of_this_system {
                student.lateness = columns.lateness(row).unwrap_or(student.lateness);
                student.remarks.extend(columns.remarks(row));
            }
        }
        if entries.is_empty() {
            return Err(GradebookError::OtherClass);
        }
        let is_absent =
            |row: &&Row| !entries.contains_key(&row.line) && !columns.is_test_student(row);
        let absent = Vec::from_iter(rows.into_iter().filter(is_absent));
        let student = |row: &&Row| Student {
            email: columns.email(row).to_owned(),
            ..Student::named(&columns.name(row), columns.id(row))
        };
        let added = download.add(absent.iter().map(student).collect());
        entries.extend(absent.iter().map(|row| row.line).zip(added));
        Ok(entries)
    }

    /// Writes `marks`, which are by entry and out of `full_marks`, into their column. They are scaled to
    /// the points that the gradebook has for it. Every other cell stays as it is.
    pub fn filled(&self, marks: &BTreeMap<&str, f64>, full_marks: f64) -> FilledGradebook {
        let place = self.marks.place;
        let mut unlisted = marks.clone();
        let mut replaced = Vec::new();
        let mut scale = None;
        let mut has_points = marks.is_empty();
        let mut table = Vec::new();
        for row in self.rows.above.iter().chain(&self.rows.below) {
            let mut cells = Vec::from_iter(row.untrimmed_cells().map(guarded));
            let entry = self.entries.get(&row.line);
            if let Some((entry, mark)) = entry.and_then(|entry| unlisted.remove_entry(&**entry))
                && !row.cell(place).eq_ignore_ascii_case(EXCUSED)
            {
                // The points were checked when the file was read.
                let points = self.columns.points(row, &self.marks).unwrap_or_default();
                has_points |= points.is_some();
                let points = points.unwrap_or(full_marks);
                let mark = (100.0 * mark * points / full_marks).round() / 100.0;
                scale = scale.or(Some(points).filter(|&points| points != full_marks));
                replaced.extend(
                    decimal(row.cell(place))
                        .filter(|&old| old != mark)
                        .map(|_| entry),
                );
                cells.resize(cells.len().max(place + 1), String::new());
                cells[place] = self.spelt(mark);
            }
            table.push(cells);
        }
        let mut notes = vec![format!(
            "The marks are in the column {} of the gradebook from {}.",
            quoted(self.columns.headings.cell(place)),
            self.columns.system.title()
        )];
        notes.extend(scale.map(|points| format!("They are scaled to its {points} points.")));
        if !has_points {
            notes.push(format!(
                "It gives no points for that column, so they are out of {full_marks}."
            ));
        }
        if !replaced.is_empty() {
            notes.push(format!(
                "They replace the marks that it had for {}.",
                listed(replaced)
            ));
        }
        if !unlisted.is_empty() {
            notes.push(format!(
                "It has no row for {}, so enter those marks by hand.",
                Vec::from_iter(unlisted.into_keys()).join(", ")
            ));
        }
        FilledGradebook {
            bytes: self.encoded(&table),
            notes,
        }
    }

    /// A file whose cells are separated by semicolons has decimal commas.
    fn spelt(&self, mark: f64) -> String {
        match self.rows.separator {
            ';' => mark.to_string().replace('.', ","),
            _ => mark.to_string(),
        }
    }

    fn encoded(&self, table: &[Vec<String>]) -> Vec<u8> {
        // Blackboard quotes every cell, and a spreadsheet cannot find a formula within a quoted one.
        let has_separator = |cell: &String| cell.contains([';', '\t']);
        let quotes_all =
            self.columns.system == Layout::Blackboard || table.iter().flatten().any(has_separator);
        let mut writer = csv::WriterBuilder::new()
            .delimiter(self.rows.separator as u8)
            .terminator(csv::Terminator::CRLF)
            .quote_style(if quotes_all {
                csv::QuoteStyle::Always
            } else {
                csv::QuoteStyle::Necessary
            })
            .flexible(true)
            .from_writer(Vec::new());
        let written = table.iter().try_for_each(|row| writer.write_record(row));
        let text = written.ok().and_then(|()| writer.into_inner().ok());
        let text = text.expect("rows of any length can be written to memory");
        let mut bytes = self.byte_order_mark.to_vec();
        match self.byte_order_mark {
            UTF_16_MARK => bytes.extend(
                String::from_utf8_lossy(&text)
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes),
            ),
            _ => bytes.extend(text),
        }
        bytes
    }
}

/// Students choose their own names, and teachers open this file in a spreadsheet. A number, and the
/// dash that Moodle has for no date, are no formulas.
fn guarded(cell: &str) -> String {
    match cell.trim() == "-" || decimal(cell.trim()).is_some() {
        true => cell.to_owned(),
        false => csv_guarded(cell).into_owned(),
    }
}
