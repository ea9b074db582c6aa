//! Which runs still want results, and where to send them.

use cake_proto::{ListedRun, PeriodFactor, RunList, RunQueue};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// Lists may be late for many reasons, such as a slow link. After this many of their periods without one,
/// the run's results queue is probed: only if that is gone has the coordinator lost its connection.
const PERIODS_TO_PROBE: u32 = 2;
/// From then on, the time that it has to connect again.
const PERIODS_TO_RECONNECT: u32 = 4;
const GONE_QUEUES_KEPT: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunKey {
    /// By its id in a [`RunList`].
    Listed(u64),
    /// Its jobs came through the shared queue, and name this results queue. It ends with that.
    Unlisted(Arc<str>),
}

struct Entry {
    coordinator: u64,
    run: ListedRun,
    period_factor: PeriodFactor,
    /// Periods since its last list, and those of them in which its results queue was gone.
    silent: u32,
    unreachable: u32,
}

#[derive(Default)]
pub struct Runs {
    listed: BTreeMap<u64, Entry>,
    /// Results queues that no longer exist, newest first.
    gone: VecDeque<String>,
}

impl Runs {
    /// Returns the runs that have ended.
    pub fn on_list(&mut self, list: RunList) -> Vec<RunKey> {
        let is_listed = |id| list.runs.iter().any(|run| run.id == id);
        let ended =
            self.remove(|entry| entry.coordinator == list.coordinator && !is_listed(entry.run.id));
        for run in list.runs {
            self.listed.insert(
                run.id,
                Entry {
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
    pub fn on_period(&mut self) -> Vec<RunKey> {
        for entry in self.listed.values_mut() {
            entry.silent = entry.silent.saturating_add(1);
            entry.unreachable += u32::from(self.gone.contains(&entry.run.reply_to));
            if entry.unreachable > PERIODS_TO_RECONNECT {
                tracing::info!(
                    queue = entry.run.reply_to,
                    "nobody waits for these results any more"
                );
            }
        }
        self.remove(|entry| entry.unreachable > PERIODS_TO_RECONNECT)
    }

    /// The listed runs whose lists are late.
    pub fn silent(&self) -> impl Iterator<Item = RunKey> {
        let silent = self
            .listed
            .iter()
            .filter(|(_, entry)| entry.silent >= PERIODS_TO_PROBE * entry.period_factor.get());
        silent.map(|(&id, _)| RunKey::Listed(id))
    }

    /// The coordinators may need as long to connect again as we did.
    pub fn on_reconnect(&mut self) {
        self.listed
            .values_mut()
            .for_each(|entry| entry.unreachable = 0);
    }

    fn remove(&mut self, has_ended: impl Fn(&Entry) -> bool) -> Vec<RunKey> {
        let ended = self.listed.extract_if(.., |_, entry| has_ended(entry));
        ended.map(|(id, _)| RunKey::Listed(id)).collect()
    }

    pub fn on_no_queue(&mut self, queue: String) {
        if !self.gone.contains(&queue) {
            self.gone.truncate(GONE_QUEUES_KEPT);
            self.gone.push_front(queue);
        }
    }

    /// `None` if the run has ended, or its coordinator has lost its connection.
    pub fn reply_to<'a>(&'a self, run: &'a RunKey) -> Option<&'a str> {
        let queue: &str = match run {
            RunKey::Listed(id) => &self.listed.get(id)?.run.reply_to,
            RunKey::Unlisted(queue) => queue,
        };
        self.gone.iter().all(|gone| gone != queue).then_some(queue)
    }

    pub fn owner(&self, run: &RunKey) -> Option<u64> {
        match run {
            RunKey::Listed(id) => self.listed.get(id)?.run.owner,
            RunKey::Unlisted(_) => None,
        }
    }

    pub fn has_ended(&self, run: &RunKey) -> bool {
        match run {
            RunKey::Listed(id) => !self.listed.contains_key(id),
            RunKey::Unlisted(_) => self.reply_to(run).is_none(),
        }
    }

    /// The queues for the workers of `group`, each with its run's id.
    pub fn queues<'a>(&'a self, group: &'a str) -> impl Iterator<Item = (u64, &'a RunQueue)> {
        let all = self
            .listed
            .iter()
            .flat_map(|(&id, entry)| entry.run.queues.iter().map(move |queue| (id, queue)));
        all.filter(move |(_, queue)| queue.group == group)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(coordinator: u64, runs: &[(u64, &str)]) -> RunList {
        let runs = runs
            .iter()
            .map(|&(id, reply_to)| ListedRun::new(id, reply_to.into()));
        RunList::new(coordinator, runs.collect())
    }

    #[test]
    fn a_run_ends_when_it_is_unlisted_or_its_results_queue_stays_gone() {
        let (mut runs, [one, two]) = (Runs::default(), [1, 2].map(RunKey::Listed));
        runs.on_list(list(7, &[(1, "old")]));
        assert_eq!(runs.on_list(list(8, &[(2, "other")])), []);
        runs.on_no_queue("old".into());
        assert_eq!((runs.reply_to(&one), runs.has_ended(&one)), (None, false));
        runs.on_list(list(7, &[(1, "new")]));
        assert_eq!(runs.reply_to(&one), Some("new"));
        assert_eq!(runs.on_list(list(7, &[])), [one]);
        assert!((0..100).all(|_| runs.on_period().is_empty()));
        assert_eq!(runs.silent().next().as_ref(), Some(&two));
        runs.on_no_queue("other".into());
        assert!((0..PERIODS_TO_RECONNECT).all(|_| runs.on_period().is_empty()));
        assert_eq!(runs.on_period(), [two]);
    }
}
