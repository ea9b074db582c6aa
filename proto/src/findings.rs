//! The cakes that chains of a search have found.

use crate::FirstForfeit;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::HashSet;

/// Like a tally, it merges in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Findings {
    pub evaluated: u64,
    /// Whether a player's moves depend on its seed.
    pub is_random: bool,
    /// The worst first, and one of each class.
    pub cakes: Vec<FoundCake>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FoundCake {
    pub cake: Vec<i64>,
    /// Equal for cakes that are rotations, mirror images or multiples of each other.
    pub class: u64,
    /// The games that it was judged on.
    pub games: u64,
    /// Over those, the numerator and the positive denominator of its value. Lower is worse.
    pub fraction: [i64; 2],
    /// Of the first of them, or of the game that was forfeited.
    pub moves: Vec<usize>,
    /// By the strategy under test.
    pub forfeit: Option<FirstForfeit>,
}

impl Findings {
    pub const MOST_CAKES: usize = 10;

    pub fn merge(&mut self, other: &Findings) {
        self.evaluated = self.evaluated.saturating_add(other.evaluated);
        self.is_random |= other.is_random;
        self.add(other.cakes.iter().cloned());
    }

    pub fn add(&mut self, cakes: impl IntoIterator<Item = FoundCake>) {
        self.cakes.extend(cakes);
        self.cakes.sort_by(FoundCake::order);
        let mut classes = HashSet::new();
        self.cakes.retain(|found| classes.insert(found.class));
        self.cakes.truncate(Self::MOST_CAKES);
    }
}

impl FoundCake {
    /// Forfeits, then by value, and among equals the one with the smallest slices.
    pub fn order(&self, other: &FoundCake) -> Ordering {
        let key = |one: &FoundCake, other: &FoundCake| {
            let value = i128::from(one.fraction[0]) * i128::from(other.fraction[1].max(1));
            let sizes = one
                .cake
                .iter()
                .map(|value| u128::from(value.unsigned_abs()));
            (one.forfeit.is_none(), value, sizes.sum::<u128>())
        };
        let game = |one: &FoundCake| one.forfeit.as_ref().map(|forfeit| forfeit.game);
        (key(self, other), &self.cake, game(self)).cmp(&(
            key(other, self),
            &other.cake,
            game(other),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_order_of_merging_keeps_the_worst_of_each_class() {
        let found = |at: i64| FoundCake {
            cake: vec![at],
            class: at as u64 % 13,
            fraction: [at * 7 % 11, 1 + at % 3],
            ..FoundCake::default()
        };
        let mut whole = Findings::default();
        whole.add((0..60).map(found));
        let first = Vec::from_iter(whole.cakes.iter().take(6).map(|one| one.cake[0]));
        assert_eq!(first, [0, 11, 22, 33, 44, 55]);
        assert_eq!(whole.cakes.len(), Findings::MOST_CAKES);
        for size in [1, 7, 59] {
            let mut merged = Findings::default();
            for part in Vec::from_iter(0..60).chunks(size).rev() {
                let mut findings = Findings::default();
                findings.add(part.iter().copied().map(found));
                merged.merge(&findings);
            }
            assert_eq!(merged, whole);
        }
    }
}
