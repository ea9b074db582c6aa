//! The distribution of margins, in a bounded size.

use serde::{Deserialize, Serialize};

const MAX_BINS: i128 = 64;

/// Bins of equal width: the smallest power of two at which 64 bins span the margins seen.
/// As that depends only on the lowest and highest margin, histograms merge in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarginHistogram {
    lowest: i64,
    highest: i64,
    counts: Vec<u64>,
}

fn shift_for(lowest: i64, highest: i64) -> u32 {
    (0..63)
        .find(|shift| i128::from(highest >> shift) - i128::from(lowest >> shift) < MAX_BINS)
        .unwrap_or(63)
}

impl MarginHistogram {
    /// Rebuilds a histogram from its [`span`](Self::span) and its [`counts`](Self::counts). The
    /// result is `None` if those do not go together.
    pub fn from_parts(lowest: i64, highest: i64, counts: Vec<u64>) -> Option<Self> {
        if counts.is_empty() {
            return Some(Self::default());
        }
        let histogram = MarginHistogram {
            lowest,
            highest,
            counts,
        };
        histogram.is_well_formed().then_some(histogram)
    }

    /// The count of each bin, from the lowest margins up.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// Adds margins whose lowest and highest are known.
    pub(crate) fn add_spanning(
        &mut self,
        lowest: i64,
        highest: i64,
        margins: impl Iterator<Item = i64>,
    ) {
        self.cover(lowest, highest);
        let shift = self.shift();
        let first = self.lowest >> shift;
        let counts = &mut self.counts[..];
        margins.for_each(|margin| counts[((margin >> shift) - first) as usize] += 1);
    }

    pub fn merge(&mut self, other: &MarginHistogram) {
        if !other.counts.is_empty() && other.is_well_formed() {
            self.cover(other.lowest, other.highest);
            self.pour(other);
        }
    }

    pub fn bin_width(&self) -> u64 {
        1 << self.shift()
    }

    /// Each bin's lowest margin and its count, in rising order.
    pub fn bins(&self) -> impl Iterator<Item = (i64, u64)> + '_ {
        let shift = self.shift();
        let first = self.lowest >> shift;
        (0..)
            .zip(&self.counts)
            .map(move |(bin, &count)| (first.wrapping_add(bin) << shift, count))
    }

    /// The lowest and the highest margin seen.
    pub fn span(&self) -> Option<(i64, i64)> {
        (!self.counts.is_empty()).then_some((self.lowest, self.highest))
    }

    pub(crate) fn total(&self) -> u128 {
        self.counts.iter().map(|&count| u128::from(count)).sum()
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        self.counts.is_empty()
            || (self.lowest <= self.highest && self.counts.len() == self.bins_needed())
    }

    fn shift(&self) -> u32 {
        shift_for(self.lowest, self.highest)
    }

    fn bins_needed(&self) -> usize {
        let shift = self.shift();
        ((self.highest >> shift) - (self.lowest >> shift)) as usize + 1
    }

    fn cover(&mut self, lowest: i64, highest: i64) {
        let (old_lowest, old_highest) = self.span().unwrap_or((lowest, highest));
        let span = (lowest.min(old_lowest), highest.max(old_highest));
        if self.span() != Some(span) {
            let old = std::mem::take(self);
            (self.lowest, self.highest) = span;
            self.counts = vec![0; self.bins_needed()];
            self.pour(&old);
        }
    }

    /// Adds the counts of a histogram whose span lies within this one's.
    fn pour(&mut self, other: &MarginHistogram) {
        let shift = self.shift();
        let first = self.lowest >> shift;
        for (from, count) in other.bins() {
            let bin = &mut self.counts[((from >> shift) - first) as usize];
            *bin = bin.saturating_add(count);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(margins: &[i64]) -> MarginHistogram {
        let mut histogram = MarginHistogram::default();
        if let (Some(&lowest), Some(&highest)) = (margins.iter().min(), margins.iter().max()) {
            histogram.add_spanning(lowest, highest, margins.iter().copied());
        }
        histogram
    }

    #[test]
    fn bins_widen_only_when_64_cannot_span_the_margins() {
        assert_eq!(of(&[0, 63]).bin_width(), 1);
        assert_eq!(of(&[0, 64]).bin_width(), 2);
        let filled: Vec<_> = of(&[-3, -4, 100]).bins().filter(|bin| bin.1 > 0).collect();
        assert_eq!(filled, [(-4, 2), (100, 1)]);
    }

    #[test]
    fn a_histogram_is_rebuilt_only_from_parts_that_go_together() {
        let whole = of(&[-3, 100]);
        let rebuilt =
            |lowest, highest| MarginHistogram::from_parts(lowest, highest, whole.counts().to_vec());
        assert_eq!(rebuilt(-3, 100), Some(whole.clone()));
        assert_eq!(rebuilt(-3, 10), None);
        assert_eq!(rebuilt(100, -3), None);
    }

    #[test]
    fn merging_in_any_order_equals_adding_at_once() {
        let margins = [
            5,
            -7,
            0,
            900,
            901,
            -2 * 10i64.pow(18),
            64,
            2 * 10i64.pow(18),
        ];
        for end in 0..=margins.len() {
            for cut in 0..=end {
                let mut later = of(&margins[cut..end]);
                let earlier = of(&margins[..cut]);
                later.merge(&earlier);
                assert_eq!(later, of(&margins[..end]));
            }
        }
    }
}
