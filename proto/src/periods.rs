//! How often coordinators and workers tell each other that they are there.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The factor grows by one for this many workers, so a coordinator hears about 100 announcements
/// a second until the factor is at its largest.
const WORKERS_A_STEP: usize = 200;
/// Past this, a worker that has frozen would keep its jobs for over a minute.
const LARGEST: u32 = 10;

/// The number by which [`PRESENCE_PERIOD`](crate::PRESENCE_PERIOD) and
/// [`RUN_LIST_PERIOD`](crate::RUN_LIST_PERIOD) are multiplied on a large cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "u32")]
pub struct PeriodFactor(u32);

impl PeriodFactor {
    pub fn for_workers(workers: usize) -> Self {
        Self::from(u32::try_from(workers.div_ceil(WORKERS_A_STEP)).unwrap_or(LARGEST))
    }

    pub fn get(self) -> u32 {
        self.0
    }

    pub fn times(self, period: Duration) -> Duration {
        period * self.0
    }
}

impl Default for PeriodFactor {
    fn default() -> Self {
        PeriodFactor(1)
    }
}

impl From<u32> for PeriodFactor {
    fn from(factor: u32) -> Self {
        PeriodFactor(factor.clamp(1, LARGEST))
    }
}
