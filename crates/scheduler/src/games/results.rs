//! Checking a worker's result, and recording it exactly once.

use super::Games;
use super::cutting::QUICK_BATCH;
use cake_game::Seat;
use cake_plan::stats::paired::Paired;
use cake_proto::{FoundCake, Played, ResourceSample, Side, Ticket};
use cake_store::{DueAudit, RecordedBatch, ResultChange};
use std::ops::Range;
use std::time::Duration;

/// What became of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    Recorded,
    /// Some of its games were recorded already, so it was dropped whole.
    Duplicate,
    /// It is an audit's second result, and the same as the first.
    Confirming,
    /// It lies past the point at which its cell stopped, or is a second result that settles nothing.
    Unneeded,
    /// Its counts cannot be those of its batch.
    Refused,
}

impl Games {
    /// Whether a ticket names games that a batch of this run and plan could hold.
    pub fn could_have_issued(&self, ticket: &Ticket) -> bool {
        let cell = ticket.cell as usize;
        let games = &ticket.games;
        let plan = self.jobs.plan();
        self.jobs.issued(ticket)
            && cell < self.cells.len().min(self.jobs.known_cells())
            && cell.is_multiple_of(self.sides())
            && !games.is_empty()
            && games.end <= plan.cell(cell).games
            && games.end <= plan.stop().next_checkpoint(games.start)
    }

    /// A result counts even if its job was given up, so long as its games are still missing.
    pub fn take(&mut self, ticket: &Ticket, mut played: Played, sample: ResourceSample) -> Taken {
        let cell = ticket.cell as usize;
        let Some(games) = self.games_if_fitting(ticket, &played) else {
            return Taken::Refused;
        };
        let for_audit = || DueAudit {
            worker: sample.worker.clone(),
            cell,
            games: games.clone(),
            played: without_records(&played),
        };
        if self.audits.has_asked(cell, games.start) {
            let is_same = self.confirm(for_audit());
            return if is_same {
                Taken::Confirming
            } else {
                Taken::Unneeded
            };
        }
        if self.cells[cell].recorded.overlaps(&games) {
            return Taken::Duplicate;
        }
        if games.end > self.cells[cell].end {
            return Taken::Unneeded;
        }
        // Counting a slow start would keep a cell's batches at one game, each with its own start.
        let playing_nanos = sample.wall_nanos.saturating_sub(sample.warm_up_nanos);
        self.paces
            .measure(self.jobs.plan(), cell, played.games(), playing_nanos);
        self.was_quick = Duration::from_nanos(playing_nanos) < QUICK_BATCH;
        let players = self.jobs.plan().cell(cell).players;
        let audit_due = self.audits.is_due(&sample.worker, players, &played);
        if audit_due {
            self.audits.add(for_audit());
        }
        let batch = RecordedBatch {
            cell,
            games,
            wins: played.sides[0].tally.wins,
            paired: Paired {
                pentanomial: played.pentanomial,
                margins: played.paired,
            },
            forfeits: (played.sides.iter())
                .map(|side| side.tally.forfeits.clone())
                .collect(),
        };
        // Nothing shows a tuning's single games.
        if self.tuner.is_some() {
            played
                .sides
                .iter_mut()
                .for_each(|side| side.records.clear());
        }
        self.changes.push(ResultChange::Batch {
            cell,
            start: batch.games.start,
            played,
            sample,
            audit_due,
        });
        self.count(&batch);
        Taken::Recorded
    }

    /// The games that were played, if the result can be one of the ticket's batch.
    fn games_if_fitting(&self, ticket: &Ticket, played: &Played) -> Option<Range<u64>> {
        let games = ticket.games.start..ticket.games.start.checked_add(played.games())?;
        let fits = !games.is_empty()
            && games.end <= ticket.games.end
            && played.sides.len() == self.sides()
            && played.sides.iter().all(|side| self.side_fits(side, &games))
            && pentanomial_fits(played, self.jobs.plan().tuning().and_then(|it| it.seat))
            && self.margins_fit(played);
        fits.then_some(games)
    }

    fn side_fits(&self, side: &Side, games: &Range<u64>) -> bool {
        let chains = self.jobs.plan().chains();
        let is_searched = |found: &FoundCake| {
            found.fraction[1] > 0 && chains.is_some_and(|chains| chains.holds(&found.cake))
        };
        let mut worst_games = side.worst_regrets.seats.iter().flatten();
        side.tally.fits(games.clone())
            && side.worst_regrets.games <= side.tally.games
            && worst_games.all(|worst| games.contains(&worst.game))
            && side.findings.cakes.iter().all(is_searched)
    }

    fn margins_fit(&self, played: &Played) -> bool {
        let cakes = played.paired.cakes;
        cakes == played.games() || (cakes == 0 && !self.jobs.plan().needs_margins())
    }
}

/// An audit compares counts, and the records of moves may be large.
fn without_records(played: &Played) -> Played {
    let mut copy = played.clone();
    for side in &mut copy.sides {
        side.records = Vec::new();
    }
    copy
}

/// Whether the five counts give as many cakes and points as the sides do. `only_seat` is the one
/// that they are said of, if the job has a single side.
fn pentanomial_fits(played: &Played, only_seat: Option<Seat>) -> bool {
    let of_seat = |Side { tally, .. }: &Side, seat: Seat| {
        2 * [tally.wins, tally.losses][seat.index()] + tally.draws
    };
    let half_points = match (played.sides.as_slice(), only_seat) {
        ([forward, back], _) => of_seat(forward, Seat::First) + of_seat(back, Seat::Second),
        ([only], Some(seat)) => 2 * of_seat(only, seat),
        _ => return played.pentanomial == [0; 5],
    };
    let counts = played.pentanomial.map(u128::from);
    let counted: u128 = (0..)
        .zip(counts)
        .map(|(points, cakes)| points * cakes)
        .sum();
    counts.iter().sum::<u128>() == u128::from(played.games()) && counted == u128::from(half_points)
}
