//! One run: its state, its report as far as it goes, and its games.

use super::layout::{self, Part};
use super::runs::{State, byline};
use crate::api::PREFIX;
use crate::service::caller::{Caller, Result};
use crate::service::lock;
use axum::extract::{Path, Query};
use axum::response::Response;
use cake_experiment::grid::Grid;
use cake_experiment::plan::{Plan, Setting};
use cake_experiment::record::{RunSummary, Status};
use cake_experiment::report::embedding::{self, Embedded};
use cake_experiment::report::escape::printable;
use cake_experiment::store::{RunKey, Store};
use maud::{Markup, html};
use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const MOST_CACHED: usize = 32;
/// A running run's report is made again after a second, or if that is more, after this many times
/// as long as it took. So its watchers cost it little, however many they are.
const REST: u32 = 30;

/// A game on a larger cake may be slow to play again, so it is shown only on request.
const MOST_SLICES_UNASKED: usize = 100;

/// The last needs single games.
const DOWNLOADS: [(&str, &str, &str); 5] = [
    ("report?format=html", "html", "Report as a page"),
    ("report?format=markdown", "md", "Markdown"),
    ("report?format=json", "json", "JSON"),
    ("report?format=csv", "csv", "CSV"),
    ("export?format=csv", "games.csv", "Every game as CSV"),
];

type Slot = Arc<Mutex<Option<Cached>>>;

#[derive(Default)]
pub struct ReportCache(Mutex<VecDeque<(String, Slot)>>);

struct Cached {
    of: (Status, u64),
    good_until: Instant,
    report: Arc<Embedded>,
}

impl ReportCache {
    fn get(&self, store: &Store, key: &RunKey, run: &RunSummary) -> Result<Arc<Embedded>> {
        let slot = self.slot(&key.id);
        let mut slot = lock(&slot);
        let is_good = |cached: &&Cached| match cached.of {
            (Status::Running, _) if run.status == Status::Running => {
                Instant::now() < cached.good_until
            }
            of => of == (run.status, run.games_done),
        };
        if let Some(cached) = slot.as_ref().filter(is_good) {
            return Ok(cached.report.clone());
        }
        let began = Instant::now();
        let report = Arc::new(embedding::report(store, key)?);
        *slot = Some(Cached {
            of: (run.status, run.games_done),
            good_until: Instant::now() + Duration::from_secs(1).max(REST * began.elapsed()),
            report: report.clone(),
        });
        Ok(report)
    }

    fn slot(&self, id: &str) -> Slot {
        let mut slots = lock(&self.0);
        let known = slots
            .iter()
            .position(|(run, _)| run == id)
            .and_then(|at| slots.remove(at));
        let slot = known.map_or_else(Slot::default, |(_, slot)| slot);
        slots.truncate(MOST_CACHED - 1);
        slots.push_front((id.to_owned(), slot.clone()));
        slot
    }
}

pub async fn page(
    caller: Caller,
    Path(id): Path<String>,
    Query(part): Query<Part>,
) -> Result<Response> {
    let render = move |caller: &Caller, store: &Store| {
        let key = caller.find(store, &id)?;
        let run = store.summary(&key)?;
        let report = caller.service.reports.get(store, &key, &run)?;
        let has_games = run.games_done > 0;
        let top = html! { div #summary { (heading(caller, &run, &report)) @if has_games { (report.findings) } } };
        let rest = html! { div #sections { @if has_games { (report.sections) } } };
        if part.live {
            return Ok(top.into_string() + &rest.0);
        }
        let content =
            html! { (top) @if report.has_games { (games(store.status(&key)?.outline())) } (rest) };
        Ok(layout::page(caller, &report.title, content))
    };
    Ok(layout::respond(caller.render(render).await?))
}

fn heading(caller: &Caller, run: &RunSummary, report: &Embedded) -> Markup {
    let (state, api) = (State::of(caller, run), format!("{PREFIX}/runs/{}", run.id));
    html! {
        header #run data-run=(run.id) data-status=(run.status.name()) {
            h1 { (report.title) }
            p.byline { "Run " (run.id) " · " (byline(run)) }
            div.state {
                (state.badge())
                (state.progress())
                div.actions {
                    (state.button())
                    @if run.status != Status::Running && caller.may_manage(&run.owner) {
                        button type="button" data-confirm="Delete this run and its results for good?" data-delete=(api) { "Delete" }
                    }
                }
            }
            nav aria-label="Downloads" {
                span { "Download" }
                @for (route, ending, words) in &DOWNLOADS[..DOWNLOADS.len() - usize::from(!report.has_games)] {
                    a href={ (api) "/" (route) } download={ (run.id) "." (ending) } { (words) }
                }
            }
        }
    }
}

fn games(plan: &Plan) -> Markup {
    let (grid, settings) = (Grid::like(plan), || plan.settings.iter());
    let [first, second] = grid.seats();
    let is_small = plan
        .settings
        .first()
        .is_some_and(|one| one.most_slices() <= MOST_SLICES_UNASKED);
    let menu = |key: &str, options: &mut dyn Iterator<Item = String>, is_optional: bool| {
        let mut seen = HashSet::new();
        let options: Vec<String> = options
            .filter(|option| seen.insert(option.clone()))
            .collect();
        html! {
            @if options.len() > usize::from(is_optional) {
                label { (key) " " select name=(key) { @for option in options { option value=(option) { (printable(&option)) } } } }
            }
        }
    };
    html! {
        section #step-through {
            h2 { "Step through a game" }
            form.controls #game-form data-small=[is_small.then_some("true")] {
                (menu("first", &mut first.iter().cloned(), false))
                (menu("second", &mut second.iter().rev().cloned(), false))
                (menu("slices", &mut settings().filter_map(Setting::slices).map(|size| size.to_string()), true))
                (menu("values", &mut settings().filter_map(Setting::values).map(ToString::to_string), true))
                (menu("shape", &mut settings().map(|setting| setting.shape.to_string()), true))
                label { "game " input name="game" type="number" min="0" placeholder="the worst"; }
                button { "Show" }
            }
            p #game-error .error role="alert" {}
            div #viewer hidden { (embedding::viewer()) }
        }
    }
}
