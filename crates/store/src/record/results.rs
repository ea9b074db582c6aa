//! A run with all its results. Programs get them as a report.

use super::{RunStatus, RunSummary, WorkerRecord};
use cake_plan::plan::{CakeSource, Plan};
use cake_proto::{Details, SeatCost, Side, Tally};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use std::collections::BTreeSet;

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

impl CellRecord {
    pub fn add(&mut self, side: &Side) {
        self.add_sums(&side.tally, &side.seats, side.play_nanos);
        self.engines.insert(side.engine.clone());
    }

    pub fn merge(&mut self, other: &CellRecord) {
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
pub struct Digest(Sha256);

impl Digest {
    pub fn add_cell(&mut self, games: u64, checksum: u64) {
        self.0.update(games.to_le_bytes());
        self.0.update(checksum.to_le_bytes());
    }

    pub fn finish(self) -> String {
        format!("{:.16x}", self.0.finalize())
    }
}
