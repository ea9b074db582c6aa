//! Cutting batches, for the crews that have room.

use super::Dispatch;
use super::attempt::{Attempt, Flight, History};
use cake_proto::codec::PROTOCOL;
use cake_proto::{Job, Presence};
use std::time::Duration;

pub struct Order {
    pub queue: String,
    pub job: Job,
}

impl Dispatch {
    pub fn on_presence(&mut self, presence: &Presence, now: Duration) {
        if presence.protocol != PROTOCOL {
            return self.on_stranger(presence);
        }
        let plan = self.jobs.plan();
        if let Some(crew) = self.crews.hear(presence, now) {
            crew.open = (0..self.cells.len())
                .filter(|&cell| crew.can_play(plan.cell(cell).players, plan.engine))
                .collect();
        }
        presence.held.iter().for_each(|&batch| self.sight(batch));
    }

    /// Ask until there is none.
    pub fn next_order(&mut self, now: Duration) -> Option<Order> {
        let with_room = self
            .crews
            .by_queue
            .iter()
            .filter(|(_, crew)| crew.has_room());
        let mut queues: Vec<_> = with_room
            .map(|(queue, crew)| (crew.flights * 1024 / crew.threads, queue.clone()))
            .collect();
        // The least busy first, or one crew would get all of a small run.
        queues.sort();
        queues.into_iter().find_map(|(_, queue)| {
            let attempt = self.next_retry(&queue).or_else(|| self.cut(&queue))?;
            Some(self.send(attempt, queue, now))
        })
    }

    fn next_retry(&mut self, queue: &str) -> Option<Attempt> {
        let (crew, plan) = (self.crews.by_queue.get(queue)?, self.jobs.plan());
        loop {
            let place = self
                .retries
                .iter()
                .position(|retry| crew.can_play(plan.cell(retry.cell).players, plan.engine))?;
            let retry = self.retries.remove(place)?;
            // A late result may have covered some of it since.
            let missing = self.cells[retry.cell].missing(retry.games.clone());
            let mut parts = missing.into_iter().map(|games| Attempt { games, ..retry });
            if let Some(first) = parts.next() {
                self.retries.extend(parts);
                self.counters.resent += 1;
                return Some(first);
            }
        }
    }

    fn cut(&mut self, queue: &str) -> Option<Attempt> {
        let threads = self.crews.threads() as u64;
        let (crew, plan) = (self.crews.by_queue.get_mut(queue)?, self.jobs.plan());
        let (cell, unsent) = loop {
            let cell = crew.next_cell()?;
            match self.cells[cell].unsent.first() {
                Some(unsent) => break (cell, unsent),
                None => crew.open.remove(&cell),
            };
        };
        let fair_share = self.cells[cell]
            .unsent
            .count()
            .saturating_mul(crew.open.len() as u64)
            / (4 * threads);
        let size = plan
            .batch_games
            .unwrap_or_else(|| self.paces[cell].batch_games(fair_share, threads));
        let end = unsent
            .end
            .min(unsent.start.saturating_add(size.max(1)))
            .min(plan.stop.next_checkpoint(unsent.start));
        let games = self.jobs.fitting(cell, unsent.start..end);
        self.cells[cell].unsent.remove(&games);
        Some(Attempt {
            cell,
            games,
            history: History::default(),
        })
    }

    fn send(&mut self, attempt: Attempt, queue: String, now: Duration) -> Order {
        let batch = self.batches.end;
        self.batches.end += 1;
        let job = Job {
            alone: attempt.history.is_suspect(),
            ..self.jobs.job(batch, attempt.cell, attempt.games.clone())
        };
        let expected = self.paces[attempt.cell].time_of(attempt.games.end - attempt.games.start);
        if let Some(crew) = self.crews.by_queue.get_mut(&queue) {
            crew.flights += 1;
            crew.work += expected;
        }
        let flight = Flight {
            attempt,
            queue: queue.clone(),
            sent: now,
            expected,
            begun_by: None,
            missing_since: None,
        };
        self.flights.insert(batch, flight);
        Order { queue, job }
    }

    /// Notes that a worker has, or had, this batch.
    pub(super) fn sight(&mut self, batch: u64) {
        if let Some(flight) = self.flights.get_mut(&batch)
            && let Some(crew) = self.crews.by_queue.get_mut(&flight.queue)
        {
            flight.missing_since = None;
            crew.delivered = crew.delivered.max(batch + 1);
        }
    }

    /// Ends a flight. The caller must see to its games.
    pub(super) fn land(&mut self, batch: u64) -> Option<Flight> {
        let flight = self.flights.remove(&batch)?;
        if let Some(crew) = self.crews.by_queue.get_mut(&flight.queue) {
            crew.flights -= 1;
            crew.work -= flight.expected;
        }
        Some(flight)
    }

    /// Frees what is left of an attempt to be cut anew.
    pub(super) fn release(&mut self, attempt: Attempt) {
        let plan = self.jobs.plan();
        let players = plan.cell(attempt.cell).players;
        for games in self.cells[attempt.cell].missing(attempt.games) {
            self.cells[attempt.cell].unsent.insert(games);
            for crew in self
                .crews
                .by_queue
                .values_mut()
                .filter(|crew| crew.can_play(players, plan.engine))
            {
                crew.open.insert(attempt.cell);
            }
        }
    }
}
