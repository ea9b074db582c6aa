//! What `league mark` prints when it is done.

use super::output_folder::{FEEDBACK, FEEDBACK_ZIP, GRADEBOOK, MARKS, STANDINGS};
use cake_league::download::Layout;
use cake_league::{League, MarkedEntry, Status, resemblances};
use cake_plan::text::escape::{json_line, printable};
use cake_plan::text::units::{listed, number, or_none, percent};
use cake_report::document::Table;
use cake_report::{Format, SCHEMA};
use serde::Serialize;
use std::borrow::Cow;
use std::path::Path;

const UNMARKED_ADVICE: &str = "Install a package or a toolchain that is missing, ask for a file that was \
    left out, or set a main file or a mark with --adjust. Then run the same command again, which plays only what is new.";

#[derive(Serialize)]
pub struct Summary<'a> {
    schema: u32,
    layout: &'static str,
    secret_hash: String,
    full_marks: f64,
    /// The unmarked come first.
    entries: Vec<Row<'a>>,
    #[serde(flatten)]
    written: Written<'a>,
    #[serde(skip)]
    source: Layout,
    #[serde(skip)]
    has_late_penalty: bool,
}

/// What the marking has left behind.
#[derive(Serialize)]
pub struct Written<'a> {
    #[serde(skip)]
    pub folder: &'a Path,
    #[serde(skip)]
    pub secret: &'a Path,
    /// What the download says of single hand-ins, each after its entry's id.
    pub remarks: Vec<String>,
    /// This is `None` without a gradebook.
    pub gradebook_notes: Option<Vec<String>>,
    /// The id of its run.
    pub round_robin: Option<String>,
}

