//! The jobs that a worker holds, and which of them begins next.
//!
//! Runs share the threads by time, through start-time fair queueing: the run that has used least
//! goes next, and one that was away counts from the level of the others. Time counts once for each
//! run that the same owner has here, so owners get equal shares.

use super::runs::RunId;
use cake_proto::{ContentId, Job};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A thread is kept for a run of short jobs only if the other's jobs are this many times as long.
const LONG_AGAINST_SHORT: u32 = 4;
const LONGEST_ANTICIPATION: Duration = Duration::from_millis(250);
/// A run that has had no job for this long is forgotten.
const MEMORY: Duration = Duration::from_secs(60);

/// A job in the worker. `R` is what settles the job with the broker.
pub struct Held<R> {
    pub job: Arc<Job>,
    pub run: RunId,
    pub owner: u64,
    pub receipt: R,
    /// Waiting for a free thread would take longer than it does, so it may queue in the pool.
    pub is_quick: bool,
    /// Its modules and entries, which the cache must keep.
    pub needs: Vec<ContentId>,
    /// All that it needs is here. Until then, jobs that came after it may pass it.
    pub is_ready: bool,
}

pub struct Playing<R> {
    pub held: Held<R>,
    pub stop: Arc<AtomicBool>,
    pub abandon: Arc<AtomicBool>,
    began: Duration,
}

/// One run's part of the worker.
struct Share<R> {
    waiting: VecDeque<Held<R>>,
    owner: u64,
    /// Its thread time, on a scale that all runs share.
    used: Duration,
    last_job_took: Duration,
    last_active: Duration,
}

impl<R> Share<R> {
    fn first_ready(&self) -> Option<&Held<R>> {
        self.waiting.iter().find(|held| held.is_ready)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    /// This run's first ready job may begin.
    Begin(RunId),
    /// Ask again at this time, or when anything changes.
    WaitUntil(Duration),
    Nothing,
}

pub struct HeldJobs<R> {
    threads: usize,
    shares: BTreeMap<RunId, Share<R>>,
    playing: BTreeMap<u64, Playing<R>>,
    next_token: u64,
    /// The time that the run whose job began last had used by then.
    level: Duration,
    anticipated: Option<Anticipation>,
}

/// Threads that are kept idle for a run whose next jobs are expected.
struct Anticipation {
    run: RunId,
    since: Duration,
    threads: u32,
}

impl<R> HeldJobs<R> {
    pub fn new(threads: usize) -> Self {
        HeldJobs {
            threads,
            shares: BTreeMap::new(),
            playing: BTreeMap::new(),
            next_token: 0,
            level: Duration::ZERO,
            anticipated: None,
        }
    }

    pub fn add(&mut self, held: Held<R>, now: Duration) {
        let share = self.shares.entry(held.run).or_insert_with(|| Share {
            waiting: VecDeque::new(),
            owner: held.owner,
            used: Duration::ZERO,
            last_job_took: Duration::ZERO,
            last_active: now,
        });
        if share.first_ready().is_none() {
            share.used = share.used.max(self.level);
        }
        share.waiting.push_back(held);
    }

    /// `is_ready` is given the needs of each job that is not ready, and tells whether they are met.
    pub fn supply(&mut self, mut is_ready: impl FnMut(&[ContentId]) -> bool) {
        for share in self.shares.values_mut() {
            // A run saves nothing up while it waits for its content.
            if share.first_ready().is_none() {
                share.used = share.used.max(self.level);
            }
            for held in share.waiting.iter_mut().filter(|held| !held.is_ready) {
                held.is_ready = is_ready(&held.needs);
            }
        }
    }

