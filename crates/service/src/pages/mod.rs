//! The pages. They are written here; their script only keeps them current, and calls the API.

mod cluster;
mod forms;
mod layout;
mod league;
mod new_run;
mod play;
mod run;
mod runs;

pub use layout::problem;
pub use run::ReportCache;

use super::{Service, access};
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use cake_experiment::report::embedding;
use std::sync::Arc;

const SCRIPTS: [&str; 6] = [
    embedding::SCRIPT,
    include_str!("assets/common.js"),
    include_str!("assets/run.js"),
    include_str!("assets/new-run.js"),
    include_str!("assets/play.js"),
    include_str!("assets/league.js"),
];

fn style() -> String {
    embedding::style()
        + cake_experiment::league::STYLE
        + include_str!("assets/pages.css")
        + include_str!("assets/play.css")
        + include_str!("assets/league.css")
}

pub fn router() -> Router<Arc<Service>> {
    let asset = |kind, text: String| get(([(CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(runs::page))
        .route("/new", get(new_run::page))
        .route("/runs/{id}", get(run::page))
        .route("/cluster", get(cluster::page))
        .route("/play", get(play::page))
        .route("/league", get(league::page))
        .route("/logout", post(access::log_out))
        .route("/pages.css", asset("text/css; charset=utf-8", style()))
        .route(
            "/pages.js",
            asset("text/javascript; charset=utf-8", SCRIPTS.join("\n")),
        )
}
