//! What the store knows of a run. Reports are made from this and nothing else.
//!
//! The serde forms of these types are part of the store's format.

use crate::plan::{CakeSource, Plan};
use cake_proto::{Details, Played, ResourceSample, SeatCost, Side, Tally};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

/// What happened to a run's batches on their way. The fields' names are keys of `status`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// Results dropped because their games were recorded already.
    pub duplicates: u64,
    /// Messages that were garbage, of another run, or did not fit their batch.
    pub refused: u64,
    /// Reported panics, and crashes of a batch played alone.
    pub failures: u64,
    /// Batches sent again.
    pub resent: u64,
    /// Batches that the coordinator played again, with the same result.
    pub audited: u64,
}

#[derive(Clone, Debug)]
pub struct RunRecord {
    pub summary: RunSummary,
    pub plan: Plan,
    /// One for each cell of the plan, in its order.
    pub cells: Vec<CellRecord>,
    /// Those who played this run's batches. Cells taken over from another run have none.
    pub workers: Vec<WorkerRecord>,
    /// Of a duel: cakes on which `a` took 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
}

/// A run's progress and workers: cheap to read, however many cakes and batches it has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunStatus {
    pub summary: RunSummary,
    /// As [`RunRecord::digest`].
    pub digest: String,
    pub workers: Vec<WorkerRecord>,
    /// Over the whole run, without games that were taken over. `None` unless it is making progress.
    pub games_per_second: Option<f64>,
    /// The plan, perhaps without its modules and its lists of cakes.
    pub(crate) outline: Plan,
    /// How many cakes the user gave.
    pub(crate) listed_cakes: Option<u64>,
    /// For each cell that was taken over, the run that it came from.
    pub(crate) reused_from: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellRecord {
    pub tally: Tally,
    pub details: Details,
    pub seats: [SeatCost; 2],
    /// The engines that played its games.
    pub engines: BTreeSet<String>,
    /// CPU time of playing them: see [`Side::play_nanos`].
    pub play_nanos: u64,
    /// The run that it, or some of its games, was taken over from.
    #[serde(skip)]
    pub reused_from: Option<String>,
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

impl CellRecord {
    pub fn add(&mut self, side: &Side) {
        self.add_sums(&side.tally, &side.seats, side.play_nanos);
        self.engines.insert(side.engine.clone());
    }

    pub(crate) fn merge(&mut self, other: &CellRecord) {
        self.add_sums(&other.tally, &other.seats, other.play_nanos);
        self.details.merge(&other.details);
        self.engines.extend(other.engines.iter().cloned());
    }

    fn add_sums(&mut self, tally: &Tally, seats: &[SeatCost; 2], play_nanos: u64) {
        self.tally.merge(tally);
        for (ours, theirs) in self.seats.iter_mut().zip(seats) {
            ours.merge(theirs);
        }
        self.play_nanos = self.play_nanos.saturating_add(play_nanos);
    }

    pub fn digest(&self) -> String {
        format!("{:016x}", self.tally.checksum)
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

impl RunRecord {
    /// The start of the SHA-256 of every cell's count of games and checksum, in the plan's order.
    pub fn digest(&self) -> String {
        let mut digest = Digest::default();
        for cell in &self.cells {
            digest.add_cell(cell.tally.games, cell.tally.checksum);
        }
        digest.finish()
    }
}

/// A record does not tell whether its run is making progress.
impl From<&RunRecord> for RunStatus {
    fn from(run: &RunRecord) -> Self {
        let mut sources = run.plan.settings.iter().map(|setting| &setting.cakes);
        RunStatus {
            summary: run.summary.clone(),
            digest: run.digest(),
            workers: run.workers.clone(),
            games_per_second: None,
            outline: run.plan.clone(),
            listed_cakes: sources.find_map(|source| match source {
                CakeSource::Listed(list) => Some(list.cakes.len() as u64),
                CakeSource::Generated { .. } => None,
            }),
            reused_from: (run.cells.iter())
                .filter_map(|cell| cell.reused_from.clone())
                .collect(),
        }
    }
}

/// A run's digest, from its cells in order.
#[derive(Default)]
pub(crate) struct Digest(Sha256);

impl Digest {
    pub fn add_cell(&mut self, games: u64, checksum: u64) {
        self.0.update(games.to_le_bytes());
        self.0.update(checksum.to_le_bytes());
    }

    pub fn finish(self) -> String {
        format!("{:.16x}", self.0.finalize())
    }
}