    /// Chooses among the runs that `may_play`. A job to be played alone waits for all others to end, and
    /// all others for it: a crash is then its own.
    pub fn next(&mut self, now: Duration, may_play: impl Fn(RunId) -> bool) -> Next {
        if let Some(Anticipation {
            run,
            since,
            threads,
        }) = self.anticipated.take()
        {
            self.charge(run, now.saturating_sub(since) * threads);
        }
        let candidates = self.shares.iter().filter(|(run, _)| may_play(**run));
        let first = candidates.filter_map(|(&run, share)| Some((run, share.first_ready()?)));
        let Some((run, held)) = first.min_by_key(|&(run, _)| self.used(run, now)) else {
            return Next::Nothing;
        };
        let beside = self.playing.values().next();
        let free = self.threads.saturating_sub(self.playing.len());
        if beside.is_some_and(|other| other.held.job.alone || held.job.alone)
            || (free == 0 && !held.is_quick)
        {
            return Next::Nothing;
        }
        match self.worth_waiting_for(run, now) {
            Some((other, until)) => {
                self.anticipated = Some(Anticipation {
                    run: other,
                    since: now,
                    threads: free as u32,
                });
                Next::WaitUntil(until)
            }
            None => Next::Begin(run),
        }
    }

    fn charge(&mut self, run: RunId, time: Duration) {
        let weighted = self.weighted(run, time);
        if let Some(share) = self.shares.get_mut(&run) {
            share.used += weighted;
        }
    }

    fn weighted(&self, run: RunId, time: Duration) -> Duration {
        let Some(own) = self.shares.get(&run).filter(|_| !time.is_zero()) else {
            return time;
        };
        let is_playing = |run: RunId| self.playing.values().any(|job| job.held.run == run);
        let siblings = self.shares.iter().filter(|&(&other, share)| {
            share.owner == own.owner
                && other != run
                && (!share.waiting.is_empty() || is_playing(other))
        });
        time * (1 + siblings.count() as u32)
    }

    /// The run's time, including that of its jobs under way.
    fn used(&self, run: RunId, now: Duration) -> Duration {
        self.shares[&run].used + self.weighted(run, self.under_way(run, now).sum())
    }

    /// Quick jobs are left out, as they may only be queueing.
    fn under_way(&self, run: RunId, now: Duration) -> impl Iterator<Item = Duration> {
        let timed = self
            .playing
            .values()
            .filter(move |job| job.held.run == run && !job.held.is_quick);
        timed.map(move |job| now.saturating_sub(job.began))
    }

    fn job_time(&self, run: RunId, now: Duration) -> Duration {
        self.under_way(run, now)
            .fold(self.shares[&run].last_job_took, Duration::max)
    }

    /// Anticipatory scheduling: a run of short jobs often has none here, while its next ones are on
    /// their way. Beginning a long job in each such gap would cost it its share, so the thread
    /// waits a moment, at that run's expense.
    fn worth_waiting_for(&self, run: RunId, now: Duration) -> Option<(RunId, Duration)> {
        let short = self.job_time(run, now) / LONG_AGAINST_SHORT;
        self.shares.iter().find_map(|(&other, share)| {
            let until = share.last_active + short.min(LONGEST_ANTICIPATION);
            let is_owed =
                || self.job_time(other, now) < short && self.used(other, now) < self.used(run, now);
            (now < until && share.waiting.is_empty() && is_owed()).then_some((other, until))
        })
    }

    pub fn first_ready(&self, run: RunId) -> Option<&Held<R>> {
        self.shares.get(&run)?.first_ready()
    }

    /// Moves the run's first ready job among those being played, under a token for [`Self::end`].
    pub fn begin(&mut self, run: RunId, now: Duration) -> Option<(u64, &Playing<R>)> {
        let share = self.shares.get_mut(&run)?;
        let place = share.waiting.iter().position(|held| held.is_ready)?;
        let held = share.waiting.remove(place)?;
        share.last_active = now;
        self.level = self.level.max(share.used);
        self.next_token += 1;
        let playing = Playing {
            held,
            stop: Arc::default(),
            abandon: Arc::default(),
            began: now,
        };
        Some((
            self.next_token,
            self.playing.entry(self.next_token).or_insert(playing),
        ))
    }

