//! The jobs that a worker holds, and which of them may begin.

use cake_proto::Job;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// `R` is what settles the job with the broker.
pub struct Held<R> {
    pub job: Arc<Job>,
    pub reply_to: String,
    pub receipt: R,
    pub stop: Arc<AtomicBool>,
}

impl<R> Held<R> {
    pub fn new(job: Job, reply_to: String, receipt: R) -> Self {
        Held {
            job: Arc::new(job),
            reply_to,
            receipt,
            stop: Arc::default(),
        }
    }
}

pub struct Desk<R> {
    waiting: VecDeque<Held<R>>,
    playing: BTreeMap<u64, Held<R>>,
    next_token: u64,
}

impl<R> Desk<R> {
    pub fn new() -> Self {
        Desk {
            waiting: VecDeque::new(),
            playing: BTreeMap::new(),
            next_token: 0,
        }
    }

    pub fn add(&mut self, held: Held<R>) {
        self.waiting.push_back(held);
    }

    /// The job that may begin now. A suspect waits for all others to end, and all others for it: a
    /// crash is then its own.
    pub fn next(&self) -> Option<&Job> {
        let next = &*self.waiting.front()?.job;
        self.playing
            .values()
            .next()
            .is_none_or(|other| !other.job.alone && !next.alone)
            .then_some(next)
    }

    pub fn begin(&mut self) -> Option<(u64, &Held<R>)> {
        let held = self.waiting.pop_front()?;
        self.next_token += 1;
        Some((
            self.next_token,
            self.playing.entry(self.next_token).or_insert(held),
        ))
    }

    pub fn end(&mut self, token: u64) -> Option<Held<R>> {
        self.playing.remove(&token)
    }

    pub fn is_playing(&self) -> bool {
        !self.playing.is_empty()
    }

    pub fn batches(&self) -> Vec<u64> {
        self.playing
            .values()
            .chain(&self.waiting)
            .map(|held| held.job.ticket.batch)
            .collect()
    }

    /// Asks the chosen jobs that are being played to end early, and removes those that wait.
    pub fn withdraw(&mut self, is_chosen: impl Fn(&Held<R>) -> bool) -> VecDeque<Held<R>> {
        self.playing
            .values()
            .filter(|held| is_chosen(held))
            .for_each(|held| held.stop.store(true, Ordering::Relaxed));
        let (chosen, kept) = self.take_waiting().into_iter().partition(is_chosen);
        self.waiting = kept;
        chosen
    }

    pub fn take_waiting(&mut self) -> VecDeque<Held<R>> {
        std::mem::take(&mut self.waiting)
    }

    pub fn take_playing(&mut self) -> Vec<Held<R>> {
        std::mem::take(&mut self.playing).into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_proto::{Cakes, Player, Ticket};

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
            shape: "ring".into(),
            cakes: Cakes::Listed(vec![vec![1]]),
            players: ["greedy", "dp"].map(|name| Player::Builtin(name.into())),
            mirrored: false,
            engine: "auto".into(),
            regret: false,
            cost_games: 0,
            alone,
        }
    }

    #[test]
    fn a_suspect_is_played_with_nothing_beside_it() {
        let mut desk = Desk::new();
        for (batch, alone) in [(1, false), (2, false), (3, true), (4, false), (5, false)] {
            desk.add(Held::new(job(batch, alone), "results".into(), ()));
        }
        for expected in [&[1, 2][..], &[3], &[4, 5]] {
            let mut begun = Vec::new();
            while desk.next().is_some() {
                begun.push(desk.begin().unwrap().1.job.ticket.batch);
            }
            assert_eq!(begun, expected);
            desk.take_playing();
        }
    }
}
