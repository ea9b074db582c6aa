//! Choosing the next job, and where it goes.

use super::{Attempt, Dispatcher, Flight, GroupKey, History, QueueKind, RunId, ScheduledRun};
use crate::work::{Abilities, Work};

/// A group's load is this when it has a job for each thread.
const FULL_LOAD: usize = 1024;

/// A job to send.
pub struct Dispatch<J> {
    pub run: RunId,
    pub group: GroupKey,
    pub kind: QueueKind,
    pub job: J,
}

impl<W: Work> Dispatcher<W> {
    pub fn add_local_threads(&mut self, threads: usize) {
        self.workers.add_local(threads);
    }

    /// Adds threads for the bots that workers have, but cannot play.
    pub fn add_fallback_threads(&mut self, threads: usize) {
        self.workers.add_fallback(threads);
    }

    /// Call it until it gives no more jobs. Runs that share a window take it by start-time fair queueing: the
    /// one that has used the least time goes first. Time counts once for each run of the same owner,
    /// so owners get equal shares.
    pub fn next_dispatch(&mut self) -> Option<Dispatch<W::Job>> {
        let active = self.runs.iter().filter(|(_, run)| run.is_active());
        let mut choices = Vec::new();
        for (&id, run) in active {
            if (run.most_batches).is_some_and(|most| self.in_flight(id) >= most) {
                continue;
            }
            for (key, group) in self
                .workers
                .attended()
                .filter(|(key, _)| self.workers.has_room(key, id) && !run.pauses.holds(key))
            {
                // The least busy group first, or one would get all of a small run.
                let load = self.workers.window(key, id).jobs * FULL_LOAD / group.threads;
                choices.push((run.used, id, load, key.clone()));
            }
        }
        choices.sort();
        choices.into_iter().find_map(|(_, id, load, key)| {
            let run = self.runs.get_mut(&id)?;
            let abilities = &*self.workers.abilities(&key, &run.withheld)?;
            let attempt = run.next_retry(abilities).or_else(|| {
                let batch = match run.work.cut(abilities, self.workers.threads()) {
                    None if load < FULL_LOAD => run.work.cut_for_idle(abilities),
                    batch => batch,
                }?;
                Some(Attempt {
                    batch,
                    history: History::default(),
                })
            })?;
            if matches!(abilities, Abilities::Fallback(_)) && !run.has_fallen_back {
                run.has_fallen_back = true;
                let batch = run.work.describe(&attempt.batch);
                run.span.in_scope(|| {
                    tracing::warn!("no worker can run a bot of {batch}; such batches are played here, on the coordinator's own threads")
                });
            }
            self.send(id, attempt, key)
        })
    }

    fn send(
        &mut self,
        id: RunId,
        attempt: Attempt<W::Batch>,
        group: GroupKey,
    ) -> Option<Dispatch<W::Job>> {
        let owner = self.runs.get(&id)?.owner;
        let is_sibling = |run: &&ScheduledRun<W>| run.owner == owner && run.is_active();
        let weight = self.runs.values().filter(is_sibling).count() as u32;
        let run = self.runs.get_mut(&id)?;
        let window = self.workers.window_mut(&group, id)?;
        let alone = attempt.history.is_suspect();
        let (job, cost) = run.work.job(&attempt.batch, self.next_job, alone);
        window.jobs += 1;
        window.work += cost.time;
        // A run that had nothing to send has saved nothing up.
        self.level = self.level.max(run.used);
        run.used = self.level.saturating_add(cost.time.saturating_mul(weight));
        let kind = match group {
            GroupKey::Workers(_) if cost.is_quick && !alone => QueueKind::Quick,
            _ => QueueKind::Ordinary,
        };
        let flight = Flight {
            run: id,
            attempt,
            queue: Some((group.clone(), kind)),
            sent: self.now,
            expected: cost.time,
            weight,
            begun_by: None,
            deadline: None,
            is_excused: false,
        };
        self.flights.insert(self.next_job, flight);
        self.next_job += 1;
        Some(Dispatch {
            run: id,
            group,
            kind,
            job,
        })
    }
}

impl<W: Work> ScheduledRun<W> {
    fn is_active(&self) -> bool {
        !self.is_paused && self.failure.is_none()
    }

    fn next_retry(&mut self, abilities: &Abilities) -> Option<Attempt<W::Batch>> {
        loop {
            let place = self
                .retries
                .iter()
                .position(|retry| self.work.suits(&retry.batch, abilities))?;
            let Attempt { batch, history } = self.retries.remove(place)?;
            // A late result may have covered some of it since.
            let parts = self.work.remainder(&batch).into_iter();
            let mut parts = parts.map(|batch| Attempt {
                batch,
                history: history.clone(),
            });
            if let Some(mut first) = parts.next() {
                self.retries.extend(parts);
                let was_returned = std::mem::take(&mut first.history.was_returned);
                self.counters.resent += u64::from(!was_returned);
                return Some(first);
            }
        }
    }
}
