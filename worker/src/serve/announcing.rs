//! When a worker announces itself: as often as the most demanding coordinator asks.

use cake_proto::{PeriodFactor, RunList};
use std::collections::BTreeMap;

/// Times are counted in [`PRESENCE_PERIOD`](cake_proto::PRESENCE_PERIOD)s.
pub struct Schedule {
    /// What each coordinator allows, by its id.
    coordinators: BTreeMap<u64, Allowance>,
    /// The clock begins at random, so that a cluster's announcements are spread out.
    clock: u64,
    promised: PeriodFactor,
    since_last: u32,
}

struct Allowance {
    factor: PeriodFactor,
    /// The periods for which it holds without another list.
    periods_left: u32,
}

impl Schedule {
    pub fn new(random: u64) -> Self {
        Schedule {
            coordinators: BTreeMap::new(),
            clock: random >> 1,
            promised: PeriodFactor::default(),
            since_last: 0,
        }
    }

    pub fn on_list(&mut self, list: &RunList) {
        let allowance = Allowance {
            factor: list.period_factor,
            periods_left: 2 * list.period_factor.get() + 1,
        };
        self.coordinators.insert(list.coordinator, allowance);
    }

    /// Call it once a period. Returns whether to announce now.
    pub fn is_due(&mut self) -> bool {
        self.coordinators.retain(|_, allowance| {
            allowance.periods_left -= 1;
            allowance.periods_left > 0
        });
        let allowed = self.coordinators.values().map(|allowance| allowance.factor);
        let factor = allowed.min().unwrap_or_default();
        self.clock += 1;
        self.since_last += 1;
        let is_due = self.since_last >= self.promised.get()
            || self.clock.is_multiple_of(factor.get().into());
        if is_due {
            self.promised = factor;
            self.since_last = 0;
        }
        is_due
    }

    /// The factor to give in any announcement, on schedule or not.
    pub fn promised(&self) -> PeriodFactor {
        self.promised
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(coordinator: u64, workers: usize) -> RunList {
        RunList {
            coordinator,
            runs: Vec::new(),
            period_factor: PeriodFactor::for_workers(workers),
        }
    }

    /// The announcements of 20 periods with these lists. None may come later than the last promised.
    fn count(schedule: &mut Schedule, lists: &[RunList]) -> usize {
        let mut left = schedule.promised().get();
        let mut period = || {
            lists.iter().for_each(|list| schedule.on_list(list));
            let is_due = schedule.is_due();
            left = if is_due {
                schedule.promised().get()
            } else {
                left - 1
            };
            assert!(left > 0);
            is_due
        };
        (0..20).for_each(|_| _ = period());
        (0..20).filter(|_| period()).count()
    }

    #[test]
    fn the_most_demanding_coordinator_sets_the_period() {
        for random in 0..20 {
            let mut schedule = Schedule::new(random);
            assert_eq!(count(&mut schedule, &[]), 20);
            assert_eq!(count(&mut schedule, &[list(1, 200)]), 20);
            assert_eq!(count(&mut schedule, &[list(1, 1000)]), 4);
            assert_eq!(count(&mut schedule, &[list(1, 1000), list(2, 400)]), 10);
            assert_eq!(count(&mut schedule, &[list(1, usize::MAX)]), 2);
            assert_eq!(count(&mut schedule, &[list(1, 1000)]), 4);
            assert_eq!(count(&mut schedule, &[]), 20);
        }
    }
}
