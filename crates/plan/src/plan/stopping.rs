//! When a cell has been played enough.

use crate::stats::Duel;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopRule {
    AllGames,
    /// A cell stops once its win rate's 95% interval reaches no further than this many percentage
    /// points either way.
    Precision(f64),
    Duel(Duel),
}

impl StopRule {
    /// A count of games at which the rule stops a cell whatever its results.
    pub fn most_games(&self) -> u64 {
        match self {
            // A Wilson interval never reaches further than 98 / √games points.
            StopRule::Precision(points) => {
                self.next_checkpoint((98.0 / points).powi(2).min(1e18) as u64)
            }
            _ => u64::MAX,
        }
    }

    /// The first count of games above `games` at which the rule is asked. The counts are fixed, so
    /// that no way of cutting batches moves a verdict; and they must never change, or a seed would
    /// stop elsewhere. Steps grow to keep batches large, and stay within about 3% of the count.
    pub fn next_checkpoint(&self, games: u64) -> u64 {
        let least_step = match self {
            StopRule::AllGames => return u64::MAX,
            StopRule::Precision(_) => 32,
            StopRule::Duel(_) => 4,
        };
        let step = ((games + 1).next_power_of_two() / 64).max(least_step);
        (games / step + 1) * step
    }
}

#[cfg(test)]
mod tests {
    use super::StopRule;

    #[test]
    fn checkpoints_never_change() {
        let after = |games| StopRule::Precision(1.0).next_checkpoint(games);
        assert_eq!(
            [0, 31, 32, 2047, 2048, 1_000_000].map(after),
            [32, 32, 64, 2048, 2112, 1_015_808]
        );
    }
}
