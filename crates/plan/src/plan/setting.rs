//! The kinds of cake on which a plan is played.

use crate::input::CakeList;
use cake_game::{CakeKind, Rules, Values};
use std::sync::Arc;

/// A kind of cake and the rules, by which every pair plays.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub rules: Rules,
    pub cakes: CakeSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CakeSource {
    /// The cakes are made from the plan's seed.
    Generated { slices: usize, values: Values },
    /// Game `k` is played on cake `k`.
    Listed(Arc<CakeList>),
}

impl Setting {
    /// Whether both give the same games. The names of a user's file and cakes do not matter.
    pub fn is_like(&self, other: &Setting) -> bool {
        match (&self.cakes, &other.cakes) {
            (CakeSource::Listed(ours), CakeSource::Listed(theirs)) => {
                self.rules == other.rules && ours.cakes == theirs.cakes
            }
            _ => self == other,
        }
    }

    /// This is `None` for a user's own cakes.
    pub fn slices(&self) -> Option<usize> {
        match &self.cakes {
            CakeSource::Generated { slices, .. } => Some(*slices),
            CakeSource::Listed(_) => None,
        }
    }

    /// This is `None` for a user's own cakes.
    pub fn values(&self) -> Option<&Values> {
        match &self.cakes {
            CakeSource::Generated { values, .. } => Some(values),
            CakeSource::Listed(_) => None,
        }
    }

    pub fn most_slices(&self) -> usize {
        match &self.cakes {
            CakeSource::Generated { slices, .. } => *slices,
            CakeSource::Listed(list) => list.cakes.iter().map(Vec::len).max().unwrap_or(0),
        }
    }

    /// The cake of a game, or `None` if there is no such game.
    pub fn cake(&self, seed: u64, game: u64) -> Option<Vec<i64>> {
        match &self.cakes {
            CakeSource::Generated { slices, values } => Some(
                CakeKind::new(self.rules, *slices, *values)
                    .ok()?
                    .cake(seed, game),
            ),
            CakeSource::Listed(list) => list.cakes.get(usize::try_from(game).ok()?).cloned(),
        }
    }
}
