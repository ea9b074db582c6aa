//! How much stronger one side of a match is.

use super::{Estimate, Z, ratio};
use std::f64::consts::{LN_10, SQRT_2};

/// Elo points in one unit of log-odds.
pub(super) const SCALE: f64 = 400.0 / LN_10;
/// Normalized Elo points in one standard deviation of a game's score.
pub(super) const NORMALIZED_SCALE: f64 = 2.0 * SCALE;

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub score: Estimate,
    /// `None` if every outcome was the same.
    pub normalized_elo: Option<f64>,
    /// The likelihood of superiority.
    pub los: f64,
}

impl Match {
    /// The counts run from worst to best. `None` if nothing was played.
    pub fn new<const N: usize>(counts: [u64; N]) -> Option<Self> {
        let total: u64 = counts.iter().sum();
        if total == 0 {
            return None;
        }
        let (mean, deviation) = moments(&counts.map(|count| count as f64 / total as f64));
        let error = deviation / (total as f64).sqrt();
        let lead = mean - 0.5;
        let score = if mean == 0.0 || mean == 1.0 {
            Estimate::of_rate(mean, total)
        } else {
            Estimate {
                value: mean,
                low: (mean - Z * error).max(0.0),
                high: (mean + Z * error).min(1.0),
            }
        };
        let game_deviation = deviation * games_per_outcome::<N>().sqrt();
        Some(Match {
            score,
            normalized_elo: ratio(lead * NORMALIZED_SCALE, game_deviation),
            los: if lead == 0.0 {
                0.5
            } else {
                libm::erfc(-lead / error / SQRT_2) / 2.0
            },
        })
    }
}

/// `None` for a score of 0 or 1, which no finite difference explains.
pub fn of_score(score: f64) -> Option<f64> {
    (score > 0.0 && score < 1.0).then(|| SCALE * libm::log(score / (1.0 - score)))
}

pub(super) fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / SCALE))
}

/// What each of `N` outcomes scores, from 0 to 1.
pub(super) fn scores<const N: usize>() -> [f64; N] {
    std::array::from_fn(|outcome| outcome as f64 / (N - 1) as f64)
}

/// One game has three outcomes, and a pair of games five.
pub(super) fn games_per_outcome<const N: usize>() -> f64 {
    (N - 1) as f64 / 2.0
}

/// The mean and the standard deviation of the score.
pub(super) fn moments<const N: usize>(shares: &[f64; N]) -> (f64, f64) {
    let expect = |of: &dyn Fn(f64) -> f64| -> f64 {
        shares
            .iter()
            .zip(scores::<N>())
            .map(|(share, score)| share * of(score))
            .sum()
    };
    let mean = expect(&|score| score);
    (
        mean,
        expect(&|score| (score - mean) * (score - mean)).sqrt(),
    )
}