    pub fn end(&mut self, token: u64, took: Duration, now: Duration) -> Option<Playing<R>> {
        let playing = self.playing.remove(&token)?;
        self.charge(playing.held.run, took);
        if let Some(share) = self.shares.get_mut(&playing.held.run) {
            share.last_job_took = took;
            share.last_active = now;
        }
        Some(playing)
    }

    /// Tells the run's jobs under way that nobody wants them, and returns those that wait.
    pub fn abandon(&mut self, run: RunId) -> VecDeque<Held<R>> {
        for job in self.playing.values().filter(|job| job.held.run == run) {
            job.abandon.store(true, Ordering::Relaxed);
        }
        self.shares
            .remove(&run)
            .map(|share| share.waiting)
            .unwrap_or_default()
    }

    /// Asks the jobs under way to end after their present games.
    pub fn stop_all(&self) {
        for job in self.playing.values() {
            job.stop.store(true, Ordering::Relaxed);
        }
    }

    pub fn take_waiting(&mut self, is_chosen: impl Fn(&Held<R>) -> bool) -> Vec<Held<R>> {
        let mut taken = Vec::new();
        for share in self.shares.values_mut() {
            let (chosen, kept): (VecDeque<_>, _) = share.waiting.drain(..).partition(&is_chosen);
            share.waiting = kept;
            taken.extend(chosen);
        }
        taken
    }

    /// Gives up on the jobs under way.
    pub fn take_playing(&mut self) -> Vec<Held<R>> {
        let playing = std::mem::take(&mut self.playing).into_values();
        playing
            .inspect(|job| job.abandon.store(true, Ordering::Relaxed))
            .map(|job| job.held)
            .collect()
    }

    pub fn is_playing(&self) -> bool {
        !self.playing.is_empty()
    }

    /// The jobs that will be answered.
    pub fn iter(&self) -> impl Iterator<Item = &Held<R>> {
        let playing = self
            .playing
            .values()
            .filter(|job| !job.abandon.load(Ordering::Relaxed));
        playing
            .map(|job| &job.held)
            .chain(self.shares.values().flat_map(|share| &share.waiting))
    }

