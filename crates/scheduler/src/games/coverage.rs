//! Which games of one cell are recorded, which are still to be sent, and where the cell ends.

use cake_plan::plan::StopRule;
use cake_plan::stats;
use cake_plan::stats::paired::Paired;
use cake_store::RecordedBatch;
use rangemap::RangeSet;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Coverage {
    /// The cap, until the stopping rule lowers it.
    pub end: u64,
    pub recorded: RangeSet<u64>,
    /// Neither recorded, nor in flight, nor waiting to be sent again.
    pub unsent: RangeSet<u64>,
    /// The counts of the unbroken games from 0. Only these may decide: order of arrival would bias a test.
    unbroken: Counts,
    /// Recorded beyond a gap, by first game.
    ahead: BTreeMap<u64, Counts>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    games: u64,
    wins: u64,
    paired: Paired,
}

impl Coverage {
    pub fn new(cap: u64) -> Self {
        Coverage {
            end: cap,
            recorded: RangeSet::default(),
            unsent: up_to(cap),
            unbroken: Counts::default(),
            ahead: BTreeMap::new(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.recorded.gaps(&(0..self.end)).next().is_none()
    }

    /// The parts of `games` that still have to be played.
    pub fn missing(&self, games: Range<u64>) -> Vec<Range<u64>> {
        let wanted = games.start.min(self.end)..games.end.min(self.end);
        self.recorded.gaps(&wanted).collect()
    }

    /// Takes a batch that is not empty and overlaps nothing recorded, and tells whether the rule now stops the cell.
    pub fn record(&mut self, batch: &RecordedBatch, rule: &StopRule) -> bool {
        self.recorded.insert(batch.games.clone());
        self.unsent.remove(batch.games.clone());
        if *rule == StopRule::AllGames {
            return false;
        }
        let counts = Counts {
            games: batch.games.end - batch.games.start,
            wins: batch.wins,
            paired: batch.paired,
        };
        self.ahead.insert(batch.games.start, counts);
        while let Some(next) = self.ahead.remove(&self.unbroken.games) {
            self.unbroken.add(&next);
            // Counted from its last game, as the store may have merged a batch across checkpoints.
            let checkpoint = rule.next_checkpoint(self.unbroken.games - 1);
            if self.unbroken.games == checkpoint && self.unbroken.satisfy(rule) {
                self.end = checkpoint;
                self.recorded = up_to(checkpoint);
                self.unsent = RangeSet::default();
                self.ahead.clear();
                return true;
            }
        }
        false
    }
}

pub fn count(games: &RangeSet<u64>) -> u64 {
    games.iter().map(|range| range.end - range.start).sum()
}

fn up_to(end: u64) -> RangeSet<u64> {
    (end > 0).then_some(0..end).into_iter().collect()
}

impl Counts {
    fn add(&mut self, other: &Counts) {
        self.games += other.games;
        self.wins += other.wins;
        self.paired.add(&other.paired);
    }

    fn satisfy(&self, rule: &StopRule) -> bool {
        match rule {
            StopRule::AllGames => false,
            StopRule::Precision(points) => stats::is_precise(self.wins, self.games, *points),
            StopRule::Duel(duel) => self.paired.verdict(duel).is_some(),
        }
    }
}
