//! What `league mark` prints when it is done.

use super::output_folder::{FEEDBACK, MARKS, STANDINGS};
use cake_league::{League, MarkedEntry, Status, resemblances};
use cake_plan::text::escape::{json_line, printable};
use cake_plan::text::units::{listed, number, or_none, percent};
use cake_report::document::Table;
use cake_report::{Format, SCHEMA};
use serde::Serialize;
use std::path::Path;

const UNMARKED_ADVICE: &str = "An unmarked entry has no mark yet. Remove the cause, and run the \
    same command again: it plays only what is missing.";

#[derive(Serialize)]
pub struct Summary<'a> {
    schema: u32,
    secret_hash: String,
    full_marks: f64,
    entries: Vec<Row<'a>>,
    #[serde(skip)]
    folder: &'a Path,
    #[serde(skip)]
    secret: &'a Path,
}

/// Its keys are columns of `marks.csv`.
#[derive(Serialize)]
struct Row<'a> {
    entry: &'a str,
    name: &'a str,
    alias: &'a str,
    status: Status,
    main: Option<&'a str>,
    cause: Option<&'a str>,
    mark: Option<f64>,
    score: Option<f64>,
    regret_per_game: Option<f64>,
    forfeits: Option<u64>,
    largest_cake: Option<usize>,
    same_files_as: Vec<&'a str>,
    same_mistakes_as: Vec<&'a str>,
}

impl<'a> Summary<'a> {
    pub fn new(
        league: &League,
        class: &[MarkedEntry<'a>],
        folder: &'a Path,
        secret: &'a Path,
    ) -> Self {
        let alike = resemblances(&Vec::from_iter(class.iter().map(|one| one.assessment)));
        let ids = |places: &[usize]| places.iter().map(|&place| class[place].entry).collect();
        let rows = class.iter().zip(alike).map(|(one, alike)| {
            let results = one.assessment.results.as_ref();
            Row {
                entry: one.entry,
                name: one.name,
                alias: one.alias,
                status: one.assessment.status,
                main: one.assessment.main.as_deref(),
                cause: one.assessment.cause.as_deref(),
                mark: one.assessment.mark(),
                score: results.map(|results| results.score.value),
                regret_per_game: results.map(|results| results.regret_per_game),
                forfeits: results.map(|results| results.forfeit_count()),
                largest_cake: results.map(|results| results.largest_cake.unwrap_or(0)),
                same_files_as: ids(&alike.same_files),
                same_mistakes_as: ids(&alike.same_mistakes),
            }
        });
        Summary {
            schema: SCHEMA,
            secret_hash: league.secret().hash(),
            full_marks: league.rules().full_marks(),
            entries: rows.collect(),
            folder,
            secret,
        }
    }

    pub fn render(&self, format: Format) -> String {
        if format == Format::Json {
            return json_line(self);
        }
        let paragraphs = [self.notes(), self.files()].into_iter();
        let paragraphs = paragraphs.filter(|lines| !lines.is_empty()).map(|lines| {
            let lines = lines.iter().map(|line| printable(line) + "\n");
            format!("\n{}", String::from_iter(lines))
        });
        self.table() + &String::from_iter(paragraphs)
    }

    fn table(&self) -> String {
        let mark = format!("mark of {}", self.full_marks);
        let figures = [&mark, "score", "regret", "forfeits", "largest cake"];
        let table = Table::new().text("entry").text("status");
        let mut table = table.numbers(figures).text("main");
        for row in &self.entries {
            table.row([
                row.entry.to_owned(),
                row.status.name().to_owned(),
                or_none(row.mark, |mark| format!("{mark:.1}")),
                or_none(row.score, percent),
                or_none(row.regret_per_game, number),
                or_none(row.forfeits, |count| count.to_string()),
                or_none(row.largest_cake, |slices| slices.to_string()),
                printable(row.main.unwrap_or_default()),
            ]);
        }
        table.render()
    }

    /// Lists what the teacher should look into.
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for row in &self.entries {
            let entry = row.entry;
            let cause = row.cause.and_then(|cause| cause.lines().next());
            match (row.status, cause) {
                (Status::Ok, None) => {}
                (Status::Ok, Some(cause)) => notes.push(format!("{entry} forfeited: {cause}")),
                (status, cause) => {
                    let cause = cause.unwrap_or_default();
                    notes.push(format!("{entry} is {}: {cause}", status.name()));
                }
            }
        }
        for row in &self.entries {
            for (others, what) in [
                (&row.same_files_as, "have the same files"),
                (&row.same_mistakes_as, "make the same unusual mistakes"),
            ] {
                // A group is told once, by its first member.
                if others.first().is_some_and(|&other| row.entry < other) {
                    let group = listed([&row.entry].into_iter().chain(others).copied());
                    notes.push(format!("{group} {what}."));
                }
            }
        }
        if self.entries.iter().any(|row| row.mark.is_none()) {
            notes.push(UNMARKED_ADVICE.to_owned());
        }
        notes
    }

    fn files(&self) -> Vec<String> {
        let at = |name| self.folder.join(name).display().to_string();
        vec![
            format!("For you:          {}", at(MARKS)),
            format!("For each student: their page in {}", at(FEEDBACK)),
            format!("To post:          {}", at(STANDINGS)),
            format!(
                "To keep:          {}, whose SHA-256 is",
                self.secret.display()
            ),
            format!("  {}", self.secret_hash),
        ]
    }
}
