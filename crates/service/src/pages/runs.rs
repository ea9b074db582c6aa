//! The list of runs.

use super::layout::{self, Part};
use crate::api::{PREFIX, RunProgress};
use crate::service::caller::{Caller, Result};
use crate::service::routes::ListQuery;
use axum::extract::Query;
use axum::response::Response;
use cake_experiment::record::{RunSummary, Status};
use cake_experiment::report::escape::printable;
use cake_experiment::report::units::{counted, duration};
use cake_experiment::store::Store;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

pub async fn page(
    caller: Caller,
    Query(query): Query<ListQuery>,
    Query(part): Query<Part>,
) -> Result<Response> {
    let render = move |caller: &Caller, store: &Store| {
        let list = list(caller, store, &query)?;
        if part.live {
            return Ok(list.into_string());
        }
        let content = html! {
            div.heading {
                h1 { "Runs" }
                form.search role="search" action="/" {
                    input type="search" name="search" value=(query.search) aria-label="Search the runs" placeholder="Label, owner or status";
                    button { "Search" }
                }
                a.button.primary href="/new" { "New run" }
            }
            (list)
        };
        Ok(layout::page(caller, "Runs", content))
    };
    Ok(layout::respond(caller.query(render).await?))
}

fn list(caller: &Caller, store: &Store, query: &ListQuery) -> Result<Markup> {
    // A league's many runs would bury the others.
    let with_private = caller.is_administrator() && !query.search.is_empty();
    let (runs, next) = query.page(store, with_private)?;
    let newest = format!(
        "/?search={}",
        utf8_percent_encode(&query.search, NON_ALPHANUMERIC)
    );
    Ok(html! {
        div #runs data-live {
            @if !runs.is_empty() {
                ul.runs { @for run in &runs { (row(caller, run)) } }
            } @else if query.search.is_empty() && query.after.is_none() {
                section.empty {
                    h2 { "No runs yet" }
                    p { "The paper's experiment takes less than a second." }
                    a.button.primary href="/new" { "Start the first" }
                }
            } @else {
                section.empty { h2 { "No run matches" } a href="/" { "Show all runs" } }
            }
            nav aria-label="More runs" {
                @if query.after.is_some() { a href=(newest) { "← Newest" } }
                @if let Some(next) = next { a rel="next" href={ (newest) "&after=" (next) } { "Older →" } }
            }
        }
    })
}

fn row(caller: &Caller, run: &RunSummary) -> Markup {
    let label = run
        .label
        .as_deref()
        .filter(|label| !label.trim().is_empty());
    let state = State::of(caller, run);
    html! {
        li id={ "run-" (run.id) } {
            div {
                a.name href={ "/runs/" (run.id) } { (label.map_or_else(|| format!("Run {}", run.id), printable)) }
                small { (printable(&run.subject)) " · " (byline(run)) }
            }
            (state.badge())
            (state.progress())
            div.actions { (state.button()) }
        }
    }
}

pub fn byline(run: &RunSummary) -> String {
    let created = run
        .created
        .get(..16)
        .unwrap_or(&run.created)
        .replace('T', " ");
    printable(&format!(
        "{} · {created} UTC · {}",
        run.owner,
        counted(run.cells, "cell")
    ))
}

/// How far a run is, and what the reader may do about it.
pub struct State {
    now: RunProgress,
    wall_seconds: f64,
    may_manage: bool,
}

impl State {
    pub fn of(caller: &Caller, run: &RunSummary) -> Self {
        let live = caller.service.driver.progress(&run.id);
        State {
            now: (live.filter(|_| run.status == Status::Running))
                .unwrap_or_else(|| RunProgress::of(run)),
            wall_seconds: run.wall_seconds,
            may_manage: caller.may_manage(&run.owner),
        }
    }

    pub fn badge(&self) -> Markup {
        let is_waiting = self.now.waiting_for.is_some();
        let name = if is_waiting {
            "waiting"
        } else {
            self.now.status.name()
        };
        html! { span class={ "badge " (name) } { (name) } }
    }

    pub fn progress(&self) -> Markup {
        let now = &self.now;
        html! {
            div.progress {
                @if now.status == Status::Complete {
                    span { (counted(now.games, "game")) " in " (duration(self.wall_seconds)) }
                } @else {
                    progress value=(now.games) max=(now.games_planned.max(1)) aria-label="Games played" {}
                    small.pace { (now.text) }
                }
                @if let Some(why) = now.waiting_for.as_ref().or(now.cause.as_ref()) { small.why { (printable(why)) } }
            }
        }
    }

    pub fn button(&self) -> Markup {
        let action = match self.now.status {
            Status::Running => Some(("cancel", "Cancel")),
            Status::Complete => None,
            _ => Some(("resume", "Resume")),
        };
        html! {
            @if let Some((action, words)) = action.filter(|_| self.may_manage) {
                button type="button" data-post={ (PREFIX) "/runs/" (self.now.run) "/" (action) } { (words) }
            }
        }
    }
}
