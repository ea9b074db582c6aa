//! A set of game indexes, as small as its gaps are few.

use std::ops::Range;

/// Sorted ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default)]
pub struct RangeSet(Vec<Range<u64>>);

impl RangeSet {
    pub fn of(range: Range<u64>) -> Self {
        let mut set = RangeSet::default();
        set.insert(range);
        set
    }

    pub fn first(&self) -> Option<Range<u64>> {
        self.0.first().cloned()
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    pub fn overlaps(&self, range: &Range<u64>) -> bool {
        !self.overlapping(range).is_empty()
    }

    pub fn insert(&mut self, mut range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        let touching =
            self.overlapping(&(range.start.saturating_sub(1)..range.end.saturating_add(1)));
        for held in &self.0[touching.clone()] {
            range = range.start.min(held.start)..range.end.max(held.end);
        }
        self.0.splice(touching, [range]);
    }

    pub fn remove(&mut self, range: &Range<u64>) {
        let places = self.overlapping(range);
        if !places.is_empty() {
            let kept = [
                self.0[places.start].start..range.start,
                range.end..self.0[places.end - 1].end,
            ];
            self.0
                .splice(places, kept.into_iter().filter(|part| !part.is_empty()));
        }
    }

    /// The parts of `range` that are not in the set.
    pub fn gaps_in(&self, range: Range<u64>) -> Vec<Range<u64>> {
        let places = self.overlapping(&range);
        let mut gaps = RangeSet::of(range);
        self.0[places].iter().for_each(|held| gaps.remove(held));
        gaps.0
    }

    fn overlapping(&self, range: &Range<u64>) -> Range<usize> {
        if range.is_empty() {
            return 0..0;
        }
        self.0.partition_point(|held| held.end <= range.start)
            ..self.0.partition_point(|held| held.start < range.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    #[test]
    fn it_agrees_with_a_row_of_flags() {
        let mut rng = SmallRng::seed_from_u64(1);
        let (mut set, mut flags) = (RangeSet::default(), [false; 40]);
        for _ in 0..5000 {
            let start = rng.random_range(0..40u64);
            let range = start..rng.random_range(start..=(start + 8).min(40));
            let absent: Vec<u64> = range
                .clone()
                .filter(|&game| !flags[game as usize])
                .collect();
            assert_eq!(
                set.gaps_in(range.clone())
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>(),
                absent
            );
            assert_eq!(set.overlaps(&range), absent.len() < range.clone().count());
            let inserting = rng.random();
            flags[range.start as usize..range.end as usize].fill(inserting);
            if inserting {
                set.insert(range)
            } else {
                set.remove(&range)
            }
            assert_eq!(
                set.count(),
                flags.iter().filter(|&&flag| flag).count() as u64
            );
            assert!(set.0.windows(2).all(|pair| pair[0].end < pair[1].start));
        }
    }
}
