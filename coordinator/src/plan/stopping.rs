//! When a cell has been played enough.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopRule {
    AllGames,
    /// Until the win rate's 95% interval reaches no further than this many percentage points either way.
    Precision(f64),
    Duel(Duel),
}

/// A sequential test of "a is `elo1` stronger than b" against "`elo0` stronger".
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Duel {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
    pub model: EloModel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum EloModel {
    Logistic,
    Normalized,
}

impl StopRule {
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
