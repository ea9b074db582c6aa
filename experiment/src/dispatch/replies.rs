//! What becomes of a worker's reply.

use super::Dispatch;
use crate::store::{DueAudit, Entry, RecordedBatch};
use cake_proto::{Outcome, Played, Reply, ResourceSample, Ticket};
use std::ops::Range;

impl Dispatch {
    /// Returns `false` if the reply was refused, and should be set aside.
    pub fn on_reply(&mut self, reply: Reply) -> bool {
        let Reply {
            ticket,
            sample,
            outcome,
        } = reply;
        let (batch, worker) = (ticket.batch, sample.worker.as_str());
        if !self.is_ours(&ticket) {
            self.on_garbage(&format!(
                "a result from worker {worker} is of another run or grid"
            ));
            return false;
        }
        self.sight(batch);
        match outcome {
            Outcome::Played(played) => return self.on_played(&ticket, played, sample),
            Outcome::Started => {
                if let Some(flight) = self.flights.get_mut(&batch) {
                    flight.begun_by = Some(sample.worker);
                }
            }
            Outcome::Returned => self.send_again(batch),
            Outcome::Orphaned => self.lose(batch, "its worker vanished"),
            Outcome::Failed(cause) => {
                if let Some(flight) = self.land(batch) {
                    self.fail(flight.attempt, &format!("on worker {worker}: {cause}"));
                }
            }
        }
        true
    }

    pub fn on_garbage(&mut self, why: &str) {
        self.counters.refused += 1;
        tracing::warn!("set a message aside: {why}");
    }

    fn is_ours(&self, ticket: &Ticket) -> bool {
        let Ticket {
            batch, cell, games, ..
        } = ticket;
        let (cell, plan) = (*cell as usize, self.jobs.plan());
        self.jobs.issued(ticket)
            && self.batches.contains(batch)
            && cell < self.cells.len()
            && !games.is_empty()
            && games.end <= plan.cell(cell).games
            && games.end <= plan.stop.next_checkpoint(games.start)
            && self
                .flights
                .get(batch)
                .is_none_or(|flight| flight.attempt.cell == cell && flight.attempt.games == *games)
    }

    /// A result counts even if its flight was given up, so long as its games are still missing.
    fn on_played(&mut self, ticket: &Ticket, played: Played, sample: ResourceSample) -> bool {
        let flight = self.land(ticket.batch);
        let Some(games) = self.games_if_fitting(ticket, &played) else {
            let cause = format!(
                "the counts from worker {} do not fit their batch",
                sample.worker
            );
            self.on_garbage(&cause);
            if let Some(mut flight) = flight {
                flight.attempt.history.misfits += 1;
                self.retry(flight.attempt, &cause);
            }
            return false;
        };
        let cell = ticket.cell as usize;
        // Games past the point at which their cell stopped are simply not wanted.
        if self.cells[cell].recorded.overlaps(&games) {
            self.counters.duplicates += 1;
        } else if games.end <= self.cells[cell].end {
            self.accept(cell, games, played, sample);
        }
        if let Some(flight) = flight {
            self.release(flight.attempt);
        }
        true
    }

    fn games_if_fitting(&self, ticket: &Ticket, played: &Played) -> Option<Range<u64>> {
        let games = ticket.games.start..ticket.games.start.checked_add(played.games())?;
        let fits = !games.is_empty()
            && games.end <= ticket.games.end
            && played.sides.len() == self.sides()
            && played
                .sides
                .iter()
                .all(|side| side.tally.fits(games.clone()))
            && pentanomial_fits(played);
        fits.then_some(games)
    }

    fn accept(&mut self, cell: usize, games: Range<u64>, played: Played, sample: ResourceSample) {
        // Counting a slow start would keep a cell's batches at one game, each with its own start.
        let playing_nanos = sample.wall_nanos.saturating_sub(sample.warm_up_nanos);
        self.paces[cell].measure(played.games(), playing_nanos);
        let is_reproducible = self
            .jobs
            .plan()
            .cell(cell)
            .players
            .iter()
            .all(|player| player.is_reproducible());
        let audit_due = self.is_auditing && is_reproducible && self.audits.is_due(&sample.worker);
        if audit_due {
            let tallies = played.sides.iter().map(|side| side.tally.clone()).collect();
            self.audits.add(DueAudit {
                worker: sample.worker.clone(),
                cell,
                games: games.clone(),
                tallies,
                details: Vec::new(),
            });
        }
        let batch = RecordedBatch {
            cell,
            games,
            wins: played.sides[0].tally.wins,
            pentanomial: played.pentanomial,
        };
        self.entries.push(Entry::Batch {
            cell,
            start: batch.games.start,
            played,
            details: Vec::new(),
            sample,
            audit_due,
        });
        self.count(&batch);
    }
}

/// Whether the five counts give as many cakes and points as the two sides do.
fn pentanomial_fits(played: &Played) -> bool {
    let [as_first, as_second] = played.sides.as_slice() else {
        return played.pentanomial == [0; 5];
    };
    let counts = played.pentanomial.map(u128::from);
    let half_points = 2 * (as_first.tally.wins + as_second.tally.losses)
        + as_first.tally.draws
        + as_second.tally.draws;
    counts.iter().sum::<u128>() == u128::from(played.games())
        && (0..)
            .zip(counts)
            .map(|(points, cakes)| points * cakes)
            .sum::<u128>()
            == u128::from(half_points)
}
