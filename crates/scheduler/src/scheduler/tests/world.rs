//! A broker, workers and a store in miniature, with faults drawn from a seed.

use crate::delivery::{QueueKind, RunId};
use crate::games::Games;
use crate::scheduler::{Dispatch, Scheduler};
use cake_plan::plan::{Jobs, Plan};
use cake_plan::stats::paired::Paired;
use cake_proto::{Job, Outcome, Played, Presence, Reply, Side, Tally};
use cake_runner::identity::Identity;
use cake_runner::runner::reply;
use cake_store::record::Counters;
use cake_store::{Ending, RecordedBatch, ResultChange};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

const STEP: Duration = Duration::from_millis(500);
const PREFETCH: usize = 2;

/// Chances in each step.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub loss: f64,
    pub repetition: f64,
    pub delay: f64,
    pub crash: f64,
    /// A worker loses its connection, and keeps the job that it is playing.
    pub dropout: f64,
    pub restart: f64,
    /// A game of the first run's cell 0 that kills whoever plays it.
    pub poison: Option<u64>,
}

pub struct World {
    pub scheduler: Scheduler,
    pub runs: Vec<SimulatedRun>,
    steps: u64,
    faults: Faults,
    rng: SmallRng,
    /// Each job comes with whether it was delivered before.
    queues: BTreeMap<Queue, VecDeque<(Job, bool)>>,
    workers: Vec<Worker>,
    replies: Vec<(RunId, Reply)>,
}

type Queue = (RunId, QueueKind);

pub struct SimulatedRun {
    plan: Plan,
    /// By cell and first game.
    store: BTreeMap<(usize, u64), Played>,
    pub ending: Option<Ending>,
    pub counters: Counters,
    pub progress: (u64, u64),
}

struct Worker {
    identity: Identity,
    held: VecDeque<(Queue, Job)>,
}

pub fn worker(id: impl ToString, threads: usize) -> Identity {
    Identity {
        machine: Default::default(),
        id: id.to_string(),
        host: "host".into(),
        threads,
    }
}

pub fn presence(identity: &Identity) -> Presence {
    Presence {
        worker: identity.id.clone(),
        threads: identity.threads as u32,
        group: "group".into(),
        ..Presence::default()
    }
}

pub fn add_run(scheduler: &mut Scheduler, id: RunId, plan: &Plan) {
    let games = Games::new(Jobs::new(plan.clone(), &format!("run-{id}")), true);
    scheduler.add_run(id, games, Counters::default(), tracing::Span::none());
}

/// Stands in for the engines: the totals are a hash of cell and game, and favour a duel's first cell.
pub fn play(job: &Job, games: Range<u64>) -> Played {
    let totals = |cell: u64, game: u64| {
        [
            ((game * 31 + cell).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61) as i64,
            2 + 2 * (cell as i64 % 2),
        ]
    };
    let mut played = Played::default();
    for cell in (u64::from(job.ticket.cell)..).take(1 + usize::from(job.is_mirrored())) {
        let mut tally = Tally::default();
        games
            .clone()
            .for_each(|game| tally.add_game(game, totals(cell, game)));
        played.sides.push(Side {
            tally,
            ..Side::default()
        });
    }
    for game in games.filter(|_| job.is_mirrored()) {
        let [forward, back] = [0, 1]
            .map(|cell| totals(cell, game))
            .map(|[first, second]| (first - second).signum());
        played.pentanomial[(2 + forward - back) as usize] += 1;
    }
    played
}

pub fn honest_reply(identity: &Identity, job: &Job) -> Reply {
    reply(
        identity,
        job,
        Outcome::Played(play(job, job.ticket.games.clone())),
    )
}

impl World {
    pub fn new(plans: &[Plan], faults: Faults, seed: u64) -> Self {
        let run = |plan: &Plan| SimulatedRun {
            plan: plan.clone(),
            store: BTreeMap::new(),
            ending: None,
            counters: Counters::default(),
            progress: (0, 0),
        };
        let new_worker = |number| Worker {
            identity: worker(number, 1),
            held: VecDeque::new(),
        };
        let mut world = World {
            scheduler: Scheduler::new(0),
            runs: plans.iter().map(run).collect(),
            steps: 0,
            faults,
            rng: SmallRng::seed_from_u64(seed),
            queues: BTreeMap::new(),
            workers: (0..1 + seed % 4).map(new_worker).collect(),
            replies: Vec::new(),
        };
        world.start_coordinator();
        world
    }

    /// Until every run has ended.
    pub fn run(&mut self) {
        while self.runs.iter().any(|run| run.ending.is_none()) {
            self.steps += 1;
            assert!(self.steps < 50_000, "the runs do not end");
            (0..self.workers.len()).for_each(|worker| self.work(worker));
            self.coordinate();
            // Old jobs and replies stay about after either restart, which is worse than life.
            match self
                .rng
                .random_bool(self.faults.restart)
                .then(|| self.rng.random())
            {
                Some(true) => self.start_coordinator(),
                Some(false) => {
                    self.queues.clear();
                    self.scheduler.on_disconnect();
                }
                None => {}
            }
        }
    }

