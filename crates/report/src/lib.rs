//! Reports of stored runs: typed for programs, and as text, a page or charts for people.
//! `docs/reports.md` describes them.

// `analysis` works out the figures. `sections` words them once, as a `document` that the terminal,
// Markdown and HTML all lay out. JSON and CSV both follow from the types in `data`.
mod analysis;
mod commands;
mod csv;
mod data;
mod descriptions;
#[doc(hidden)]
pub mod document;
mod duel;
pub mod games;
mod html;
mod paper;
mod runs;
mod search;
mod sections;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod transcripts;
mod usage;
mod workers;

pub use data::{
    Cell, Duel, Entry, FirstForfeit, GridSummary, Growth, Margins, Paper, PaperCell, PlainCost,
    Report, Seat, SettingKey, SettingSummary, SkippedBot, Standing, Summary, Verdict, Worker,
    WorstBy, WorstGame,
};
pub use html::ChartFile;
#[doc(hidden)]
pub use html::embedding;
#[doc(hidden)]
pub use runs::{RunList, StatusJson};
pub use runs::{runs, status};
pub use search::{SearchReport, Target, Trial, Tuned, TuningReport, WorstCake, WorstReport};
pub use transcripts::export::{ExportError, export};

use crate::games::Moves;
use analysis::Analysis;
use cake_plan::plan::Plan;
use cake_store::record::RunRecord;
use cake_store::{RunKey, Store, StoreError};
use document::Section;
use std::io::{self, Write};

/// The version of every JSON object printed.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For an 80-column terminal.
    Table,
    Json,
    Csv,
    Markdown,
    /// One page that needs no network.
    Html,
}

impl Format {
    /// As Markdown if that is the format, and else for a terminal.
    #[doc(hidden)]
    pub fn write_section(
        self,
        section: Section,
        is_first: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let layout = if self == Format::Markdown {
            document::markdown
        } else {
            document::terminal
        };
        write!(
            out,
            "{}{}",
            if is_first { "" } else { "\n" },
            layout(&[section])
        )
    }
}

impl Report {
    /// The report of a stored grid or duel, finished or not. Other runs have a [`SearchReport`].
    pub fn load(store: &Store, run: &RunKey) -> Result<Self, StoreError> {
        with_report(store, run, |subject| match subject {
            Subject::Games(analysis) => Ok(Report::new(analysis)),
            Subject::Search(_, record) => Err(StoreError::other_kind(run, &record.plan, "cells")),
        })?
    }
}

/// The report of a stored run, finished or not, in any format.
pub fn render(store: &Store, run: &RunKey, format: Format) -> Result<String, StoreError> {
    with_report(store, run, |subject| match subject {
        Subject::Games(analysis) => {
            // A page says so where it cannot draw a game.
            let moves = |cell, game| games::moves(store, run, &analysis.run.plan, cell, game);
            lay_out(analysis, format, &moves)
        }
        Subject::Search(report, run) => match format {
            Format::Table => document::terminal(&report.sections(run)),
            Format::Markdown => document::markdown(&report.sections(run)),
            Format::Html => html::search_page(report, run),
            Format::Json => report.to_json(),
            Format::Csv => report.to_csv(),
        },
    })
}

/// The charts of a stored run's page, each as an SVG document.
pub fn figures(store: &Store, run: &RunKey) -> Result<Vec<ChartFile>, StoreError> {
    with_report(store, run, |subject| match subject {
        Subject::Games(analysis) => html::chart_files(analysis),
        Subject::Search(report, _) => html::search_chart_files(report),
    })
}

/// The game of a cell that its report calls the worst. `None` if the cell has no game yet.
pub fn worst_game(store: &Store, run: &RunKey, cell: usize) -> Result<Option<u64>, StoreError> {
    let record = store.record_of_games(run)?;
    let worst = (record.cells.get(cell)).and_then(|cell| analysis::worst_game(&cell.tally));
    Ok(worst.map(|worst| {
        if record.plan.search.is_some() {
            0
        } else {
            worst.game
        }
    }))
}

/// The command that plays a plan, if flags can spell it without a bots file.
pub fn command(plan: &Plan) -> Option<String> {
    let command = commands::Command::of_plan(plan, None).filter(|_| !plan.needs_bots_file());
    command.map(|command| command.to_string())
}

/// What a report is made from.
enum Subject<'a> {
    Games(&'a Analysis<'a>),
    Search(&'a SearchReport, &'a RunRecord),
}

fn with_report<T>(
    store: &Store,
    run: &RunKey,
    make: impl FnOnce(Subject) -> T,
) -> Result<T, StoreError> {
    let record = store.record(run)?;
    if record.plan.search.is_some() {
        return Ok(make(Subject::Search(
            &SearchReport::new(store, run, &record)?,
            &record,
        )));
    }
    let mut analysis = Analysis::new(&record);
    analysis.store = store.path_to_show();
    if let Some(duel) = &mut analysis.duel {
        duel.load_path(store, run)?;
    }
    Ok(make(Subject::Games(&analysis)))
}

fn lay_out(analysis: &Analysis, format: Format, moves: Moves) -> String {
    match format {
        Format::Table => document::terminal(&sections::all(analysis)),
        Format::Markdown => document::markdown(&sections::all(analysis)),
        Format::Html => html::page(analysis, moves),
        Format::Json => Report::new(analysis).to_json(),
        Format::Csv => Report::new(analysis).to_csv(),
    }
}

#[cfg(test)]
mod tests;
