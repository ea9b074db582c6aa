//! A broker, workers and a store in miniature, with faults drawn from a seed.

use crate::dispatch::{Dispatch, Start};
use crate::plan::{Jobs, Plan};
use crate::record::Counters;
use crate::store::{Ending, Entry, RecordedBatch};
use cake_proto::{Job, Outcome, Played, Presence, Reply, Side, Tally};
use cake_runner::identity::Identity;
use cake_runner::runner::reply;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

const STEP: Duration = Duration::from_millis(500);

/// Chances in each step.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub loss: f64,
    pub repetition: f64,
    pub delay: f64,
    pub crash: f64,
    pub restart: f64,
    /// A game of cell 0 that kills whoever plays it.
    pub poison: Option<u64>,
}

pub struct World {
    pub dispatch: Dispatch,
    /// By cell and first game.
    pub store: BTreeMap<(usize, u64), Played>,
    pub now: Duration,
    plan: Plan,
    faults: Faults,
    rng: SmallRng,
    /// Each with whether it was delivered before.
    queue: VecDeque<(Job, bool)>,
    workers: Vec<(Identity, VecDeque<Job>)>,
    replies: Vec<Reply>,
}

pub fn worker(id: impl ToString, threads: usize) -> Identity {
    Identity {
        id: id.to_string(),
        host: "host".into(),
        threads,
    }
}

pub fn presence(identity: &Identity) -> Presence {
    identity.presence("jobs".into(), Vec::new())
}

pub fn new_dispatch(plan: &Plan, first_batch: u64) -> Dispatch {
    Dispatch::new(
        Jobs::new(plan.clone(), "run"),
        Start {
            first_batch,
            is_auditing: true,
            counters: Counters::default(),
        },
    )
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
    for cell in (u64::from(job.ticket.cell)..).take(1 + usize::from(job.mirrored)) {
        let mut tally = Tally::default();
        games
            .clone()
            .for_each(|game| tally.add_game(game, totals(cell, game)));
        played.sides.push(Side {
            tally,
            ..Side::default()
        });
    }
    for game in games.filter(|_| job.mirrored) {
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
    pub fn new(plan: &Plan, faults: Faults, seed: u64) -> Self {
        World {
            dispatch: new_dispatch(plan, 0),
            store: BTreeMap::new(),
            now: Duration::ZERO,
            plan: plan.clone(),
            faults,
            rng: SmallRng::seed_from_u64(seed),
            queue: VecDeque::new(),
            workers: (0..1 + seed % 4)
                .map(|number| (worker(number, 1), VecDeque::new()))
                .collect(),
            replies: Vec::new(),
        }
    }

    pub fn run(&mut self) -> Ending {
        for _ in 0..20_000 {
            self.now += STEP;
            (0..self.workers.len()).for_each(|worker| self.work(worker));
            self.coordinate();
            if let Some(ending) = self.dispatch.ending() {
                return ending;
            }
            if self.rng.random_bool(self.faults.restart) {
                self.restart();
            }
        }
        panic!("the run does not end");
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

    fn work(&mut self, index: usize) {
        let identity = self.workers[index].0.clone();
        while self.workers[index].1.len() < 2
            && let Some((job, is_redelivered)) = self.queue.pop_front()
        {
            match is_redelivered {
                true => self.replies.push(reply(&identity, &job, Outcome::Orphaned)),
                false => self.workers[index].1.push_back(job),
            }
        }
        let held = self.workers[index]
            .1
            .iter()
            .map(|job| job.ticket.batch)
            .collect();
        self.dispatch.on_presence(
            &Presence {
                held,
                ..presence(&identity)
            },
            self.now,
        );
        let Some(job) = self.workers[index].1.front().cloned() else {
            return;
        };
        let Range { start, end } = job.ticket.games;
        let is_poison = job.ticket.cell == 0
            && self
                .faults
                .poison
                .is_some_and(|game| (start..end).contains(&game));
        if job.alone {
            self.replies.push(reply(&identity, &job, Outcome::Started));
        }
        // Chance crashes of a batch played alone cannot be told from poison, so they are left to that test.
        if is_poison || (!job.alone && self.rng.random_bool(self.faults.crash)) {
            let successor = (worker(self.rng.random::<u32>(), 1), VecDeque::new());
            for job in std::mem::replace(&mut self.workers[index], successor).1 {
                self.queue.push_front((job, true));
            }
            return;
        }
        self.workers[index].1.pop_front();
        let cut_short = self.rng.random_bool(self.faults.delay);
        let end = if cut_short {
            self.rng.random_range(start + 1..=end)
        } else {
            end
        };
        let answer = reply(&identity, &job, Outcome::Played(play(&job, start..end)));
        // RabbitMQ keeps what it has confirmed, so a result does not vanish after its `Started`.
        let copies = self.copies().max(usize::from(job.alone));
        self.replies.extend(vec![answer; copies]);
    }

    fn copies(&mut self) -> usize {
        usize::from(!self.rng.random_bool(self.faults.loss))
            + usize::from(self.rng.random_bool(self.faults.repetition))
    }

    fn coordinate(&mut self) {
        for reply in std::mem::take(&mut self.replies) {
            if self.rng.random_bool(self.faults.delay) {
                self.replies.push(reply);
            } else {
                self.dispatch.on_reply(reply);
            }
        }
        self.dispatch.on_tick(self.now);
        while let Some(job) = self.dispatch.next_audit() {
            self.dispatch
                .on_audit(honest_reply(&worker("auditor", 1), &job));
        }
        while let Some(order) = self.dispatch.next_order(self.now) {
            let copies = self.copies();
            self.queue.extend(vec![(order.job, false); copies]);
        }
        for entry in self.dispatch.take_entries() {
            match entry {
                Entry::Batch {
                    cell,
                    start,
                    played,
                    ..
                } => assert!(self.store.insert((cell, start), played).is_none()),
                Entry::Stopped { cells, games } => self
                    .store
                    .retain(|(cell, start), _| !cells.contains(cell) || *start < games),
                Entry::Audited { .. } | Entry::AuditSkipped { .. } => {}
            }
        }
    }

    /// Of the coordinator or of the broker. Old jobs and replies stay about, which is worse than life.
    fn restart(&mut self) {
        if self.rng.random() {
            self.queue.clear();
            return self.dispatch.on_disconnect();
        }
        self.dispatch = new_dispatch(&self.plan, self.now.as_micros() as u64);
        for (&(cell, start), played) in &self.store {
            let (games, wins) = (start..start + played.games(), played.sides[0].tally.wins);
            self.dispatch.restore(&RecordedBatch {
                cell,
                games,
                wins,
                pentanomial: played.pentanomial,
            });
        }
    }
}
