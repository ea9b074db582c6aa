//! The one way from a stored run to its report, for every kind of run and every format.

use crate::common::ReportedRun;
use crate::document::html::{self, Embedded};
use crate::document::{self, ChartFile};
use crate::format::{Format, Layout};
use crate::games;
use crate::grid::GridRun;
use crate::grid::analysis::{self, Analysis};
use crate::grid::data::Report;
use crate::tuning::{TuningReport, TuningRun};
use crate::worst::{WorstReport, WorstRun};
use cake_plan::plan::PlanKind;
use cake_plan::text::escape::json_line;
use cake_store::{RunKey, Store, StoreError};
use serde::Serialize;

/// Gives the report of a stored run, finished or not, in any format.
pub fn render(
    store: &Store,
    run: &RunKey,
    layout: impl Into<Layout>,
) -> Result<String, StoreError> {
    with_run(store, run, |reported| lay_out(reported, layout))
}

/// Gives the charts of a stored run's page, each as an SVG document, with or without its caption.
pub fn figures(
    store: &Store,
    run: &RunKey,
    has_captions: bool,
) -> Result<Vec<ChartFile>, StoreError> {
    with_run(store, run, |reported| {
        document::chart_files(&reported.document(), has_captions)
    })
}

/// Gives the report of a stored run as parts of another page.
pub fn embedded(store: &Store, run: &RunKey) -> Result<Embedded, StoreError> {
    with_run(store, run, |reported| html::embedded(&reported.document()))
}

pub fn lay_out(reported: &dyn ReportedRun, layout: impl Into<Layout>) -> String {
    let Layout { format, details } = layout.into();
    let sections = || reported.document().into_sections();
    match format {
        Format::Table if details => document::terminal(&sections()),
        Format::Table => document::short_terminal(sections()),
        Format::Markdown => document::markdown(&sections()),
        Format::Html => html::page(&reported.document()),
        Format::Latex => document::latex(reported.document()),
        Format::Json => reported.to_json(),
        Format::Csv => reported.to_csv(),
    }
}

fn with_run<T>(
    store: &Store,
    key: &RunKey,
    make: impl FnOnce(&dyn ReportedRun) -> T,
) -> Result<T, StoreError> {
    let run = &store.record(key)?;
    Ok(match &run.plan.kind {
        PlanKind::Grid { .. } | PlanKind::Duel(_) => make(&GridRun {
            analysis: Analysis::load(store, key, run)?,
            // A page says so where it cannot draw a game.
            moves: &|cell, game| games::moves(store, key, &run.plan, cell, game),
        }),
        PlanKind::Worst(worst) => make(&WorstRun::new(run, worst)),
        PlanKind::Tuning(tuning) => make(&TuningRun::load(store, key, run, tuning)?),
    })
}

impl Report {
    /// Gives the report of a stored grid or duel, finished or not. Other runs have a [`SearchReport`].
    pub fn load(store: &Store, key: &RunKey) -> Result<Self, StoreError> {
        let run = store.record(key)?;
        if run.plan.is_search() {
            return Err(StoreError::other_kind(key, &run.plan, "cells"));
        }
        Ok(Report::new(&Analysis::load(store, key, &run)?))
    }
}

/// The report of `worst` or `tune`. It serializes to what `coordinator report --format json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum SearchReport {
    Worst(Box<WorstReport>),
    Tuning(Box<TuningReport>),
}

impl SearchReport {
    /// Gives the report of a stored search or tuning, finished or not.
    pub fn load(store: &Store, key: &RunKey) -> Result<Self, StoreError> {
        let run = &store.record(key)?;
        match &run.plan.kind {
            PlanKind::Worst(worst) => Ok(Self::Worst(WorstRun::new(run, worst).report.into())),
            PlanKind::Tuning(tuning) => Ok(Self::Tuning(
                TuningRun::load(store, key, run, tuning)?.report.into(),
            )),
            PlanKind::Grid { .. } | PlanKind::Duel(_) => {
                Err(StoreError::other_kind(key, &run.plan, "search"))
            }
        }
    }

    /// Gives one object on one line.
    pub fn to_json(&self) -> String {
        json_line(self)
    }

    /// Gives a row for each cake, or for each setting that was tried.
    pub fn to_csv(&self) -> String {
        match self {
            Self::Worst(report) => report.to_csv(),
            Self::Tuning(report) => report.to_csv(),
        }
    }

    pub fn conclusion(&self) -> &[String] {
        match self {
            Self::Worst(report) => &report.conclusion,
            Self::Tuning(report) => &report.conclusion,
        }
    }
}

/// Finds the game of a cell that its report calls the worst, unless the cell has no game yet.
pub fn worst_game(store: &Store, key: &RunKey, cell: usize) -> Result<Option<u64>, StoreError> {
    let run = store.record_of_games(key)?;
    let worst = run
        .cells
        .get(cell)
        .and_then(|cell| analysis::worst_game(&cell.tally));
    // The games of a search are numbered by rank, from the worst.
    Ok(worst.map(|worst| if run.plan.is_search() { 0 } else { worst.game }))
}
