//! What the store knows of a run. Reports are made from this and nothing else.
//!
//! The serde forms of these types are part of the store's format.

mod results;

pub use results::{CellRecord, Digest, RunRecord};

use cake_plan::plan::Plan;
use cake_proto::{Played, ResourceSample};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Running,
    /// Unfinished, and no process drives it.
    #[default]
    Interrupted,
    Complete,
    Cancelled,
    Failed,
}

/// A run without its plan and results: cheap to read.
#[derive(Clone, Debug, Default)]
pub struct RunSummary {
    pub id: String,
    pub label: Option<String>,
    pub owner: String,
    /// UTC, as `2026-01-31T12:00:00Z`.
    pub created: String,
    /// Of the coordinator that began the run.
    pub version: String,
    pub status: Status,
    /// Why it failed.
    pub cause: Option<String>,
    pub cells: u64,
    /// Under a stopping rule this falls as cells stop.
    pub games_planned: u64,
    pub games_done: u64,
    /// Over all the times that it was driven.
    pub wall_seconds: f64,
    /// The bots file that it was begun with, as an absolute path.
    pub bots_file: Option<String>,
    pub counters: Counters,
    /// A service shows it only to administrators.
    pub is_private: bool,
    /// Who plays, such as `duel minimax greedy`. Only a list of runs has it.
    pub subject: String,
}

/// What happened to a run's batches on their way. The fields' names are keys of `status`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Counters {
    /// Results dropped because their games were recorded already.
    pub duplicates: u64,
    /// Messages that were garbage, of another run, or did not fit their batch.
    pub refused: u64,
    /// Reported panics, and crashes of a batch played alone.
    pub failures: u64,
    /// Batches sent again.
    pub resent: u64,
    /// Batches that were played again for an audit, with the same result.
    pub audited: u64,
}

/// A run's progress and workers: cheap to read, however many cakes and batches it has.
#[derive(Clone, Debug)]
pub struct RunStatus {
    pub summary: RunSummary,
    /// As in the run's report.
    pub digest: String,
    pub workers: Vec<WorkerRecord>,
    /// Over the whole run, without games that were taken over. `None` unless it is making progress.
    pub games_per_second: Option<f64>,
    /// The plan, perhaps without its modules and its lists of cakes.
    pub outline: Plan,
    /// How many cakes the user gave.
    pub listed_cakes: Option<u64>,
    /// For each cell that was taken over, the run that it came from.
    pub reused_from: Vec<String>,
}

/// The resource samples of one worker process, added up. A local run's worker is the coordinator.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkerRecord {
    pub id: String,
    pub host: String,
    pub version: String,
    pub engines: BTreeSet<String>,
    pub threads: u32,
    pub batches: u64,
    pub games: u64,
    /// Summed over batches, so over threads too.
    pub wall_nanos: u64,
    pub cpu_nanos: u64,
    pub peak_resident_bytes: u64,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Running => "running",
            Status::Interrupted => "interrupted",
            Status::Complete => "complete",
            Status::Cancelled => "cancelled",
            Status::Failed => "failed",
        }
    }
}

impl RunStatus {
    /// The plan, perhaps without its modules and its lists of cakes.
    pub fn outline(&self) -> &Plan {
        &self.outline
    }
}

impl WorkerRecord {
    pub(crate) fn add_batch(&mut self, played: &Played, sample: ResourceSample) {
        for side in &played.sides {
            self.games += side.tally.games;
            self.engines.insert(side.engine.clone());
        }
        self.batches += 1;
        self.wall_nanos = self.wall_nanos.saturating_add(sample.wall_nanos);
        self.cpu_nanos = self.cpu_nanos.saturating_add(sample.cpu_nanos);
        self.peak_resident_bytes = self.peak_resident_bytes.max(sample.resident_bytes);
        self.threads = self.threads.max(sample.threads);
        (self.id, self.host, self.version) = (sample.worker, sample.host, sample.version);
    }
}
