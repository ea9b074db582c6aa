//! Which runs still want results, and where to send them.

use cake_proto::{ListedRun, PeriodFactor, RunList, RunQueue};
use std::collections::{BTreeMap, VecDeque};

/// Lists may be late for many reasons, such as a slow link. After this many of their periods without one,
/// the run's results queue is probed: only if that is gone has the coordinator lost its connection.
const PERIODS_TO_PROBE: u32 = 2;
/// From then on, the coordinator has this many periods to connect again.
const PERIODS_TO_RECONNECT: u32 = 4;
const GONE_QUEUES_KEPT: usize = 256;

/// A run's [`ListedRun::id`].
pub type RunId = u64;

struct KnownRun {
    coordinator: u64,
    run: ListedRun,
    period_factor: PeriodFactor,
    /// The periods since its last list.
    silent: u32,
    /// Those of them in which its results queue was gone.
    unreachable: u32,
}

#[derive(Default)]
pub struct Runs {
    listed: BTreeMap<RunId, KnownRun>,
    /// Results queues that no longer exist, newest first.
    gone: VecDeque<String>,
}

impl Runs {
    /// Returns the runs that have ended.
    pub fn on_list(&mut self, list: RunList) -> Vec<RunId> {
        let is_listed = |id| list.runs.iter().any(|run| run.id == id);
        let ended =
            self.remove(|known| known.coordinator == list.coordinator && !is_listed(known.run.id));
        for run in list.runs {
            self.listed.insert(
                run.id,
                KnownRun {
                    coordinator: list.coordinator,
                    run,
                    period_factor: list.period_factor,
                    silent: 0,
                    unreachable: 0,
                },
            );
        }
        ended
    }

    /// Call it once a period while connected. Periods are counted rather than timed, so that an
    /// outage, or a freeze of this process, ends no run. Returns the runs that are given up.
    pub fn on_period(&mut self) -> Vec<RunId> {
        for known in self.listed.values_mut() {
            known.silent = known.silent.saturating_add(1);
            known.unreachable += u32::from(self.gone.contains(&known.run.reply_to));
            if known.unreachable > PERIODS_TO_RECONNECT {
                tracing::info!(
                    queue = known.run.reply_to,
                    "nobody waits for these results any more"
                );
            }
        }
        self.remove(|known| known.unreachable > PERIODS_TO_RECONNECT)
    }

    /// The listed runs whose lists are late.
    pub fn silent(&self) -> impl Iterator<Item = RunId> {
        let silent = self
            .listed
            .iter()
            .filter(|(_, known)| known.silent >= PERIODS_TO_PROBE * known.period_factor.get());
        silent.map(|(&id, _)| id)
    }

    /// The coordinators may need as long to connect again as we did.
    pub fn on_reconnect(&mut self) {
        self.listed
            .values_mut()
            .for_each(|known| known.unreachable = 0);
    }

    fn remove(&mut self, has_ended: impl Fn(&KnownRun) -> bool) -> Vec<RunId> {
        let ended = self.listed.extract_if(.., |_, known| has_ended(known));
        ended.map(|(id, _)| id).collect()
    }

    pub fn on_no_queue(&mut self, queue: String) {
        if !self.gone.contains(&queue) {
            self.gone.truncate(GONE_QUEUES_KEPT);
            self.gone.push_front(queue);
        }
    }

    /// The run's results queue. There is none if the run has ended, or if its coordinator has lost its connection.
    pub fn reply_to(&self, run: RunId) -> Option<&str> {
        let queue = &self.listed.get(&run)?.run.reply_to;
        (!self.gone.contains(queue)).then_some(queue)
    }

    /// A run that has ended has no owner.
    pub fn owner(&self, run: RunId) -> Option<u64> {
        self.listed.get(&run).map(|known| known.run.owner)
    }

    pub fn has_ended(&self, run: RunId) -> bool {
        !self.listed.contains_key(&run)
    }

    /// The queues for the workers of `group`, each with its run's id.
    pub fn queues<'a>(&'a self, group: &'a str) -> impl Iterator<Item = (RunId, &'a RunQueue)> {
        let all = self
            .listed
            .iter()
            .flat_map(|(&id, known)| known.run.queues.iter().map(move |queue| (id, queue)));
        all.filter(move |(_, queue)| queue.group == group)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(coordinator: u64, runs: &[(RunId, &str)]) -> RunList {
        let runs = runs.iter().map(|&(id, reply_to)| ListedRun {
            id,
            reply_to: reply_to.into(),
            ..ListedRun::default()
        });
        RunList {
            coordinator,
            runs: runs.collect(),
            ..RunList::default()
        }
    }

    #[test]
    fn a_run_ends_when_it_is_unlisted_or_its_results_queue_stays_gone() {
        let mut runs = Runs::default();
        let [one, two]: [RunId; 2] = [1, 2];
        runs.on_list(list(7, &[(1, "old")]));
        assert!(runs.on_list(list(8, &[(2, "other")])).is_empty());
        runs.on_no_queue("old".into());
        assert_eq!((runs.reply_to(one), runs.has_ended(one)), (None, false));
        runs.on_list(list(7, &[(1, "new")]));
        assert_eq!(runs.reply_to(one), Some("new"));
        assert_eq!(runs.on_list(list(7, &[])), [one]);
        assert!((0..100).all(|_| runs.on_period().is_empty()));
        assert_eq!(runs.silent().next(), Some(two));
        runs.on_no_queue("other".into());
        assert!((0..PERIODS_TO_RECONNECT).all(|_| runs.on_period().is_empty()));
        assert_eq!(runs.on_period(), [two]);
    }
}
