//! The cakes that chains of a search have found.

use crate::FirstForfeit;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::HashSet;

/// What some chains have found. Like a tally, it merges in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The number of cakes that the chains have tried.
    pub evaluated: u64,
    /// Whether a player's moves depend on its seed.
    pub is_random: bool,
    /// The worst cake comes first, and no two are of one class.
    pub cakes: Vec<FoundCake>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FoundCake {
    pub cake: Vec<i64>,
    /// The class is equal for cakes that are rotations, mirror images or multiples of each other.
    pub class: u64,
    /// The games that it was judged on.
    pub games: u64,
    /// The numerator and the positive denominator of its value over those games. Lower is worse.
    pub fraction: [i64; 2],
    /// The moves of the first of those games, or of the game that was forfeited.
    pub moves: Vec<usize>,
    /// The forfeit of the strategy under test, if it lost a game so.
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
    /// Forfeits come first, then the lowest values, and among equals the smallest slices.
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
