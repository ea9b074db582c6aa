//! The list of runs, and the status of one.

use super::csv::{self, merged};
use super::data::{Summary, Worker};
use super::document::{self, Section, Topic};
use super::escape::json_line;
use super::sections::resources;
use super::table::Table;
use super::units::{counted, duration, percent};
use crate::record::{RunRecord, RunSummary, Status};
use crate::report::{Format, SCHEMA};
use crate::stats::ratio;
use cake_game::wording::grouped;
use serde_json::{Value, json};

/// There is no page of this or of [`status`]; HTML is answered with the table.
pub fn runs(runs: &[RunSummary], format: Format) -> String {
    let row = |run: &RunSummary| merged([json!(Summary::from(run)), json!({"cells": run.cells})]);
    let rows = || runs.iter().map(row);
    let mut table = Table::new()
        .text("run")
        .text("created (UTC)")
        .text("status")
        .numbers(["games"]);
    table = table.text("owner").text("label");
    for run in runs {
        let created = run
            .created
            .get(..16)
            .unwrap_or(&run.created)
            .replace('T', " ");
        let games = match ratio(run.games_done as f64, run.games_planned as f64) {
            Some(share) if run.status != Status::Complete => percent(share),
            _ => grouped(run.games_done),
        };
        let label = run.label.as_deref().unwrap_or("");
        table.row([
            &run.id,
            &created,
            run.status.name(),
            &games,
            &run.owner,
            label,
        ]);
    }
    match format {
        Format::Json => json_line(&json!({"schema": SCHEMA, "runs": rows().collect::<Vec<_>>()})),
        Format::Csv if runs.is_empty() => csv::header(&row(&RunSummary::default())),
        Format::Csv => csv::table(rows()),
        _ if runs.is_empty() => {
            "No runs yet. `coordinator submit` plays the paper's grid.\n".to_owned()
        }
        Format::Markdown => document::markdown_table(&table),
        Format::Table | Format::Html => table.render(),
    }
}

pub fn status(run: &RunRecord, format: Format) -> String {
    let identity = json!({"digest": run.digest(), "cells": run.summary.cells});
    let figures = Value::Object(merged([identity, json!(run.summary.counters)]));
    let sections = || {
        [progress(run)]
            .into_iter()
            .chain(resources::workers(&run.summary, &run.workers))
            .collect::<Vec<_>>()
    };
    match format {
        Format::Json => {
            let workers: Vec<Worker> = run.workers.iter().map(Worker::from).collect();
            let parts = [
                json!({"schema": SCHEMA}),
                json!(Summary::from(&run.summary)),
                figures,
                json!({"workers": workers}),
            ];
            json_line(&merged(parts))
        }
        Format::Csv => csv::table([merged([
            json!(Summary::from(&run.summary)),
            figures,
            json!({"workers": run.workers.len()}),
        ])]),
        Format::Markdown => document::markdown(&sections()),
        Format::Table | Format::Html => document::terminal(&sections()),
    }
}

fn progress(run: &RunRecord) -> Section {
    let summary = &run.summary;
    let mut section = Section::new(
        Topic::Run,
        super::sections::title(summary, run.plan.duel().is_some()),
    );
    resources::state(&mut section, summary);
    let rate = ratio(summary.games_done as f64, summary.wall_seconds).filter(|&rate| rate > 0.0);
    if let Some(rate) = rate.filter(|_| summary.status == Status::Running) {
        let left = summary.games_planned.saturating_sub(summary.games_done) as f64 / rate;
        section.text(format!(
            "At {} a second so far, that leaves about {}.",
            counted(rate as u64, "game"),
            duration(left)
        ));
    }
    let mut facts = resources::facts(run);
    let counters = summary.counters;
    for (what, count) in [
        ("batches sent again", counters.resent),
        ("batches audited", counters.audited),
        ("batch failures", counters.failures),
        ("duplicate results", counters.duplicates),
        ("refused messages", counters.refused),
    ] {
        facts.row([what, &grouped(count)]);
    }
    section.table(facts);
    section
}
