//! Noticing batches that will not come back, and telling a batch that kills workers from a bystander.

use super::Dispatch;
use super::attempt::{Attempt, Flight};
use super::crews::{Crews, SILENCE};
use crate::store::Ending;
use std::time::Duration;

/// Longer than [`SILENCE`], so that a dead worker is written off before its batches are sent again.
const OVERDUE: Duration = SILENCE.saturating_add(Duration::from_secs(1));

/// An announcement may cross a batch on its way.
const IN_TRANSIT: Duration = Duration::from_secs(1);

impl Dispatch {
    /// However long its games are, a batch is not overdue while it waits in its queue, or while a
    /// live worker lists it.
    pub fn on_tick(&mut self, now: Duration) {
        self.crews.forget_silent(now);
        let missing: Vec<u64> = self
            .flights
            .iter()
            .filter(|(batch, flight)| self.seems_missing(**batch, flight))
            .map(|(batch, _)| *batch)
            .collect();
        for batch in missing {
            let since = self
                .flights
                .get_mut(&batch)
                .map_or(now, |flight| *flight.missing_since.get_or_insert(now));
            if now.saturating_sub(since) > OVERDUE {
                self.lose(batch, "no worker has it any more");
            }
        }
    }

    fn seems_missing(&self, batch: u64, flight: &Flight) -> bool {
        let Some(crew) = self.crews.by_queue.get(&flight.queue) else {
            return true;
        };
        let plan = self.jobs.plan();
        let is_stranded = || {
            crew.threads == 0
                && self.crews.manned().any(|other| {
                    other.can_play(plan.cell(flight.attempt.cell).players, plan.engine)
                })
        };
        batch < crew.delivered || crew.idle_at > flight.sent + IN_TRANSIT || is_stranded()
    }

    /// Replies to the old connection cannot reach us, and that is no batch's fault.
    pub fn on_disconnect(&mut self) {
        self.crews = Crews::default();
        let flights = std::mem::take(&mut self.flights);
        self.retries
            .extend(flights.into_values().map(|flight| flight.attempt));
    }

    /// The broker has no such queue, so it has none of the batches that were sent there.
    pub fn on_no_queue(&mut self, queue: &str) {
        self.crews.forget_queue(queue);
        let batches: Vec<u64> = self
            .flights
            .iter()
            .filter(|(_, flight)| flight.queue == queue)
            .map(|(batch, _)| *batch)
            .collect();
        batches.into_iter().for_each(|batch| self.send_again(batch));
    }

    pub(super) fn send_again(&mut self, batch: u64) {
        if let Some(flight) = self.land(batch) {
            self.retries.push_back(flight.attempt);
        }
    }

    pub(super) fn lose(&mut self, batch: u64, why: &str) {
        let Some(Flight {
            mut attempt,
            begun_by,
            ..
        }) = self.land(batch)
        else {
            return;
        };
        if let Some(worker) = begun_by {
            return self.fail(
                attempt,
                &format!("worker {worker} died while playing it alone"),
            );
        }
        attempt.history.losses += 1;
        let how = if attempt.history.is_suspect() {
            " to be played alone"
        } else {
            ""
        };
        tracing::info!(
            "sending {} again{how}: {why}",
            self.describe(attempt.cell, &attempt.games)
        );
        self.retries.push_back(attempt);
    }

    pub(super) fn fail(&mut self, mut attempt: Attempt, cause: &str) {
        self.counters.failures += 1;
        attempt.history.failures += 1;
        tracing::warn!(
            "{} failed: {cause}",
            self.describe(attempt.cell, &attempt.games)
        );
        self.retry(attempt, cause);
    }

    pub(super) fn retry(&mut self, attempt: Attempt, cause: &str) {
        let is_wanted = !self.cells[attempt.cell]
            .missing(attempt.games.clone())
            .is_empty();
        if is_wanted && attempt.history.is_hopeless() {
            let tries = attempt.history.failures + attempt.history.misfits;
            let batch = self.describe(attempt.cell, &attempt.games);
            self.give_up(Ending::Failed(format!(
                "{batch} failed {tries} times; the last time: {cause}"
            )));
        } else {
            self.retries.push_back(attempt);
        }
    }
}