    pub fn forget_idle_runs(&mut self, now: Duration) {
        self.shares.retain(|&run, share| {
            let is_playing = self.playing.values().any(|job| job.held.run == run);
            is_playing || !share.waiting.is_empty() || now < share.last_active + MEMORY
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_proto::{Cakes, JobKind, Player, Ticket};

    const MS: Duration = Duration::from_millis(1);

    fn job(batch: u64, alone: bool) -> Job {
        Job {
            ticket: Ticket {
                run: "run".into(),
                plan: 0,
                batch,
                cell: 0,
                games: 0..1,
            },
            seed: 1,
            rules: "ring".into(),
            cakes: Cakes::Listed(vec![vec![1]]),
            players: ["greedy", "dp"].map(Player::builtin),
            kind: JobKind::Games,
            engine: "auto".into(),
            regret: false,
            cost_games: 0,
            alone,
            hides_bot_names: false,
            is_last_resort: false,
            listed_sample: None,
        }
    }

    fn held(run: u64, batch: u64, alone: bool) -> Held<()> {
        Held {
            job: job(batch, alone).into(),
            run,
            owner: run,
            receipt: (),
            is_quick: false,
            needs: Vec::new(),
            is_ready: true,
        }
    }

    #[test]
    fn a_job_that_waits_for_its_content_holds_up_no_other() {
        let mut jobs = HeldJobs::new(4);
        let lacking = Held {
            is_ready: false,
            ..held(0, 1, false)
        };
        for job in [lacking, held(0, 2, false), held(1, 3, false)] {
            jobs.add(job, Duration::ZERO);
        }
        assert_eq!(begin_all(&mut jobs), [2, 3]);
        jobs.supply(|_| true);
        assert_eq!(begin_all(&mut jobs), [1]);
    }

    #[test]
    fn ten_runs_of_one_owner_get_as_much_time_as_anothers_one() {
        let mut jobs = HeldJobs::new(1);
        let mut played = [0_u32; 11];
        let next = |run: u64| Held {
            owner: run.min(1),
            ..held(run, run, false)
        };
        (0..11).for_each(|run| jobs.add(next(run), Duration::ZERO));
        for turn in 0..2000 {
            let now = 100 * MS * turn;
            let Next::Begin(run) = jobs.next(now, |_| true) else {
                panic!("a thread is idle");
            };
            let (token, playing) = jobs.begin(run, now).unwrap();
            let run = playing.held.job.ticket.batch;
            jobs.add(next(run), now);
            jobs.end(token, 100 * MS, now + 100 * MS);
            played[run as usize] += 1;
        }
        assert!(played[0].abs_diff(1000) <= 10, "{played:?}");
        assert!(played[1..].iter().all(|jobs| jobs.abs_diff(100) <= 2));
    }

    fn begin_all(jobs: &mut HeldJobs<()>) -> Vec<u64> {
        let mut begun = Vec::new();
        while let Next::Begin(run) = jobs.next(Duration::ZERO, |_| true) {
            let (_, playing) = jobs.begin(run, Duration::ZERO).unwrap();
            begun.push(playing.held.job.ticket.batch);
        }
        begun
    }

    #[test]
    fn a_suspect_is_played_with_nothing_beside_it() {
        let mut jobs = HeldJobs::new(4);
        for (batch, alone) in [(1, false), (2, false), (3, true), (4, false), (5, false)] {
            jobs.add(held(0, batch, alone), Duration::ZERO);
        }
        for expected in [&[1, 2][..], &[3], &[4, 5]] {
            assert_eq!(begin_all(&mut jobs), expected);
            jobs.take_playing();
        }
    }

    /// On one thread, run 0 always has a job of `long` waiting. From `arrives` on, run 1 has
    /// `count` jobs of `short`, each of which comes `gap` after the last has ended. Gives the time
    /// at which run 1 is done, and the jobs of run 0 until then.
    fn share(
        long: Duration,
        arrives: Duration,
        [short, gap]: [Duration; 2],
        count: u32,
    ) -> (Duration, u32) {
        let mut jobs = HeldJobs::new(1);
        jobs.add(held(0, 0, false), Duration::ZERO);
        let mut now = Duration::ZERO;
        let mut due = Some(arrives);
        let mut done = [0, 0];
        while done[1] < count {
            if let Some(at) = due.take_if(|at| *at <= now) {
                jobs.add(held(1, 0, false), at);
            }
            match jobs.next(now, |_| true) {
                Next::Begin(run) => {
                    let token = jobs.begin(run, now).unwrap().0;
                    let is_short = run == 1;
                    let took = if is_short { short } else { long };
                    if !is_short {
                        jobs.add(held(0, 0, false), now);
                    }
                    now += took;
                    jobs.end(token, took, now);
                    done[usize::from(is_short)] += 1;
                    due = due.or(is_short.then_some(now + gap));
                }
                Next::WaitUntil(until) => now = due.map_or(until, |due| due.min(until)),
                Next::Nothing => unreachable!(),
            }
        }
        (now, done[0])
    }

    #[test]
    fn short_jobs_wait_for_one_long_one_and_not_for_one_each() {
        let (done, long_jobs) = share(10_000 * MS, 35_000 * MS, [MS, 2 * MS], 1000);
        assert_eq!((done, long_jobs), (42_998 * MS, 4));
    }

    #[test]
    fn a_run_pays_for_the_time_that_threads_wait_for_it() {
        let (done, long_jobs) = share(200 * MS, Duration::ZERO, [MS, 9 * MS], 1000);
        let share_of_long = (long_jobs * 200 * MS).div_duration_f64(done);
        assert!((0.48..0.53).contains(&share_of_long), "{share_of_long}");
    }
}
