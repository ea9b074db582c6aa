//! The run itself: how far it is, who played it, and how to play it again.

use crate::record::{RunRecord, RunSummary, Status, WorkerRecord};
use crate::report::analysis::{Analysis, describe, distinct};
use crate::report::commands::Command;
use crate::report::document::{Section, Topic};
use crate::report::table::Table;
use crate::report::units::{counted, duration, listed, or_none, percent, seconds, size};
use crate::report::workers::{occupation, resident_bytes, total};
use crate::stats::ratio;
use cake_game::wording::grouped;

/// The rest share one row.
const MOST_WORKERS: usize = 50;

pub fn state(section: &mut Section, run: &RunSummary) {
    let share = ratio(run.games_done as f64, run.games_planned as f64).unwrap_or(0.0);
    let progress = format!(
        "{} of {} ({})",
        grouped(run.games_done),
        counted(run.games_planned, "game"),
        percent(share)
    );
    section.text(match run.status {
        Status::Complete => format!("The run is complete: {}.", counted(run.games_done, "game")),
        Status::Running => format!("The run is still running: {progress} so far."),
        Status::Failed => format!("The run failed after {progress}."),
        Status::Interrupted | Status::Cancelled => {
            format!("The run was {} after {progress}.", run.status.name())
        }
    });
    if let Some(cause) = &run.cause {
        section.text(format!("Cause: {cause}"));
    }
    if run.status == Status::Interrupted {
        section.commands([Command::new(&["resume", &run.id])]);
    }
}

pub fn workers(run: &RunSummary, workers: &[WorkerRecord]) -> Option<Section> {
    workers.first()?;
    let memory = |worker: &WorkerRecord| resident_bytes(worker).map(|bytes| size(bytes as f64));
    let mut section = Section::new(Topic::Resources, "CPU occupation and resident memory");
    let everyone = total(workers);
    section.text(format!(
        "{} used {} of CPU in {}. The playing threads' CPU occupation was {}, and the peak resident memory of a worker {}.",
        counted(workers.len() as u64, "worker"),
        duration(seconds(everyone.cpu_nanos)),
        duration(run.wall_seconds),
        or_none(occupation(&everyone), percent),
        memory(&everyone).as_deref().unwrap_or("was not measured"),
    ));
    let mut table = Table::new().text("worker").text("engines").numbers([
        "threads",
        "games",
        "CPU",
        "occupation",
        "peak memory",
    ]);
    let mut workers: Vec<&WorkerRecord> = workers.iter().collect();
    workers.sort_by_key(|worker| std::cmp::Reverse(worker.games));
    let rest = workers.split_off(workers.len().min(MOST_WORKERS));
    let others = (!rest.is_empty()).then(|| WorkerRecord {
        id: format!("{} more", grouped(rest.len() as u64)),
        ..total(rest)
    });
    for worker in workers.into_iter().chain(&others) {
        let is_named_for_host = worker.id.contains(&worker.host);
        table.row([
            if is_named_for_host {
                worker.id.clone()
            } else {
                format!("{} on {}", worker.id, worker.host)
            },
            worker.engines.iter().cloned().collect::<Vec<_>>().join(" "),
            worker.threads.to_string(),
            grouped(worker.games),
            duration(seconds(worker.cpu_nanos)),
            or_none(occupation(worker), percent),
            or_none(memory(worker), String::from),
        ]);
    }
    section.table(table);
    Some(section)
}

/// What identifies a run, as a table to which more can be added.
pub fn facts(run: &RunRecord) -> Table {
    let (summary, plan) = (&run.summary, &run.plan);
    let mut table = Table::new().text("run").text(&summary.id);
    table.row(["status", summary.status.name()]);
    table.row([
        "begun",
        &format!("{} by {}", summary.created, summary.owner),
    ]);
    table.row([
        "strategies",
        &listed(plan.players.iter().map(|player| player.name())),
    ]);
    match &plan.settings[..] {
        [only] => table.row(["cakes", &describe(only)]),
        several => table.row(["cakes", &counted(several.len() as u64, "setting")]),
    }
    table.row([
        "games",
        &format!(
            "{} in {}",
            grouped(summary.games_done),
            counted(summary.cells, "pairing")
        ),
    ]);
    let reused = || {
        run.cells
            .iter()
            .filter_map(|cell| cell.reused_from.as_deref())
    };
    if reused().next().is_some() {
        table.row([
            "reused",
            &format!(
                "{} of run {}",
                counted(reused().count() as u64, "pairing"),
                listed(distinct(reused()))
            ),
        ]);
    }
    table.row(["seed", &plan.seed.to_string()]);
    table.row(["digest", &run.digest()]);
    let versions = [&summary.version]
        .into_iter()
        .chain(run.workers.iter().map(|worker| &worker.version));
    table.row(["version", &listed(distinct(versions))]);
    table
}

pub fn provenance(analysis: &Analysis) -> Section {
    let mut section = Section::new(Topic::Run, "The run");
    section.table(facts(analysis.run));
    let is_reproducible = analysis
        .run
        .plan
        .players
        .iter()
        .all(|player| player.is_reproducible());
    section.text(if is_reproducible {
        "This plays the same games on any machine:"
    } else {
        "This plays the same cakes again; a bot that is not deterministic may play them differently:"
    });
    section.commands([Command::reproduce(analysis)]);
    section
}
