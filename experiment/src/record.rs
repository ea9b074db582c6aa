//! What the store knows of a run. Reports are made from this and nothing else.

use crate::plan::Plan;
use cake_proto::{Details, ResourceSample, SeatCost, Side, Tally};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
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

#[derive(Clone, Debug, Default)]
pub struct CellRecord {
    pub tally: Tally,
    pub details: Details,
    pub seats: [SeatCost; 2],
    /// The engines that played its games.
    pub engines: BTreeSet<String>,
    /// CPU time of playing them: see [`Side::play_nanos`].
    pub play_nanos: u64,
    /// The run that it was taken over from.
    pub reused_from: Option<String>,
}

/// The resource samples of one worker process, added up. A local run's worker is the coordinator.
#[derive(Clone, Debug, Default)]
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
        self.tally.merge(&side.tally);
        for (ours, theirs) in self.seats.iter_mut().zip(&side.seats) {
            ours.merge(theirs);
        }
        self.engines.insert(side.engine.clone());
        self.play_nanos = self.play_nanos.saturating_add(side.play_nanos);
    }

    pub fn digest(&self) -> String {
        format!("{:016x}", self.tally.checksum)
    }
}

impl WorkerRecord {
    /// The second side of a mirrored batch has no sample of its own.
    pub fn add(&mut self, side: &Side, sample: Option<ResourceSample>) {
        self.games += side.tally.games;
        self.engines.insert(side.engine.clone());
        let Some(sample) = sample else { return };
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
        let mut hash = Sha256::new();
        for cell in &self.cells {
            hash.update(cell.tally.games.to_le_bytes());
            hash.update(cell.tally.checksum.to_le_bytes());
        }
        hash.finalize()[..8]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}
