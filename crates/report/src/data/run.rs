//! The run itself: what it is, what it was asked to play, and who played it.

use crate::analysis::{Analysis, distinct};
use crate::workers::{occupation, resident_bytes};
use cake_plan::plan::{CakeSource, Plan, Setting, StopRule};
use cake_plan::text::units::seconds;
use cake_store::record::{RunSummary, Status, WorkerRecord};
use serde::{Deserialize, Serialize};

/// What identifies a run, and how far it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Summary {
    /// The run's id.
    pub run: String,
    pub status: Status,
    pub games: u64,
    pub games_planned: u64,
    pub label: Option<String>,
    pub owner: String,
    /// UTC, as `2026-01-31T12:00:00Z`.
    pub created: String,
    pub version: String,
    pub wall_seconds: f64,
    /// Why it failed.
    pub cause: Option<String>,
}

impl From<&RunSummary> for Summary {
    fn from(run: &RunSummary) -> Self {
        Summary {
            run: run.id.clone(),
            status: run.status,
            games: run.games_done,
            games_planned: run.games_planned,
            label: run.label.clone(),
            owner: run.owner.clone(),
            created: run.created.clone(),
            version: run.version.clone(),
            wall_seconds: run.wall_seconds,
            cause: run.cause.clone(),
        }
    }
}

/// The grid as it was played, with its defaults filled in.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GridSummary {
    pub seed: u64,
    pub games: u64,
    pub strategies: Vec<String>,
    pub first: Vec<String>,
    pub second: Vec<String>,
    pub shape: Vec<String>,
    pub slices: Vec<usize>,
    pub values: Vec<String>,
    /// The file of a user's own cakes.
    pub cakes: Option<String>,
    pub regret: bool,
    pub precision: Option<f64>,
    pub engine: String,
    pub cost_games: Option<u64>,
}

impl GridSummary {
    pub(super) fn new(analysis: &Analysis) -> Self {
        let plan = &analysis.run.plan;
        let settings = || plan.settings.iter();
        let name = |player| analysis.name(player).to_owned();
        let [first, second] = analysis
            .seated
            .each_ref()
            .map(|players| players.iter().copied().map(name).collect());
        let list = settings().find_map(|setting| match &setting.cakes {
            CakeSource::Listed(list) => Some(list),
            CakeSource::Generated { .. } => None,
        });
        GridSummary {
            seed: plan.seed,
            games: list.map_or(plan.games, |list| list.cakes.len() as u64),
            strategies: analysis.players().map(name).collect(),
            first,
            second,
            shape: distinct(settings().map(|setting| setting.shape.to_string())),
            slices: distinct(settings().filter_map(Setting::slices)),
            values: distinct(
                settings()
                    .filter_map(Setting::values)
                    .map(ToString::to_string),
            ),
            cakes: list.map(|list| list.file.clone()),
            regret: plan.regret,
            precision: match plan.stop {
                StopRule::Precision(points) => Some(points),
                _ => None,
            },
            engine: plan.engine.to_string(),
            cost_games: plan.cost_games,
        }
    }
}

/// A process that played some of the run. A local run has one: the coordinator.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Worker {
    pub id: String,
    pub host: String,
    pub version: String,
    pub engines: Vec<String>,
    pub threads: u32,
    pub batches: u64,
    pub games: u64,
    pub cpu_seconds: f64,
    /// Summed over its threads.
    pub wall_seconds: f64,
    pub cpu_occupation: Option<f64>,
    pub peak_resident_bytes: Option<u64>,
}

impl From<&WorkerRecord> for Worker {
    fn from(worker: &WorkerRecord) -> Self {
        Worker {
            id: worker.id.clone(),
            host: worker.host.clone(),
            version: worker.version.clone(),
            engines: worker.engines.iter().cloned().collect(),
            threads: worker.threads,
            batches: worker.batches,
            games: worker.games,
            cpu_seconds: seconds(worker.cpu_nanos),
            wall_seconds: seconds(worker.wall_nanos),
            cpu_occupation: occupation(worker),
            peak_resident_bytes: resident_bytes(worker),
        }
    }
}

/// A bot that was asked for, and left out because it could not start.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SkippedBot {
    pub name: String,
    pub cause: String,
    /// Of a hand-in, whose id is `name`.
    pub display_name: Option<String>,
}

impl SkippedBot {
    pub(super) fn all(plan: &Plan) -> Vec<Self> {
        let bots = plan.skipped.iter();
        bots.map(|bot| SkippedBot {
            name: bot.name.clone(),
            cause: bot.cause.clone(),
            display_name: bot.display_name.clone(),
        })
        .collect()
    }
}

/// A bot that was given as a file, a folder or a zip, and played.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Entry {
    /// Its name as a strategy.
    pub id: String,
    pub display_name: String,
    /// `python`, `javascript`, `java`, `c` or `cpp`; `wasm` for a module among hand-ins.
    pub language: String,
    pub bot_hash: String,
}

impl Entry {
    pub(super) fn all(plan: &Plan) -> Vec<Self> {
        let of_player = |player| {
            let entry = plan.entry(player);
            Some(Entry {
                display_name: plan.display_name(player)?.to_owned(),
                id: player.name().to_owned(),
                language: entry
                    .map_or("wasm", |entry| entry.language.name())
                    .to_owned(),
                bot_hash: player.bot_hash()?.to_owned(),
            })
        };
        plan.players.iter().filter_map(of_player).collect()
    }
}
