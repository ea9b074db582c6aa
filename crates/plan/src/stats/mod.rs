//! Statistics on whole-number tallies. `docs/statistics.md` gives the methods.
//!
//! Whatever decides when a run stops uses `libm`, whose results are the same on every machine.

mod bradley_terry;
pub mod cost;
mod duel;
pub mod elo;
pub mod fairness;
pub mod margin;
pub mod paired;
pub mod ranking;
pub mod sprt;
pub mod trend;

pub use duel::{Duel, EloModel};

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959963984540054;

/// Student's t for a two-sided 95% interval, with at least one degree of freedom.
fn student_t(freedom: u64) -> f64 {
    const T: [f64; 31] = [
        12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160,
        2.145, 2.131, 2.120, 2.110, 2.101, 2.093, 2.086, 2.080, 2.074, 2.069, 2.064, 2.060, 2.056,
        2.052, 2.048, 2.045, 2.042, 2.040,
    ];
    if freedom <= T.len() as u64 {
        return T[freedom.max(1) as usize - 1];
    }
    // The Cornish-Fisher expansion.
    let n = freedom as f64;
    Z + (Z.powi(3) + Z) / (4.0 * n)
        + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * n * n)
}

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// A share with its Wilson interval; `None` of no games.
    pub fn share(count: u64, games: u64) -> Option<Self> {
        (games > 0).then(|| Self::of_rate(count as f64 / games as f64, games))
    }

    /// A share that was seen in `games` games, of which there must be some.
    pub fn of_rate(value: f64, games: u64) -> Self {
        let games = games as f64;
        let centre = value + Z * Z / (2.0 * games);
        let reach = Z * libm::sqrt((value * (1.0 - value) + Z * Z / (4.0 * games)) / games);
        let scale = 1.0 + Z * Z / games;
        Estimate {
            value,
            low: if value > 0.0 {
                (centre - reach) / scale
            } else {
                0.0
            },
            high: if value < 1.0 {
                (centre + reach) / scale
            } else {
                1.0
            },
        }
    }

    /// Cakes that all went one way show no variance, yet a kind of cake not seen so far could go the
    /// other. So this makes a share's interval at least as wide as Wilson's bound on unseen cakes allows.
    pub fn widened(self, cakes: u64) -> Self {
        let unseen = Estimate::of_rate(0.0, cakes).high;
        let high = self.high.max(self.value + (1.0 - self.value) * unseen);
        Estimate {
            value: self.value,
            low: self.low.min(self.value * (1.0 - unseen)).max(0.0),
            high: high.min(1.0),
        }
    }

    /// A figure that has no interval.
    pub fn exact(value: f64) -> Self {
        Estimate {
            value,
            low: value,
            high: value,
        }
    }

    pub fn interval(self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// How far the interval reaches on its longer side.
    pub fn reach(self) -> f64 {
        (self.value - self.low).max(self.high - self.value)
    }

    /// Whether Newcombe's interval for the difference of two independent shares holds zero.
    pub fn agrees_with(self, other: Estimate) -> bool {
        let (lower, upper) = if self.value < other.value {
            (self, other)
        } else {
            (other, self)
        };
        upper.value - lower.value <= libm::hypot(lower.high - lower.value, upper.value - upper.low)
    }
}

/// Whether the win rate's interval reaches no further than `points` percentage points either way.
pub fn is_precise(wins: u64, games: u64, points: f64) -> bool {
    Estimate::share(wins, games).is_some_and(|rate| 100.0 * rate.reach() <= points)
}

/// `None` where a division would give NaN or infinity.
pub fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

#[cfg(test)]
mod tests;
