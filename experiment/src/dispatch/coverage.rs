//! Which games of one cell are recorded, which are still to be sent, and where the cell ends.

use super::ranges::RangeSet;
use crate::plan::StopRule;
use crate::stats;
use crate::store::RecordedBatch;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Coverage {
    /// The cap, until the stopping rule lowers it.
    pub end: u64,
    pub recorded: RangeSet,
    /// Neither recorded, nor in flight, nor waiting to be sent again.
    pub unsent: RangeSet,
    /// The counts of the unbroken games from 0. Only these may decide: order of arrival would bias a test.
    unbroken: Counts,
    /// Recorded beyond a gap, by first game.
    ahead: BTreeMap<u64, Counts>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    games: u64,
    wins: u64,
    pentanomial: [u64; 5],
}

impl Coverage {
    pub fn new(cap: u64) -> Self {
        Coverage {
            end: cap,
            recorded: RangeSet::default(),
            unsent: RangeSet::of(0..cap),
            unbroken: Counts::default(),
            ahead: BTreeMap::new(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.recorded.first().unwrap_or(0..0) == (0..self.end)
    }

    /// The parts of `games` that still have to be played.
    pub fn missing(&self, games: Range<u64>) -> Vec<Range<u64>> {
        self.recorded.gaps_in(games.start..games.end.min(self.end))
    }

    /// Takes a batch that overlaps nothing recorded, and tells whether the rule now stops the cell.
    pub fn record(&mut self, batch: &RecordedBatch, rule: &StopRule) -> bool {
        self.recorded.insert(batch.games.clone());
        self.unsent.remove(&batch.games);
        if *rule == StopRule::AllGames {
            return false;
        }
        let counts = Counts {
            games: batch.games.end - batch.games.start,
            wins: batch.wins,
            pentanomial: batch.pentanomial,
        };
        self.ahead.insert(batch.games.start, counts);
        while let Some(next) = self.ahead.remove(&self.unbroken.games) {
            let checkpoint = rule.next_checkpoint(self.unbroken.games);
            self.unbroken.add(&next);
            if self.unbroken.games == checkpoint && self.unbroken.satisfy(rule) {
                self.end = checkpoint;
                self.recorded = RangeSet::of(0..checkpoint);
                self.unsent = RangeSet::default();
                self.ahead.clear();
                return true;
            }
        }
        false
    }
}

impl Counts {
    fn add(&mut self, other: &Counts) {
        self.games += other.games;
        self.wins += other.wins;
        for (ours, theirs) in self.pentanomial.iter_mut().zip(other.pentanomial) {
            *ours += theirs;
        }
    }

    fn satisfy(&self, rule: &StopRule) -> bool {
        match rule {
            StopRule::AllGames => false,
            StopRule::Precision(points) => stats::is_precise(self.wins, self.games, *points),
            StopRule::Duel(duel) => stats::sprt::verdict(duel, self.pentanomial).is_some(),
        }
    }
}
