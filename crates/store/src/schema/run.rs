//! The rows of runs, cells and workers. They hold totals, so that progress is cheap to read.

use super::is_default;
use super::kind::StoredDuel;
use crate::record::{Counters, LeagueRun, Status, WorkerRecord};
use cake_plan::plan::StopRule;
use cake_proto::Machine;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A row of the table `run`. All but the first two fields are its JSON.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunRow {
    #[serde(skip)]
    pub seq: i64,
    #[serde(skip)]
    pub id: String,
    pub label: Option<String>,
    pub owner: String,
    pub created: String,
    pub version: String,
    pub bots_file: Option<String>,
    /// The runs of older formats lack this key, and so are private.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_shared: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub league: Option<StoredLeagueRun>,
    pub status: StoredStatus,
    pub cause: Option<String>,
    pub wall_seconds: f64,
    pub counters: StoredCounters,
    /// This field and the next two hold only while the run is driven.
    pub on_broker: bool,
    pub in_flight: u64,
    pub workers_attached: u64,
    /// The plan's rule is repeated here, so that a commit need not read the plan.
    pub stop: StoredStopRule,
    /// Whether the players of a cell depend on the results of earlier cells, as in a tuning.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_staged: bool,
    pub cells: u64,
    pub worker_rows: u64,
    pub games_planned: u64,
    pub games_done: u64,
    /// The games that were taken over from another run.
    pub games_reused: u64,
    /// The machines of that other run, which may since have been deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reused_machines: Vec<StoredMachine>,
    /// The Unix time at which results last came.
    pub last_batch_at: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredLeagueRun {
    pub set: String,
    pub lineup: String,
    #[serde(default)]
    pub is_round_robin: bool,
}

convert_fields!(StoredLeagueRun for LeagueRun { set, lineup, is_round_robin });

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredStatus {
    /// Only the run's lock tells whether it is running or was interrupted.
    #[default]
    #[serde(rename = "interrupted")]
    Unfinished,
    Complete,
    Cancelled,
    Failed,
}

impl StoredStatus {
    /// `is_driven` is called only for an unfinished run.
    pub fn with_lock(self, is_driven: impl FnOnce() -> bool) -> Status {
        match self {
            Self::Unfinished => match is_driven() {
                true => Status::Running,
                false => Status::Interrupted,
            },
            Self::Complete => Status::Complete,
            Self::Cancelled => Status::Cancelled,
            Self::Failed => Status::Failed,
        }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StoredCounters {
    pub duplicates: u64,
    pub refused: u64,
    pub failures: u64,
    pub resent: u64,
    pub audited: u64,
}

convert_fields!(StoredCounters for Counters { duplicates, refused, failures, resent, audited });

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredStopRule {
    #[default]
    AllGames,
    Precision(f64),
    Duel(StoredDuel),
}

impl From<StopRule> for StoredStopRule {
    fn from(rule: StopRule) -> Self {
        match rule {
            StopRule::AllGames => Self::AllGames,
            StopRule::Precision(points) => Self::Precision(points),
            StopRule::Duel(duel) => Self::Duel(duel.into()),
        }
    }
}

impl From<StoredStopRule> for StopRule {
    fn from(stored: StoredStopRule) -> Self {
        match stored {
            StoredStopRule::AllGames => Self::AllGames,
            StoredStopRule::Precision(points) => Self::Precision(points),
            StoredStopRule::Duel(duel) => Self::Duel(duel.into()),
        }
    }
}

/// The JSON of the table `cell`.
#[derive(Default, Serialize, Deserialize)]
pub struct CellRow {
    /// For each seat, the player's name without its parameters, and whether it is a bot.
    pub players: [(String, bool); 2],
    pub cap: u64,
    pub stopped_at: Option<u64>,
    pub reused_from: Option<String>,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    /// The checksum of the cell's tally.
    pub checksum: u64,
    /// The rows of `batch` that were added since the cell's rows were last merged down to their limit.
    pub new_rows: u64,
}

/// The JSON of the table `worker`.
#[derive(Default, Serialize, Deserialize)]
pub struct WorkerRow {
    pub totals: WorkerTotals,
    /// Whether an audit of the worker fell due, and none has passed since.
    pub is_unverified: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct WorkerTotals {
    pub id: String,
    pub host: String,
    pub version: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub machine: StoredMachine,
    pub engines: BTreeSet<String>,
    pub threads: u32,
    pub batches: u64,
    pub games: u64,
    pub wall_nanos: u64,
    pub cpu_nanos: u64,
    pub peak_resident_bytes: u64,
}

convert_fields!(WorkerTotals for WorkerRecord {
    id, host, version, machine, engines, threads, batches, games, wall_nanos, cpu_nanos,
    peak_resident_bytes,
});

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredMachine {
    cpu: Option<String>,
    compiler: Option<String>,
}

convert_fields!(StoredMachine for Machine { cpu, compiler });
