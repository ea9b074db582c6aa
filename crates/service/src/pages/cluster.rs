//! The workers, what they play, and why anything waits.

use super::layout::{self, Part};
use crate::caller::Caller;
use crate::error::Result;
use crate::views::Cluster;
use axum::extract::Query;
use axum::response::Response;
use cake_game::wording::grouped;
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, duration, or_none};
use cake_scheduler::WorkerState;
use cake_store::Store;
use maud::{Markup, html};

const MOST_WORKERS: usize = 200;

pub async fn page(caller: Caller, Query(part): Query<Part>) -> Result<Response> {
    let render = move |caller: &Caller, store: &Store| {
        let state = state(&Cluster::of(caller, store));
        if part.live {
            return Ok(state.into_string());
        }
        let content = html! { div.heading { h1 { "Cluster" } } (state) };
        Ok(layout::page(caller, "Cluster", content))
    };
    Ok(layout::respond(caller.query(render).await?))
}

/// Each figure at the top of the page, with the words under it.
fn figures(cluster: &Cluster) -> [(String, &'static str); 4] {
    let total = |count: fn(&WorkerState) -> usize| {
        grouped(cluster.workers.iter().map(count).sum::<usize>() as u64)
    };
    let workers = if cluster.on_broker {
        "attached to the broker"
    } else {
        "worker: the service itself"
    };
    let busy_threads = total(|worker| worker.busy_threads);
    let threads = total(|worker| worker.threads);
    let going = cluster.runs.len() + cluster.hidden_runs;
    let runs = if going == 1 {
        "run going"
    } else {
        "runs going"
    };
    let backlog = if cluster.backlog_cpu_seconds > 0.0 {
        duration(cluster.backlog_cpu_seconds)
    } else {
        "none".to_owned()
    };
    [
        (grouped(cluster.workers.len() as u64), workers),
        (format!("{busy_threads} of {threads}"), "threads busy"),
        (grouped(going as u64), runs),
        (backlog, "CPU time still needed"),
    ]
}

fn state(cluster: &Cluster) -> Markup {
    let most_seconds = cluster
        .strategies
        .first()
        .map_or(0.0, |one| one.cpu_seconds);
    html! {
        div #cluster data-live {
            div.figures { @for (figure, meaning) in figures(cluster) { p { b { (figure) } small { (meaning) } } } }
            section #waiting {
                h2 { "Runs, and what they wait for" }
                @for sentence in &cluster.waiting { p { (printable(sentence)) } }
                @if cluster.hidden_runs > 0 { p { "This list leaves out " (counted(cluster.hidden_runs as u64, "private run")) " of other people." } }
                @else if cluster.waiting.is_empty() { p { "Nothing is waiting." } }
                ul.rows {
                    @for run in &cluster.runs {
                        li {
                            div { a.name href={ "/runs/" (run.progress.run) } { "Run " (run.progress.run) } small { (printable(&run.owner)) } }
                            progress value=(run.progress.games) max=(run.progress.games_planned.max(1)) aria-label="Games played" {}
                            span { (run.progress.text) }
                        }
                    }
                }
            }
            section #workers {
                h2 { "Workers" }
                @if cluster.workers.is_empty() { p { "None is attached. Start one with " code { "worker --broker URL" } "." } }
                ul.rows { @for worker in cluster.workers.iter().take(MOST_WORKERS) { (row(worker, cluster.version)) } }
                @if cluster.workers.len() > MOST_WORKERS { p { "These are the first " (MOST_WORKERS) "; the API has all." } }
            }
            section #strategies {
                h2 { "CPU time by strategy" }
                p.byline {
                    @if cluster.strategies.is_empty() { "Nothing has been played since the service started." }
                    @else { "Since the service started. The time of a game is that of the plain engine, which takes no shortcuts. Where only a pair was timed, its time is divided in that ratio." }
                }
                ul.rows {
                    @for one in &cluster.strategies {
                        li {
                            div { b { (printable(&one.strategy)) } small { (or_none(one.plain_seconds_a_game, duration)) " a game" } }
                            progress value=(one.cpu_seconds) max=(most_seconds.max(1e-9)) aria-label="Beside the costliest" {}
                            span { (duration(one.cpu_seconds)) }
                        }
                    }
                }
            }
        }
    }
}

fn row(worker: &WorkerState, own_version: &str) -> Markup {
    html! {
        li {
            div {
                b { (worker.id.as_deref().map_or("This machine".into(), printable)) }
                small {
                    "version " (printable(&worker.version))
                    @if worker.version != own_version { " (the service has " (own_version) ")" }
                    @for list in [&worker.engines, &worker.toolchains] { @if !list.is_empty() { " · " (printable(&list.join(", "))) } }
                }
            }
            progress value=(worker.busy_threads) max=(worker.threads) aria-label="Busy threads" {}
            span { (worker.busy_threads) " of " (counted(worker.threads as u64, "thread")) " busy" }
        }
    }
}
