//! The Bradley–Terry model with a term for moving first, in log-odds.
//!
//! Newton's method finds the fit, with conjugate gradients for each step, so that the work grows
//! with the number of pairs and not with the cube of the number of players.

/// Keeps the Hessian invertible though adding a constant to all ratings changes nothing.
const DAMPING: f64 = 1e-6;
/// Newton's method overshoots from far away.
const LONGEST_STEP: f64 = 2.0;

/// Parameters are one rating for each player, then the advantage of moving first.
pub struct Model<'a> {
    players: usize,
    pairs: &'a [[usize; 2]],
    /// Whether the pairs can tell the advantage of moving first from strength.
    pub has_advantage: bool,
}

impl<'a> Model<'a> {
    pub fn new(players: usize, pairs: &'a [[usize; 2]]) -> Self {
        Model {
            players,
            pairs,
            has_advantage: has_unbalanced_cycle(players, pairs),
        }
    }

    /// The parameters that best explain each pair's score, which lies strictly between 0 and 1.
    /// Only the differences of the ratings mean anything.
    pub fn fit(&self, scores: &[f64], start: Option<&[f64]>) -> Vec<f64> {
        let mut fit = start.map_or_else(|| vec![0.0; self.players + 1], <[f64]>::to_vec);
        for _ in 0..100 {
            let expected: Vec<f64> = self.expected(&fit).collect();
            let gradient =
                self.gather(scores.iter().zip(&expected).map(|(seen, p)| seen - p), -1.0);
            let weights: Vec<f64> = expected.iter().map(|&p| weight(p)).collect();
            let step = self.solve(&weights, gradient);
            let length = step
                .iter()
                .fold(0.0, |longest, part| part.abs().max(longest));
            add_scaled(&mut fit, LONGEST_STEP / length.max(LONGEST_STEP), &step);
            if length < 1e-6 {
                break;
            }
        }
        fit
    }

    /// Each parameter's variance by the delta method, given independent variances of the pairs'
    /// scores. Only the Hessian's diagonal is used.
    pub fn variances(&self, fit: &[f64], of_scores: impl Iterator<Item = f64>) -> Vec<f64> {
        let curvature = self.gather(self.expected(fit).map(weight), 1.0);
        let mut variances = self.gather(of_scores, 1.0);
        for (index, variance) in variances.iter_mut().enumerate() {
            let centring = if index < self.players {
                1.0 - 1.0 / self.players as f64
            } else {
                1.0
            };
            *variance *=
                super::ratio(centring, curvature[index]).map_or(0.0, |slope| slope * slope);
        }
        variances
    }

    fn log_odds(&self, fit: &[f64]) -> impl Iterator<Item = f64> {
        self.pairs
            .iter()
            .map(move |&[first, second]| fit[first] - fit[second] + fit[self.players])
    }

    fn expected(&self, fit: &[f64]) -> impl Iterator<Item = f64> {
        self.log_odds(fit)
            .map(|odds| 1.0 / (1.0 + libm::exp(-odds)))
    }

    /// Adds a figure of each pair to the parameters that the pair depends on.
    fn gather(&self, figures: impl Iterator<Item = f64>, second_sign: f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.players + 1];
        for (&[first, second], figure) in self.pairs.iter().zip(figures) {
            sums[first] += figure;
            sums[second] += second_sign * figure;
            if self.has_advantage {
                sums[self.players] += figure;
            }
        }
        sums
    }

    /// Solves for Newton's step by conjugate gradients, with a Jacobi preconditioner. `weights` are
    /// the pairs' terms of the Hessian.
    fn solve(&self, weights: &[f64], mut residual: Vec<f64>) -> Vec<f64> {
        let diagonal = self.gather(weights.iter().copied(), 1.0);
        let precondition = |residual: &[f64]| -> Vec<f64> {
            residual
                .iter()
                .zip(&diagonal)
                .map(|(&r, &d)| super::ratio(r, d).unwrap_or(0.0))
                .collect()
        };
        let mut solution = vec![0.0; residual.len()];
        let mut direction = precondition(&residual);
        let mut size = dot(&residual, &direction);
        let small_enough = (size * 1e-6).max(1e-28);
        for _ in 0..50 {
            if size <= small_enough {
                break;
            }
            let mut image = self.gather(
                self.log_odds(&direction).zip(weights).map(|(x, w)| x * w),
                -1.0,
            );
            for ((part, along), curvature) in image.iter_mut().zip(&direction).zip(&diagonal) {
                *part += DAMPING * curvature * along;
            }
            let distance = size / dot(&direction, &image);
            add_scaled(&mut solution, distance, &direction);
            add_scaled(&mut residual, -distance, &image);
            let mut next = precondition(&residual);
            let next_size = dot(&residual, &next);
            add_scaled(&mut next, next_size / size, &direction);
            (direction, size) = (next, next_size);
        }
        solution
    }
}

fn weight(expected: f64) -> f64 {
    (expected * (1.0 - expected)).max(1e-14)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], scale: f64, term: &[f64]) {
    sum.iter_mut()
        .zip(term)
        .for_each(|(sum, term)| *sum += scale * term);
}

/// Whether the advantage of moving first is identifiable: some cycle of pairs must pass more of them
/// from first seat to second than the other way. Otherwise a shift of the ratings can mimic it.
fn has_unbalanced_cycle(players: usize, pairs: &[[usize; 2]]) -> bool {
    let mut neighbours = vec![Vec::new(); players];
    for &[first, second] in pairs {
        neighbours[first].push((second, -1));
        neighbours[second].push((first, 1));
    }
    let mut levels: Vec<Option<i64>> = vec![None; players];
    for root in 0..players {
        let mut open = vec![(root, levels[root].unwrap_or(0))];
        while let Some((player, level)) = open.pop() {
            match levels[player].replace(level) {
                Some(known) if known != level => return true,
                Some(_) => {}
                None => open.extend(
                    neighbours[player]
                        .iter()
                        .map(|(next, rise)| (*next, level + rise)),
                ),
            }
        }
    }
    false
}
