//! The reports that the pages of runs have lately shown.

use super::recent::Recent;
use crate::error::Result;
use cake_report::embedding::{self, Embedded};
use cake_store::record::{RunSummary, Status};
use cake_store::{RunKey, Store};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};

const MOST_KEPT: usize = 32;
/// The report of a running run is kept for this long at least.
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// It is also kept for this many times as long as it took to make. So its watchers cost the run
/// little, however many they are.
const REST_FACTOR: u32 = 30;

/// Each run has a lock of its own, so that its watchers wait for one report and hold nobody else up.
type Slot = Arc<Mutex<Option<CachedReport>>>;

#[derive(Default)]
pub struct ReportCache {
    slots_by_run: Mutex<Recent<String, Slot, MOST_KEPT>>,
}

struct CachedReport {
    status: Status,
    games_done: u64,
    rests_until: Instant,
    report: Arc<Embedded>,
}

impl CachedReport {
    fn is_good_for(&self, run: &RunSummary) -> bool {
        match run.status {
            status if status != self.status => false,
            Status::Running => Instant::now() < self.rests_until,
            _ => run.games_done == self.games_done,
        }
    }
}

impl ReportCache {
    pub fn get(&self, store: &Store, key: &RunKey, run: &RunSummary) -> Result<Arc<Embedded>> {
        let slot = self.slot(&key.id);
        let mut cached = slot.lock();
        if let Some(cached) = cached.as_ref().filter(|cached| cached.is_good_for(run)) {
            return Ok(cached.report.clone());
        }
        let began = Instant::now();
        let report = Arc::new(embedding::report(store, key)?);
        *cached = Some(CachedReport {
            status: run.status,
            games_done: run.games_done,
            rests_until: Instant::now() + SHORTEST_REST.max(REST_FACTOR * began.elapsed()),
            report: report.clone(),
        });
        Ok(report)
    }

    fn slot(&self, run: &str) -> Slot {
        let run = run.to_owned();
        let mut slots = self.slots_by_run.lock();
        let slot = slots.get(&run).unwrap_or_default();
        slots.insert(run, slot.clone());
        slot
    }
}