    fn start_coordinator(&mut self) {
        self.scheduler = Scheduler::new(self.steps << 20);
        for (id, run) in (0..)
            .zip(&self.runs)
            .filter(|(_, run)| run.ending.is_none())
        {
            add_run(&mut self.scheduler, id, &run.plan);
            for (&(cell, start), played) in &run.store {
                self.scheduler
                    .run_mut(id)
                    .unwrap()
                    .work
                    .restore(&RecordedBatch {
                        cell,
                        games: start..start + played.games(),
                        wins: played.sides[0].tally.wins,
                        paired: Paired {
                            pentanomial: played.pentanomial,
                            ..Paired::default()
                        },
                        forfeits: Vec::new(),
                    });
            }
        }
    }

    fn fetch_and_announce(&mut self, index: usize) {
        let worker = &mut self.workers[index];
        let mut presence = presence(&worker.identity);
        presence.has_room_for = (0..self.runs.len() as u64).collect();
        for (&name, queue) in &mut self.queues {
            let (run, _) = name;
            let is_full = |worker: &Worker| {
                worker
                    .held
                    .iter()
                    .filter(|(from, ..)| *from == name)
                    .count()
                    >= PREFETCH
            };
            while !is_full(worker)
                && let Some((job, is_redelivered)) = queue.pop_front()
            {
                if !is_redelivered {
                    worker.held.push_back((name, job));
                } else if worker
                    .held
                    .iter()
                    .all(|(.., held)| held.ticket != job.ticket)
                {
                    self.replies
                        .push((run, reply(&worker.identity, &job, Outcome::Orphaned)));
                }
            }
            presence
                .has_room_for
                .retain(|&other| other != run || !is_full(worker));
        }
        presence.held = worker
            .held
            .iter()
            .map(|(.., job)| job.ticket.batch)
            .collect();
        self.scheduler.on_presence(&presence);
    }

    fn work(&mut self, index: usize) {
        self.fetch_and_announce(index);
        let identity = self.workers[index].identity.clone();
        let Some(((run, _), job)) = self.workers[index].held.front().cloned() else {
            return;
        };
        let Range { start, end } = job.ticket.games;
        let is_poison = (run, job.ticket.cell) == (0, 0)
            && self
                .faults
                .poison
                .is_some_and(|game| (start..end).contains(&game));
        if job.alone {
            self.replies
                .push((run, reply(&identity, &job, Outcome::Started)));
        }
        // Chance crashes of a batch played alone cannot be told from poison, so they are left to that test.
        let dies = is_poison || (!job.alone && self.rng.random_bool(self.faults.crash));
        if dies || self.rng.random_bool(self.faults.dropout) {
            let victim = &mut self.workers[index];
            for (name, job) in victim.held.iter().cloned() {
                self.queues.entry(name).or_default().push_front((job, true));
            }
            victim.held.truncate(usize::from(!dies));
            if dies {
                victim.identity = worker(self.rng.random::<u32>(), 1);
            }
            return;
        }
        self.workers[index].held.pop_front();
        let is_cut_short = self.rng.random_bool(self.faults.delay);
        let end = if is_cut_short {
            self.rng.random_range(start + 1..=end)
        } else {
            end
        };
        let answer = reply(&identity, &job, Outcome::Played(play(&job, start..end)));
        let copies = self.copies();
        self.replies.extend(vec![(run, answer); copies]);
    }

    fn copies(&mut self) -> usize {
        usize::from(!self.rng.random_bool(self.faults.loss))
            + usize::from(self.rng.random_bool(self.faults.repetition))
    }

    fn coordinate(&mut self) {
        for (run, reply) in std::mem::take(&mut self.replies) {
            if self.rng.random_bool(self.faults.delay) {
                self.replies.push((run, reply));
            } else {
                self.scheduler.on_reply(run, reply);
            }
        }
        self.scheduler.on_tick(STEP);
        while let Some(Dispatch { run, kind, job, .. }) = self.scheduler.next_dispatch() {
            let copies = self.copies();
            self.queues
                .entry((run, kind))
                .or_default()
                .extend(vec![(job, false); copies]);
        }
        for (id, run) in (0..)
            .zip(&mut self.runs)
            .filter(|(_, run)| run.ending.is_none())
        {
            while let Some(job) = self.scheduler.run_mut(id).unwrap().work.next_audit() {
                self.scheduler
                    .on_audit(id, honest_reply(&worker("auditor", 1), &job));
            }
            let scheduled = self.scheduler.run_mut(id).unwrap();
            scheduled
                .work
                .changes()
                .drain(..)
                .for_each(|change| run.apply(change));
            (run.counters, run.progress) = (scheduled.counters, scheduled.work.progress());
            run.ending = self.scheduler.ending(id);
            if run.ending.is_some() {
                self.scheduler.remove_run(id);
            }
        }
    }
}

impl SimulatedRun {
    fn apply(&mut self, change: ResultChange) {
        match change {
            ResultChange::Batch {
                cell,
                start,
                played,
                ..
            } => assert!(self.store.insert((cell, start), played).is_none()),
            ResultChange::Stopped { cells, games } => self
                .store
                .retain(|(cell, start), _| !cells.contains(cell) || *start < games),
            _ => {}
        }
    }

    /// Each cell's tally, if its games run from 0 without a gap or an overlap.
    pub fn tallies(&self) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.plan.cell_count()];
        for ((cell, start), played) in &self.store {
            for (tally, side) in tallies[*cell..].iter_mut().zip(&played.sides) {
                assert_eq!(tally.games, *start, "cell {cell}");
                tally.merge(&side.tally);
            }
        }
        tallies
    }
}
