//! Who plays, and why anything waits.

use crate::api::RunProgress;
use crate::service::caller::{Caller, Result};
use axum::Json;
use cake_experiment::report::SCHEMA;
use cake_experiment::report::units::counted;
use cake_experiment::{StrategyTime, Wait, WorkerState};
use cake_runner::identity::VERSION;
use serde::Serialize;
use std::collections::BTreeSet;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Cluster {
    schema: u32,
    /// The service's own.
    pub version: &'static str,
    pub on_broker: bool,
    pub workers: Vec<WorkerState>,
    /// Since the service started, the costliest first.
    pub strategies: Vec<StrategyTime>,
    /// What the runs still need, if no stopping rule ends them sooner.
    pub backlog_cpu_seconds: f64,
    /// Those that the service is playing.
    pub runs: Vec<OwnedRun>,
    /// Why anything waits, in sentences.
    pub waiting: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct OwnedRun {
    pub owner: String,
    #[serde(flatten)]
    pub progress: RunProgress,
}

impl Cluster {
    pub fn seen_by(caller: &Caller) -> Self {
        let driver = &caller.service.driver;
        let overview = driver.executor.overview();
        let runs = driver.all().into_iter();
        let runs: Vec<_> = runs
            .map(|(owner, progress)| OwnedRun { owner, progress })
            .collect();
        let lack = overview.workers.is_empty().then_some(Wait::NoWorker);
        let mut waiting = Vec::from_iter(
            (overview.outage.or(lack)).map(|wait| format!("Nothing can be played: {wait}.")),
        );
        for version in &overview.incompatible_versions {
            waiting.push(format!(
                "A worker of version {version} was heard, and cannot work with this service; upgrade the older one."
            ));
        }
        let (mut owners, mut ready) = (BTreeSet::new(), 0);
        for OwnedRun { owner, progress } in &runs {
            match &progress.waiting_for {
                Some(wait) => waiting.push(format!("Run {}: {wait}.", progress.run)),
                None => {
                    owners.insert(owner);
                    ready += 1;
                }
            }
        }
        let backlog = caller
            .service
            .class
            .as_ref()
            .map(|class| class.live.backlog());
        if let Some((to_check, to_play)) = backlog.filter(|&backlog| backlog != (0, 0)) {
            waiting.push(format!(
                "The league has {} to check, and games to play for {}.",
                counted(to_check as u64, "upload"),
                counted(to_play as u64, "entrant")
            ));
        }
        if ready > 1 {
            waiting.push(format!(
                "{} of {} take turns: each owner gets an equal part of the time, and divides it among their runs.",
                counted(ready, "run"),
                counted(owners.len() as u64, "owner")
            ));
        }
        Cluster {
            schema: SCHEMA,
            version: VERSION,
            on_broker: driver.executor.is_on_broker(),
            workers: overview.workers,
            strategies: overview.strategies,
            backlog_cpu_seconds: overview.backlog_seconds,
            runs,
            waiting,
        }
    }
}

/// Show the workers, what they have played, and what waits
#[utoipa::path(get, path = "/cluster", responses((status = OK, description = "As it is now", body = Cluster)))]
pub async fn cluster(caller: Caller) -> Result<Json<Cluster>> {
    caller
        .query(|caller, _| Ok(Json(Cluster::seen_by(caller))))
        .await
}
