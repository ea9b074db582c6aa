//! `marks.csv`: a row for each entry.

use super::{Resemblance, resemblances};
use crate::assessment::{Assessment, Score};
use crate::league::League;
use crate::outcome::Outcome;
use cake_report::csv::{self, Field};

/// An entry as its teacher knows it, with its mark.
#[derive(Clone, Debug)]
pub struct MarkedEntry<'a> {
    /// The entry's id.
    pub entry: &'a str,
    pub name: &'a str,
    /// The id and the email may be empty.
    pub id: &'a str,
    pub email: &'a str,
    /// Students who handed in together have the same text here.
    pub team: Option<&'a str>,
    /// The hand-in's file or folder.
    pub file: &'a str,
    pub alias: &'a str,
    pub outcome: Outcome,
    /// Further columns, which end the row. The first entry's give the headings.
    pub extra: Vec<(&'a str, String)>,
}

/// The headings of the columns, and one entry's field in each.
#[derive(Default)]
struct Row {
    headings: Vec<String>,
    fields: Vec<Field>,
}

impl Row {
    fn text(&mut self, heading: &str, text: &str) {
        self.headings.push(heading.to_owned());
        self.fields.push(text.into());
    }

    fn number(&mut self, heading: &str, decimals: usize, number: Option<f64>) {
        self.headings.push(heading.to_owned());
        self.fields.push(Field::fixed(number, decimals));
    }

    /// A mark has one decimal, unless a teacher gave it more.
    fn mark(&mut self, heading: &str, mark: Option<f64>) {
        let decimals = mark.and_then(|mark| Some(mark.to_string().split_once('.')?.1.len()));
        self.number(heading, decimals.unwrap_or(1), mark);
    }

    fn score(&mut self, heading: &str, score: Option<Score>) {
        self.number(heading, 4, score.map(|score| score.value));
        self.number(&format!("{heading}_low"), 4, score.map(|score| score.low));
        self.number(&format!("{heading}_high"), 4, score.map(|score| score.high));
    }
}

impl League {
    /// The rows are in the order given. The table names people, so it is for the teacher alone.
    pub fn marks_csv(&self, class: &[MarkedEntry]) -> String {
        let alike = resemblances(class);
        let first = self.row(class.first(), &Resemblance::default(), class);
        let rows = (class.iter().zip(&alike))
            .map(|(entry, alike)| self.row(Some(entry), alike, class).fields);
        csv::for_spreadsheets(first.headings, rows)
    }

    /// Without an entry it has only its headings.
    fn row(&self, entry: Option<&MarkedEntry>, alike: &Resemblance, class: &[MarkedEntry]) -> Row {
        let outcome = entry.map(|entry| &entry.outcome);
        let assessment = outcome.map(|outcome| &*outcome.assessment);
        let points = assessment.and_then(|one| one.points);
        let results = assessment.and_then(|one| one.results.as_ref());
        let mut row = Row::default();
        row.text("entry", entry.map_or("", |one| one.entry));
        row.text("name", entry.map_or("", |one| one.name));
        row.text("id", entry.map_or("", |one| one.id));
        row.text("email", entry.map_or("", |one| one.email));
        row.text("status", outcome.map_or("", |one| one.status().name()));
        row.mark("mark", outcome.and_then(Outcome::mark));
        let is_late = outcome.and_then(|one| one.lateness.is_late());
        row.text(
            "late",
            is_late.map_or("", |late| if late { "yes" } else { "no" }),
        );
        let main = assessment.and_then(|one| one.main.as_deref());
        row.text("main", main.unwrap_or_default());
        row.mark("earned", assessment.and_then(Assessment::mark));
        let days_late = outcome.and_then(|one| one.lateness.days());
        row.number("days_late", 0, days_late.map(|days| days as f64));
        row.mark("late_penalty", outcome.and_then(Outcome::late_penalty));
        let adjustment = outcome.and_then(|one| one.adjustment.as_ref());
        row.text(
            "reason",
            &on_one_line(adjustment.map_or("", |one| &one.reason)),
        );
        row.number("regret_points", 2, points.map(|points| points.regret));
        row.number("baseline_points", 2, points.map(|points| points.baselines));
        row.number("tier_points", 2, points.map(|points| points.tiers));
        row.score("score", results.map(|one| one.score));
        row.number("regret_per_game", 3, results.map(|one| one.regret_per_game));
        row.number("games", 0, results.map(|one| one.games as f64));
        row.number("forfeits", 0, results.map(|one| one.forfeit_count() as f64));
        let cpu_seconds = results.and_then(|one| one.cpu_seconds_per_game);
        row.number("cpu_ms_per_game", 3, cpu_seconds.map(|time| 1e3 * time));
        let largest = results.map(|one| one.largest_cake.unwrap_or(0));
        row.number("largest_cake", 0, largest.map(|slices| slices as f64));
        let cause = outcome.and_then(Outcome::cause);
        row.text("cause", &on_one_line(&cause.unwrap_or_default()));
        for (heading, others) in [
            ("same_files_as", &alike.same_files),
            ("same_mistakes_as", &alike.same_mistakes),
        ] {
            let ids = Vec::from_iter(others.iter().map(|&other| class[other].entry));
            row.text(heading, &ids.join(" "));
        }
        for baseline in self.rules.baselines.iter().map(ToString::to_string) {
            let mut scores = results.iter().flat_map(|one| &one.baselines);
            let found = scores.find(|score| score.baseline == baseline);
            row.score(&format!("vs_{baseline}"), found.map(|one| one.score));
            for (seat, name) in ["first", "second"].into_iter().enumerate() {
                let score = found.map(|one| one.by_seat[seat]);
                row.number(&format!("vs_{baseline}_{name}"), 4, score);
            }
        }
        let language = assessment.and_then(|one| one.language.as_deref());
        row.text("language", language.unwrap_or_default());
        let toolchain = assessment.and_then(Assessment::toolchain);
        row.text("toolchain", toolchain.unwrap_or_default());
        row.text("alias", entry.map_or("", |one| one.alias));
        row.text("file", entry.map_or("", |one| one.file));
        for (heading, text) in entry.iter().flat_map(|one| &one.extra) {
            row.text(heading, text);
        }
        row
    }
}

/// A compiler's lines would make a spreadsheet's row as tall as a screen.
fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
