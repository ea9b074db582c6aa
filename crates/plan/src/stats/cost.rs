//! The interval of a CPU time, and the Pareto front of strength against cost.

use super::{Estimate, ratio, student_t};

/// The least factor by which a time's interval reaches either way. Caches, clock speed and other
/// programs move all the timings of a run together, so their spread does not show it.
const LEAST_FACTOR: f64 = 1.4;

/// The interval of `mean`, which weighs two seats alike, given each seat's time against each
/// opponent.
pub fn estimate(mean: f64, seats: &[Vec<f64>; 2]) -> Estimate {
    let (mut variance, mut freedom, mut count) = (0.0, 0, 0.0);
    for times in seats.iter().filter(|times| !times.is_empty()) {
        let n = times.len() as f64;
        let centre = times.iter().sum::<f64>() / n;
        let squares = times.iter().map(|time| (time - centre).powi(2)).sum();
        variance += ratio(squares, n * (n - 1.0)).unwrap_or(0.0);
        freedom += times.len() as u64 - 1;
        count += 1.0;
    }
    let reach = ratio(student_t(freedom) * variance.sqrt(), count * mean).unwrap_or(0.0);
    let factor = LEAST_FACTOR.max(1.0 + reach);
    Estimate {
        value: mean,
        low: mean / factor,
        high: mean * factor,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub score: f64,
    /// CPU seconds a game.
    pub cost: Estimate,
    /// The cost that a fixed formula predicts. Bots have none.
    pub predicted: Option<f64>,
}

impl Candidate {
    /// Times decide where their intervals are apart. Elsewhere their order may be noise, and the
    /// formula decides.
    fn is_cheaper_than(&self, other: &Candidate) -> bool {
        let should_be_cheaper = self
            .predicted
            .zip(other.predicted)
            .is_some_and(|(ours, theirs)| ours < theirs);
        self.cost.high < other.cost.low || (should_be_cheaper && self.cost.low <= other.cost.high)
    }
}

/// The indexes of the candidates that are cheaper than every better one on the front, and no dearer
/// than any equal one. The lowest score comes first.
pub fn pareto_front(candidates: &[Candidate]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..candidates.len()).collect();
    order.sort_by(|&a, &b| candidates[b].score.total_cmp(&candidates[a].score));
    let mut front: Vec<usize> = Vec::new();
    for index in order {
        let new = &candidates[index];
        let is_equal = |old: &Candidate| old.score == new.score;
        let beats_new = |old: &Candidate| {
            if is_equal(old) {
                old.is_cheaper_than(new)
            } else {
                !new.is_cheaper_than(old)
            }
        };
        if !front.iter().any(|&old| beats_new(&candidates[old])) {
            front.retain(|&old| {
                !(is_equal(&candidates[old]) && new.is_cheaper_than(&candidates[old]))
            });
            front.push(index);
        }
    }
    front.sort_by(|&a, &b| candidates[a].score.total_cmp(&candidates[b].score));
    front
}
