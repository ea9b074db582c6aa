//! Checking a worker's result, and recording it exactly once.

use super::Games;
use super::cutting::QUICK_BATCH;
use cake_plan::stats::paired::Paired;
use cake_proto::{Details, FoundCake, Played, ResourceSample, Side, Ticket};
use cake_store::{DueAudit, Entry, RecordedBatch};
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
        let (cell, games, plan) = (ticket.cell as usize, &ticket.games, self.jobs.plan());
        self.jobs.issued(ticket)
            && cell < self.cells.len().min(self.jobs.known_cells())
            && cell.is_multiple_of(self.sides())
            && !games.is_empty()
            && games.end <= plan.cell(cell).games
            && games.end <= plan.stop.next_checkpoint(games.start)
    }

    /// A result counts even if its job was given up, so long as its games are still missing.
    pub fn take(
        &mut self,
        ticket: &Ticket,
        mut played: Played,
        details: Vec<Details>,
        sample: ResourceSample,
    ) -> Taken {
        let cell = ticket.cell as usize;
        let Some(games) = self.games_if_fitting(ticket, &played, &details) else {
            return Taken::Refused;
        };
        let for_audit = || DueAudit {
            worker: sample.worker.clone(),
            cell,
            games: games.clone(),
            tallies: played.sides.iter().map(|side| side.tally.clone()).collect(),
            details: details.clone(),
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
                margins: details.first().map(|side| side.paired).unwrap_or_default(),
            },
        };
        // Nothing shows a tuning's single games.
        if self.tuner.is_some() {
            played
                .sides
                .iter_mut()
                .for_each(|side| side.records.clear());
        }
        self.entries.push(Entry::Batch {
            cell,
            start: batch.games.start,
            played,
            details,
            sample,
            audit_due,
        });
        self.count(&batch);
        Taken::Recorded
    }

    fn games_if_fitting(
        &self,
        ticket: &Ticket,
        played: &Played,
        details: &[Details],
    ) -> Option<Range<u64>> {
        let games = ticket.games.start..ticket.games.start.checked_add(played.games())?;
        let details_fit = |(details, side): (&Details, &Side)| {
            details.regret_games <= side.tally.games
                && details
                    .worst_regret
                    .iter()
                    .flatten()
                    .all(|worst| games.contains(&worst.game))
        };
        let fits = !games.is_empty()
            && games.end <= ticket.games.end
            && played.sides.len() == self.sides()
            && played
                .sides
                .iter()
                .all(|side| side.tally.fits(games.clone()))
            && [0, self.sides()].contains(&details.len())
            && details.iter().zip(&played.sides).all(details_fit)
            && pentanomial_fits(played)
            && self.has_what_is_needed(played, details);
        fits.then_some(games)
    }

    fn has_what_is_needed(&self, played: &Played, details: &[Details]) -> bool {
        let (plan, first) = (self.jobs.plan(), details.first());
        let paired = first.map_or(0, |side| side.paired.cakes);
        let found = details.iter().flat_map(|side| &side.findings.cakes);
        let chains = plan.chains();
        let is_searched = |found: &FoundCake| {
            found.fraction[1] > 0 && chains.is_some_and(|chains| chains.holds(&found.cake))
        };
        (paired == played.games() || (paired == 0 && !plan.needs_margins()))
            && found.into_iter().all(is_searched)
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
    let counted: u128 = (0..)
        .zip(counts)
        .map(|(points, cakes)| points * cakes)
        .sum();
    counts.iter().sum::<u128>() == u128::from(played.games()) && counted == u128::from(half_points)
}
