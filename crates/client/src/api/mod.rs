//! What the service and its client send each other, besides what the commands print.

mod problem;
mod submission;

pub use problem::Problem;
pub use submission::{Submission, SubmittedBot, SubmittedCakes};

use crate::advice::Notice;
use cake_experiment::players::BrokenBot;
use cake_experiment::record::{RunSummary, Status};
use cake_experiment::report::{RunList, SCHEMA};
use cake_experiment::store::Role;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub const PREFIX: &str = "/api/v1";
pub const IDEMPOTENCY_KEY: &str = "idempotency-key";
pub const MOST_UPLOAD_BYTES: usize = 64 << 20;
pub const LONGEST_PAGE: usize = 1000;

/// What the answer to a new or resumed run has besides its status.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Accepted {
    /// The path of its page.
    pub page: String,
    pub is_duel: bool,
    pub notices: Vec<Notice>,
    /// Bots that it goes on without.
    pub skipped: Vec<BrokenBot>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunPage {
    #[serde(flatten)]
    pub list: RunList,
    /// The `after` of the next page, if there is one.
    pub next: Option<i64>,
}

/// The data of a `progress` event. The last one has another status than `running`.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunProgress {
    pub schema: u32,
    pub run: String,
    pub status: Status,
    pub games: u64,
    pub games_planned: u64,
    /// Over the last ten seconds.
    pub games_per_second: Option<f64>,
    /// How far it is, how fast, and the time left, in words.
    pub text: String,
    /// Why it cannot go on at present.
    pub waiting_for: Option<String>,
    /// Why it failed.
    pub cause: Option<String>,
}

impl RunProgress {
    pub fn of(run: &RunSummary) -> Self {
        RunProgress {
            schema: SCHEMA,
            run: run.id.clone(),
            status: run.status,
            games: run.games_done,
            games_planned: run.games_planned,
            games_per_second: None,
            text: crate::progress::describe(run.games_done, run.games_planned, None),
            waiting_for: None,
            cause: run.cause.clone(),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Charts {
    pub schema: u32,
    pub charts: Vec<Chart>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Chart {
    /// For its file.
    pub name: String,
    pub svg: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TokenRequest {
    pub name: String,
    pub role: Role,
}

/// Only the token's hash is kept, so it is never shown again.
#[derive(Serialize, ToSchema)]
pub struct EntrantLink {
    pub schema: u32,
    /// Logs a browser in, any number of times.
    pub link: String,
    pub token: String,
}

/// A service's address as a user typed it, without its last slash.
pub fn base_url(typed: &str) -> Result<String, &'static str> {
    let url = typed.trim().trim_end_matches('/');
    let parsed: Option<axum::http::Uri> = url.parse().ok();
    match parsed
        .as_ref()
        .and_then(|url| url.scheme_str().zip(url.authority()))
    {
        Some((_, host)) if host.as_str().contains('@') => {
            Err("an address holds no password; put the token in CAKE_TOKEN")
        }
        Some((scheme @ ("http" | "https"), host))
            if url.len() == format!("{scheme}://{host}").len() =>
        {
            Ok(url.to_owned())
        }
        _ => Err("give a scheme and a host, with no path, such as http://127.0.0.1:8080"),
    }
}
