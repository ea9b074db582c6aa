//! The exact generalised sequential probability ratio test on a duel's five outcomes.

use super::elo::{self, NORMALIZED_SCALE};
use super::{Duel, EloModel};
use libm::{log, log1p};

/// Stands in for a count of zero, so that every outcome stays possible.
const UNSEEN: f64 = 0.001;

/// Said of the duel's first strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Stronger,
    NotStronger,
}

/// `None` while the test goes on.
pub fn verdict(duel: &Duel, llr: f64) -> Option<Verdict> {
    let [lower, upper] = thresholds(duel);
    match llr {
        ratio if ratio >= upper => Some(Verdict::Stronger),
        ratio if ratio <= lower => Some(Verdict::NotStronger),
        _ => None,
    }
}

/// The log-likelihood ratios at which the test ends.
pub fn thresholds(duel: &Duel) -> [f64; 2] {
    [
        log(duel.beta) - log1p(-duel.alpha),
        log1p(-duel.beta) - log(duel.alpha),
    ]
}

/// The log-likelihood ratio of `elo1` against `elo0`. The counts run from worst to best.
pub fn llr<const N: usize>(duel: &Duel, counts: [u64; N]) -> f64 {
    if counts == [0; N] {
        return 0.0;
    }
    let counts = counts.map(|count| (count as f64).max(UNSEEN));
    let total: f64 = counts.iter().sum();
    let seen = counts.map(|count| count / total);
    let likelihood = |bound: f64| match duel.model {
        EloModel::Logistic => {
            let mean = elo::expected_score(bound);
            Fit::new(&seen, elo::scores().map(|score| score - mean)).likelihood
        }
        _ => normalized(
            &seen,
            bound / NORMALIZED_SCALE * elo::games_per_outcome::<N>().sqrt(),
        ),
    };
    total * (likelihood(duel.elo1) - likelihood(duel.elo0))
}

/// The maximum-likelihood distribution under which some quantity has a mean of zero.
struct Fit<const N: usize> {
    shares: [f64; N],
    /// The mean log-likelihood of an observation, minus that under the observed shares.
    likelihood: f64,
}

impl<const N: usize> Fit<N> {
    /// `quantity` must take both signs. The shares are `seen / (1 + λ·quantity)` for one λ.
    fn new(seen: &[f64; N], quantity: [f64; N]) -> Self {
        let terms = || seen.iter().zip(&quantity);
        // No share exceeds 1, which brackets λ away from the poles.
        let limits = |sign: f64| {
            terms()
                .filter(move |(_, q)| sign * **q > 0.0)
                .map(|(share, q)| (share - 1.0) / q)
        };
        let mut low = limits(1.0).fold(f64::MIN, f64::max);
        let mut high = limits(-1.0).fold(f64::MAX, f64::min);
        // Newton's method, with bisection whenever it leaves the bracket.
        let mut lambda = 0.0;
        for _ in 0..100 {
            let (mut mean, mut square) = (0.0, 0.0);
            for (share, q) in terms() {
                let tilted = q / (1.0 + lambda * q).max(*share);
                mean += share * tilted;
                square += share * tilted * tilted;
            }
            *(if mean > 0.0 { &mut low } else { &mut high }) = lambda;
            let next = lambda + mean / square;
            if mean * mean <= 1e-28 * square || next == lambda {
                break;
            }
            lambda = if low < next && next < high {
                next
            } else {
                low.midpoint(high)
            };
        }
        let tilt = |outcome: usize| (lambda * quantity[outcome]).max(seen[outcome] - 1.0);
        let mut shares: [f64; N] =
            std::array::from_fn(|outcome| seen[outcome] / (1.0 + tilt(outcome)));
        // Near a pole the division is imprecise, so that share is taken from the others' sum.
        if let Some(steep) = (0..N).find(|&outcome| 1.0 + tilt(outcome) < 1e-6) {
            shares[steep] = (shares[steep] + 1.0 - shares.iter().sum::<f64>()).max(seen[steep]);
        }
        Fit {
            shares,
            likelihood: -(0..N)
                .map(|outcome| seen[outcome] * log1p(tilt(outcome)))
                .sum::<f64>(),
        }
    }
}

/// The greatest likelihood at which the mean lies `t` standard deviations above ½.
fn normalized<const N: usize>(seen: &[f64; N], t: f64) -> f64 {
    // A distribution with a large `t` crowds round one outcome, and each outcome is a local optimum.
    let crowded = elo::scores::<N>()
        .into_iter()
        .filter(|score| t.abs() > 0.5 && (score - 0.5) * t > 0.0)
        .map(|score| (score, (score - 0.5) / t));
    let spread_out = elo::moments(&[1.0 / N as f64; N]);
    crowded
        .chain([spread_out])
        .filter_map(|start| climb(seen, t, start))
        .fold(f64::MIN, f64::max)
}

/// Fixed-point iteration: linearises the constraint at a mean and deviation, fits, and repeats.
/// `None` if no distribution meets the first tangent.
fn climb<const N: usize>(seen: &[f64; N], t: f64, mut at: (f64, f64)) -> Option<f64> {
    let mut likelihood = None;
    for _ in 0..100 {
        let (mean, deviation) = at;
        let tangent = elo::scores().map(|score| {
            score - 0.5 - t * (deviation + (score - mean) * (score - mean) / deviation) / 2.0
        });
        if !(tangent.iter().any(|&q| q > 0.0) && tangent.iter().any(|&q| q < 0.0)) {
            break;
        }
        let fit = Fit::new(seen, tangent);
        likelihood = Some(fit.likelihood);
        at = elo::moments(&fit.shares);
        if (at.0 - mean).abs() + (at.1 - deviation).abs() < 1e-9 * deviation {
            break;
        }
    }
    likelihood
}
