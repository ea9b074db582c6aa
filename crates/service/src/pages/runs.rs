//! The list of runs.

use super::layout::{self, Part};
use super::run_state::{RunState, byline};
use crate::caller::Caller;
use crate::error::Result;
use crate::views::ListQuery;
use axum::extract::Query;
use axum::response::Response;
use cake_plan::text::escape::printable;
use cake_store::Store;
use cake_store::record::RunSummary;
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
    let (runs, next) = query.page(caller, store)?;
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
    let state = RunState::of(caller, run);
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
