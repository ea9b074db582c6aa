//! Whose games are played next: a multilevel feedback queue.
//!
//! A job loses a level each time that the time it has had doubles, and gives way at once to one of
//! a higher level. So a new job starts at once, and one of any length still ends.

use cake_plan::StopToken;
use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

/// A job loses its first level after this.
const FIRST_TURN: Duration = Duration::from_secs(5);

/// The level at which a job begins. The lowest number goes first.
#[derive(Clone, Copy)]
pub enum Priority {
    High = 0,
    Normal = 1,
    /// It stays there, as taking turns would only lose games that are under way.
    Idle = 1000,
}

pub type JobId = u64;

pub struct Queue<T> {
    jobs: BTreeMap<JobId, Job<T>>,
    next: JobId,
}

struct Job<T> {
    /// Each has one job going at most.
    owner: Option<usize>,
    priority: Priority,
    used: Duration,
    turn: Option<(Instant, StopToken)>,
    not_before: Option<Instant>,
    task: T,
}

impl<T> Job<T> {
    fn level(&self, now: Instant) -> u32 {
        let used = self.used + (self.turn.as_ref()).map_or(Duration::ZERO, |turn| now - turn.0);
        let turns = used.as_millis() / FIRST_TURN.as_millis();
        let lost = turns.checked_ilog2().map_or(0, |doublings| doublings + 1);
        (self.priority as u32 + lost).min(Priority::Idle as u32)
    }

    fn is_ready(&self, now: Instant) -> bool {
        match &self.turn {
            Some((_, stop)) => !stop.is_stopped(),
            None => self.not_before.is_none_or(|time| time <= now),
        }
    }

    fn stop(&self) {
        self.turn.iter().for_each(|(_, stop)| stop.stop());
    }
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        let jobs = BTreeMap::new();
        Queue { jobs, next: 0 }
    }
}

impl<T> Queue<T> {
    pub fn add(&mut self, owner: Option<usize>, priority: Priority, task: T) {
        let job = Job {
            owner,
            priority,
            used: Duration::ZERO,
            turn: None,
            not_before: None,
            task,
        };
        self.jobs.insert(self.next, job);
        self.next += 1;
    }

    pub fn owners(&self) -> HashSet<Option<usize>> {
        self.jobs.values().map(|job| job.owner).collect()
    }

    /// Those that are going too, each with its owner.
    pub fn tasks(&self) -> impl Iterator<Item = (Option<usize>, &T)> {
        self.jobs.values().map(|job| (job.owner, &job.task))
    }

    /// With its owner.
    pub fn task(&self, id: JobId) -> Option<(Option<usize>, T)>
    where
        T: Clone,
    {
        self.jobs.get(&id).map(|job| (job.owner, job.task.clone()))
    }

    pub fn set_task(&mut self, id: JobId, task: T) {
        self.jobs.entry(id).and_modify(|job| job.task = task);
    }

    /// Stops those that are going.
    pub fn remove_all_of(&mut self, owner: usize) {
        let removed = self.jobs.extract_if(.., |_, job| job.owner == Some(owner));
        removed.for_each(|(_, job)| job.stop());
    }

    /// Stops the jobs that must give way, and returns those to start.
    pub fn schedule(&mut self, slots: usize, now: Instant) -> Vec<(JobId, StopToken)> {
        let mut ready = Vec::from_iter(self.jobs.iter_mut().filter(|(_, job)| job.is_ready(now)));
        ready.sort_by_key(|(_, job)| (job.level(now), job.turn.is_none()));
        let (mut owners, mut started) = (HashSet::new(), Vec::new());
        for (&id, job) in ready {
            if owners.len() == slots || !owners.insert(job.owner) {
                job.stop();
            } else if job.turn.is_none() {
                started.push((id, job.turn.insert((now, StopToken::new())).1.clone()));
            }
        }
        started
    }

    /// Its thread has ended with work left, which may go on after `pause`.
    pub fn put_back(&mut self, id: JobId, pause: Duration, now: Instant) {
        if let Some(job) = self.jobs.get_mut(&id) {
            job.used += job.turn.take().map_or(Duration::ZERO, |turn| now - turn.0);
            job.not_before = Some(now + pause);
        }
    }

    /// Whether it was still wanted.
    pub fn finish(&mut self, id: JobId) -> bool {
        self.jobs.remove(&id).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(started: &[(JobId, StopToken)]) -> Vec<JobId> {
        started.iter().map(|(id, _)| *id).collect()
    }

    #[test]
    fn a_long_job_gives_way_to_a_new_one_and_gets_ever_longer_turns() {
        let (mut queue, began) = (Queue::default(), Instant::now());
        let at = |seconds| began + Duration::from_secs(seconds);
        queue.add(Some(0), Priority::High, ());
        queue.add(Some(1), Priority::High, ());
        let (mut going, mut changes) = (queue.schedule(1, at(0)), Vec::new());
        for second in 1..=80 {
            let started = queue.schedule(1, at(second));
            assert_eq!(going[0].1.is_stopped(), !started.is_empty());
            if !started.is_empty() {
                queue.put_back(going[0].0, Duration::ZERO, at(second));
                changes.push(second);
                going = started;
            }
        }
        assert_eq!(changes, [5, 15, 30, 60]);
        queue.add(Some(2), Priority::Normal, ());
        assert_eq!(ids(&queue.schedule(1, at(81))), [2]);
        assert!(going[0].1.is_stopped());
    }

    #[test]
    fn an_owner_has_one_job_going_and_the_higher_priority_goes_first() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        queue.add(Some(0), Priority::Idle, ());
        queue.add(Some(1), Priority::Normal, ());
        queue.add(Some(1), Priority::Normal, ());
        let first = queue.schedule(3, now);
        assert_eq!(ids(&first), [1, 0]);
        queue.add(Some(2), Priority::High, ());
        assert_eq!(ids(&queue.schedule(2, now)), [3]);
        assert!(first[1].1.is_stopped() && !first[0].1.is_stopped());
        queue.remove_all_of(1);
        assert!(first[0].1.is_stopped() && !queue.finish(1) && queue.finish(3));
    }
}
