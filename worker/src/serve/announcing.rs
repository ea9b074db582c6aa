//! When a worker announces itself: as seldom as every coordinator allows.

use cake_proto::{PeriodFactor, RunList};
use std::collections::BTreeMap;

/// An older coordinator lists nothing, and shows itself only by a roll call or a job.
const UNLISTED_PERIODS: u32 = 300;

/// Times are counted in [`PRESENCE_PERIOD`](cake_proto::PRESENCE_PERIOD)s.
pub struct Schedule {
    /// By id: what each allows, and the time for which that holds without another list.
    coordinators: BTreeMap<u64, (PeriodFactor, u32)>,
    /// By name: runs that no list has explained, and the time until they are forgotten.
    unlisted: BTreeMap<String, u32>,
    /// Begins at random, so that a cluster's announcements are spread out.
    clock: u64,
    promised: PeriodFactor,
    since_last: u32,
}

impl Schedule {
    pub fn new(random: u64) -> Self {
        Schedule {
            coordinators: BTreeMap::new(),
            unlisted: BTreeMap::new(),
            clock: random >> 1,
            promised: PeriodFactor::default(),
            since_last: 0,
        }
    }

    pub fn on_list(&mut self, list: &RunList) {
        let factor = list.period_factor;
        (self.coordinators).insert(list.coordinator, (factor, 2 * factor.get() + 1));
        for run in &list.runs {
            self.unlisted.remove(&run.name);
        }
    }

    /// There was a roll call for this run, or a job of it in the group's shared queue.
    pub fn on_unlisted(&mut self, run: &str) {
        self.unlisted.insert(run.to_owned(), UNLISTED_PERIODS);
    }

    /// Call it once a period. Returns whether to announce now.
    pub fn is_due(&mut self) -> bool {
        let lasts = |periods: &mut u32| {
            *periods -= 1;
            *periods > 0
        };
        self.coordinators.retain(|_, (_, periods)| lasts(periods));
        self.unlisted.retain(|_, periods| lasts(periods));
        let allowed = self.coordinators.values().map(|&(factor, _)| factor).min();
        let factor = allowed
            .filter(|_| self.unlisted.is_empty())
            .unwrap_or_default();
        (self.clock, self.since_last) = (self.clock + 1, self.since_last + 1);
        let is_due = self.since_last >= self.promised.get()
            || self.clock.is_multiple_of(factor.get().into());
        if is_due {
            (self.promised, self.since_last) = (factor, 0);
        }
        is_due
    }

    /// For any announcement, on schedule or not.
    pub fn promised(&self) -> PeriodFactor {
        self.promised
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_proto::ListedRun;

    fn list(coordinator: u64, workers: usize) -> RunList {
        let mut list = RunList::new(coordinator, vec![ListedRun::default()]);
        list.runs[0].name = format!("run-{coordinator}");
        list.period_factor = PeriodFactor::for_workers(workers);
        list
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

    #[test]
    fn an_older_coordinator_gets_every_announcement_until_it_is_long_gone() {
        let (mut schedule, lists) = (Schedule::new(0), [list(1, 1000)]);
        schedule.on_unlisted("run-1");
        assert_eq!(count(&mut schedule, &lists), 4);
        schedule.on_unlisted("older");
        let counts = [(); 9].map(|()| count(&mut schedule, &lists));
        assert_eq!(counts, [20, 20, 20, 20, 20, 20, 20, 4, 4]);
    }
}