/// Its keys are columns of `marks.csv`.
#[derive(Serialize)]
struct Row<'a> {
    entry: &'a str,
    name: &'a str,
    id: &'a str,
    email: &'a str,
    alias: &'a str,
    status: Status,
    main: Option<&'a str>,
    cause: Option<Cow<'a, str>>,
    mark: Option<f64>,
    late: Option<bool>,
    late_penalty: Option<f64>,
    reason: Option<&'a str>,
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
        layout: Layout,
        class: &'a [MarkedEntry],
        written: Written<'a>,
    ) -> Self {
        let alike = resemblances(class);
        let ids = |places: &[usize]| places.iter().map(|&place| class[place].entry).collect();
        let rows = class.iter().zip(alike).map(|(one, alike)| {
            let outcome = &one.outcome;
            let results = outcome.assessment.results.as_ref();
            Row {
                entry: one.entry,
                name: one.name,
                id: one.id,
                email: one.email,
                alias: one.alias,
                status: outcome.status(),
                main: outcome.assessment.main.as_deref(),
                cause: outcome.cause(),
                mark: outcome.mark(),
                late: outcome.lateness.is_late(),
                late_penalty: outcome.late_penalty(),
                reason: outcome.adjustment.as_ref().map(|it| &*it.reason),
                score: results.map(|results| results.score.value),
                regret_per_game: results.map(|results| results.regret_per_game),
                forfeits: results.map(|results| results.forfeit_count()),
                largest_cake: results.map(|results| results.largest_cake.unwrap_or(0)),
                same_files_as: ids(&alike.same_files),
                same_mistakes_as: ids(&alike.same_mistakes),
            }
        });
        let mut entries = Vec::from_iter(rows);
        entries.sort_by_key(|row| row.status != Status::Unmarked);
        Summary {
            schema: SCHEMA,
            layout: layout.name(),
            secret_hash: league.secret().hash(),
            full_marks: league.rules().full_marks(),
            entries,
            written,
            source: layout,
            has_late_penalty: league.rules().has_late_penalty(),
        }
    }

    pub fn render(&self, format: Format) -> String {
        if format == Format::Json {
            return json_line(self);
        }
        let paragraph =
            |lines: Vec<String>| String::from_iter(lines.iter().map(|line| printable(line) + "\n"));
        let parts = [
            paragraph(vec![self.source_in_words()]),
            paragraph(self.unmarked()),
            self.table(),
            paragraph(self.notes()),
            paragraph(self.written.remarks.clone()),
            paragraph(self.written.gradebook_notes.clone().unwrap_or_default()),
            paragraph(self.files()),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
    }

    fn source_in_words(&self) -> String {
        match self.source {
            Layout::Plain => {
                "Read a plain folder, in which each file, folder or zip is one student's."
                    .to_owned()
            }
            other => format!("Read a download from {}.", other.title()),
        }
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = &Row<'a>> {
        self.entries.iter().filter(move |row| row.status == status)
    }

    fn unmarked(&self) -> Vec<String> {
        let line = |row: &Row| format!("{} is unmarked: {}", row.entry, row.first_line_of_cause());
        let mut lines = Vec::from_iter(self.with_status(Status::Unmarked).map(line));
        if !lines.is_empty() {
            lines.push(UNMARKED_ADVICE.to_owned());
        }
        lines
    }

    fn table(&self) -> String {
        let mark = format!("mark of {}", self.full_marks);
        let has_ids = self.entries.iter().any(|row| !row.id.is_empty());
        let has_lateness = self.entries.iter().any(|row| row.late.is_some());
        let mut table = Table::new().text("entry");
        if has_ids {
            table = table.text("id");
        }
        table = table
            .text("status")
            .numbers([&mark, "score", "regret", "forfeits"]);
        if has_lateness {
            table = table.text("late");
        }
        table = table.text("main");
        for row in &self.entries {
            let mut cells = vec![row.entry.to_owned()];
            cells.extend(has_ids.then(|| printable(row.id)));
            cells.extend([
                row.status.name().to_owned(),
                or_none(row.mark, |mark| format!("{mark:.1}")),
                or_none(row.score, percent),
                or_none(row.regret_per_game, number),
                or_none(row.forfeits, |count| count.to_string()),
            ]);
            cells.extend(
                has_lateness.then(|| if row.late == Some(true) { "yes" } else { "" }.to_owned()),
            );
            cells.push(printable(row.main.unwrap_or_default()));
            table.row(cells);
        }
        table.render()
    }

    /// Lists what the teacher should look into.
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for row in &self.entries {
            let entry = row.entry;
            let cause = row.first_line_of_cause();
            match row.status {
                Status::Ok if !cause.is_empty() => {
                    notes.push(format!("{entry} forfeited: {cause}"))
                }
                Status::Broken => notes.push(format!("{entry} is broken: {cause}")),
                _ => {}
            }
            notes.extend(
                row.reason
                    .map(|reason| format!("{entry} is adjusted: {reason}")),
            );
        }
        for row in &self.entries {
            for (others, what) in [
                (&row.same_files_as, "have the same source files"),
                (&row.same_mistakes_as, "make the same unusual mistakes"),
            ] {
                // A group is told once, by its first member.
                if others.first().is_some_and(|&other| row.entry < other) {
                    let group = listed([&row.entry].into_iter().chain(others).copied());
                    notes.push(format!("{group} {what}."));
                }
            }
        }
        let missing = Vec::from_iter(self.with_status(Status::Missing).map(|row| row.entry));
        if !missing.is_empty() {
            notes.push(format!(
                "Nothing was handed in by {}, so those marks are empty.",
                listed(missing)
            ));
        }
        let is_undated = |row: &&Row| row.late.is_none() && row.status == Status::Ok;
        let undated = Vec::from_iter(self.entries.iter().filter(is_undated).map(|row| row.entry));
        if self.has_late_penalty && !undated.is_empty() {
            let whose = if undated.len() == self.entries.len() {
                "anyone".to_owned()
            } else {
                listed(undated)
            };
            notes.push(format!("No late penalty was taken from {whose}, as a plain file does not say when it was handed in."));
        }
        notes
    }

    fn files(&self) -> Vec<String> {
        let written = &self.written;
        let at = |name| written.folder.join(name).display().to_string();
        let mut lines = vec![format!("For you:          {}", at(MARKS))];
        if written.gradebook_notes.is_some() {
            lines.push(format!("To upload:        {}", at(GRADEBOOK)));
        }
        if self.source == Layout::Moodle {
            lines.push(format!(
                "To upload:        {}, as feedback files",
                at(FEEDBACK_ZIP)
            ));
        }
        lines.push(format!("For each student: their page in {}", at(FEEDBACK)));
        lines.push(format!("To post:          {}", at(STANDINGS)));
        if let Some(run) = &written.round_robin {
            lines.push(format!("The round robin:  coordinator report {run}"));
        }
        lines.push(format!(
            "To keep:          {}, whose SHA-256 is",
            written.secret.display()
        ));
        lines.push(format!("  {}", self.secret_hash));
        lines
    }
}

impl Row<'_> {
    fn first_line_of_cause(&self) -> &str {
        (self.cause.as_deref().and_then(|cause| cause.lines().next())).unwrap_or_default()
    }
}
