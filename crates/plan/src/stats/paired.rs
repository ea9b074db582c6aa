//! Cakes that were each played from both seats.

use super::elo::{self, NORMALIZED_SCALE};
use super::{Duel, EloModel};
use super::{Estimate, Z, ratio, sprt};
use cake_proto::PairedMargins;
use std::f64::consts::SQRT_2;

/// Said of one of the two players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paired {
    /// The cakes on which it took 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
    /// The margins cover fewer cakes if a part of the run comes from a store that did not keep them.
    pub margins: PairedMargins,
}

/// A mean for one game, and the variance of that mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mean {
    pub value: f64,
    variance: f64,
}

impl Paired {
    pub fn add(&mut self, other: &Paired) {
        for (ours, theirs) in self.pentanomial.iter_mut().zip(other.pentanomial) {
            *ours = ours.saturating_add(theirs);
        }
        self.margins.merge(&other.margins);
    }

    pub fn cakes(&self) -> u64 {
        self.pentanomial.iter().sum()
    }

    pub fn score(&self) -> Mean {
        let cakes = self.cakes().max(1) as f64;
        let (value, deviation) = elo::moments(&self.pentanomial.map(|count| count as f64 / cakes));
        let variance = deviation * deviation / (cakes - 1.0).max(1.0);
        Mean { value, variance }
    }

    /// `None` unless every cake's is known.
    pub fn margin(&self) -> Option<Mean> {
        let cakes = self.margins.cakes as f64;
        let value = ratio(self.margins.sum as f64 / 2.0, cakes)?;
        let spread = (self.margins.squares as f64 / 4.0 / cakes - value * value).max(0.0);
        let variance = spread / (cakes - 1.0).max(1.0);
        (self.margins.cakes == self.cakes() && !self.has_overflowed())
            .then_some(Mean { value, variance })
    }

    /// Whether the two shared the points of 99 cakes in 100, as they do if the seat decides the games.
    pub fn is_level(&self) -> bool {
        self.cakes() > 0 && self.cakes() - self.pentanomial[2] <= self.cakes() / 100
    }

    /// The test that gives the verdict. Where the score has been level until its test ended, it
    /// cannot tell the two apart, and their margins decide if those differ.
    pub fn deciding_test(&self, duel: &Duel) -> Duel {
        let has_margins = self.margin().is_some() && self.margins.squares > 0;
        let goes_by_margin = self.is_level()
            && has_margins
            && sprt::verdict(duel, self.llr(duel)) == Some(sprt::Verdict::NotStronger);
        Duel {
            model: if goes_by_margin {
                EloModel::Margin
            } else {
                duel.model
            },
            ..*duel
        }
    }

    /// The log-likelihood ratio of `elo1` against `elo0`.
    pub fn llr(&self, duel: &Duel) -> f64 {
        if duel.model != EloModel::Margin {
            return sprt::llr(duel, self.pentanomial);
        } else if self.has_overflowed() {
            return 0.0;
        }
        let PairedMargins {
            cakes,
            sum,
            squares,
            ..
        } = self.margins;
        let root_mean_square = libm::sqrt(squares as f64 * cakes as f64);
        let lead = ratio(sum as f64, root_mean_square)
            .unwrap_or(0.0)
            .clamp(-1.0, 1.0);
        let likelihood = |bound: f64| normal_likelihood(lead, bound / NORMALIZED_SCALE * SQRT_2);
        cakes as f64 * (likelihood(duel.elo1) - likelihood(duel.elo0))
    }

    /// `None` while the test goes on.
    pub fn verdict(&self, duel: &Duel) -> Option<sprt::Verdict> {
        let test = self.deciding_test(duel);
        sprt::verdict(&test, self.llr(&test))
    }

    /// Only cakes near the limits of both size and value get here.
    fn has_overflowed(&self) -> bool {
        self.margins.squares == u128::MAX
    }
}

/// The greatest mean log-likelihood of a normal distribution whose mean is `effect` standard
/// deviations, for observations with the mean `lead` and a mean square of 1.
fn normal_likelihood(lead: f64, effect: f64) -> f64 {
    let product = effect * lead;
    let precision = (libm::sqrt(product * product + 4.0) + product) / 2.0;
    libm::log(precision) - (precision * precision + effect * effect) / 2.0 + product * precision
}

impl Mean {
    /// Averages means that are independent of each other.
    pub fn average(means: impl ExactSizeIterator<Item = Mean>) -> Mean {
        let count = means.len().max(1) as f64;
        let sums = means.fold((0.0, 0.0), |sums, one| {
            (sums.0 + one.value, sums.1 + one.variance)
        });
        Mean {
            value: sums.0 / count,
            variance: sums.1 / (count * count),
        }
    }

    pub fn estimate(self) -> Estimate {
        let reach = Z * libm::sqrt(self.variance);
        Estimate {
            value: self.value,
            low: self.value - reach,
            high: self.value + reach,
        }
    }
}
