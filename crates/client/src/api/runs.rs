//! The answers about runs.

use cake_experiment::Notice;
use cake_experiment::record::Status;
use cake_plan::players::BrokenBot;
use cake_report::{ChartFile, RunList};
use serde::{Deserialize, Serialize};

/// The most runs that one page of the list may have.
pub const LONGEST_PAGE: usize = 1000;

/// What the answer to a new or resumed run holds besides the run's status.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Accepted {
    /// The path of the run's page.
    pub page: String,
    pub is_duel: bool,
    pub notices: Vec<Notice>,
    /// The bots that cannot start, and that the run goes on without.
    pub skipped: Vec<BrokenBot>,
}

/// One page of the list of runs.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunPage {
    #[serde(flatten)]
    pub list: RunList,
    /// The `after` of the next page, if there is one.
    pub next: Option<i64>,
}

/// The data of a `progress` event. The last event has another status than `running`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunProgress {
    pub schema: u32,
    pub run: String,
    pub status: Status,
    pub games: u64,
    pub games_planned: u64,
    /// The rate over the last ten seconds.
    pub games_per_second: Option<f64>,
    /// How far the run is, how fast it goes and how much time is left, in words.
    pub text: String,
    /// Why the run cannot go on at present.
    pub waiting_for: Option<String>,
    /// Why the run failed.
    pub cause: Option<String>,
}

/// The charts of a run's report.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Charts {
    pub schema: u32,
    pub charts: Vec<ChartFile>,
}
