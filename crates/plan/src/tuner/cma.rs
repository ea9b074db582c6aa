//! CMA-ES (Hansen and Ostermeier) with its usual constants, on a Cholesky factor of the covariance
//! (Krause, Arbonès and Igel). It uses only IEEE arithmetic and `libm`, so every machine gets the
//! same candidates.

use cake_game::{Seat, seat_seed};
use libm::{exp, log, sqrt};

pub const POPULATION: usize = 12;
const PARENTS: usize = POPULATION / 2;
const FIRST_STEP: f64 = 0.3;
/// The search runs this far past either end of a range, so that it can settle on the end itself.
const OVERHANG: f64 = 0.1;

type Vector = Vec<f64>;

pub struct Cma {
    seed: u64,
    generation: u64,
    mean: Vector,
    step: f64,
    covariance: Vec<Vector>,
    step_path: Vector,
    covariance_path: Vector,
}

impl Cma {
    pub fn new(dimensions: usize, seed: u64) -> Cma {
        let unit = |row| Vec::from_iter((0..dimensions).map(|column| f64::from(row == column)));
        Cma {
            seed,
            generation: 0,
            mean: vec![0.5; dimensions],
            step: FIRST_STEP,
            covariance: (0..dimensions).map(unit).collect(),
            step_path: vec![0.0; dimensions],
            covariance_path: vec![0.0; dimensions],
        }
    }

    /// Each coordinate runs from 0 to 1, as do the candidates'.
    pub fn centre(&self) -> Vector {
        self.mean.iter().map(|&place| fold(place)).collect()
    }

    pub fn candidates(&self) -> Vec<Vector> {
        let place = |(mean, offset): (&f64, &f64)| fold(mean + self.step * offset);
        let candidate =
            |(_, offset): (_, Vector)| self.mean.iter().zip(&offset).map(place).collect();
        self.draws().into_iter().map(candidate).collect()
    }

    /// `order` holds the places of this generation's candidates, the best first.
    pub fn update(&mut self, order: &[usize]) {
        let (n, draws) = (self.mean.len() as f64, self.draws());
        let weights: [f64; PARENTS] =
            std::array::from_fn(|rank| log((PARENTS as f64 + 0.5) / (rank as f64 + 1.0)));
        let weights = weights.map(|weight| weight / weights.iter().sum::<f64>());
        let mass = 1.0 / weights.iter().map(|weight| weight * weight).sum::<f64>();
        let step_rate = (mass + 2.0) / (n + mass + 5.0);
        let path_rate = (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n);
        let rank_one = 2.0 / ((n + 1.3) * (n + 1.3) + mass);
        let rank_mu = 2.0 * (mass - 2.0 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass);
        let rank_mu = rank_mu.min(1.0 - rank_one);
        let parents = || weights.iter().zip(order.iter().map(|&place| &draws[place]));
        let follow = |path: f64, rate: f64, by: f64| {
            (1.0 - rate) * path + sqrt(rate * (2.0 - rate) * mass) * by
        };
        for i in 0..self.mean.len() {
            let normal = parents().map(|(weight, draw)| weight * draw.0[i]).sum();
            let offset = parents().map(|(weight, draw)| weight * draw.1[i]).sum();
            self.mean[i] += self.step * offset;
            self.step_path[i] = follow(self.step_path[i], step_rate, normal);
            self.covariance_path[i] = follow(self.covariance_path[i], path_rate, offset);
        }
        for (i, row) in self.covariance.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate() {
                let spread = parents().map(|(weight, draw)| weight * draw.1[i] * draw.1[j]);
                *entry = (1.0 - rank_one - rank_mu) * *entry
                    + rank_one * self.covariance_path[i] * self.covariance_path[j]
                    + rank_mu * spread.sum::<f64>();
            }
        }
        let expected = sqrt(n) * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let length = sqrt(dot(&self.step_path, &self.step_path));
        let damping = 1.0 + step_rate + 2.0 * (sqrt((mass - 1.0) / (n + 1.0)) - 1.0).max(0.0);
        self.step = (self.step * exp(step_rate / damping * (length / expected - 1.0))).min(1.0);
        self.generation += 1;
    }

    /// For each candidate, a standard normal vector and its image under the factor.
    fn draws(&self) -> Vec<(Vector, Vector)> {
        let (n, factor) = (self.mean.len() as u64, cholesky(&self.covariance));
        let draw = |candidate: u64| {
            let first = (self.generation * POPULATION as u64 + candidate) * n;
            let normal = Vec::from_iter((first..first + n).map(|at| normal(self.seed, at)));
            let offset = factor.iter().map(|row| dot(row, &normal)).collect();
            (normal, offset)
        };
        (0..POPULATION as u64).map(draw).collect()
    }
}

/// Reflects the whole line into the range from 0 to 1.
fn fold(place: f64) -> f64 {
    let width = 1.0 + 2.0 * OVERHANG;
    let turn = (place + OVERHANG).rem_euclid(2.0 * width);
    (width - (turn - width).abs() - OVERHANG).clamp(0.0, 1.0)
}

/// Draws a standard normal value by the Box-Muller transform.
fn normal(seed: u64, index: u64) -> f64 {
    let fraction = |seat| (seat_seed(seed, index, seat) + 1) as f64 / (1_u64 << 53) as f64;
    let [radius, turn] = Seat::BOTH.map(fraction);
    sqrt(-2.0 * log(radius)) * libm::cos(std::f64::consts::TAU * turn)
}

/// The lower triangle, row by row.
fn cholesky(matrix: &[Vector]) -> Vec<Vector> {
    let mut factor: Vec<Vector> = Vec::new();
    for entries in matrix {
        let mut row = Vector::new();
        for (above, entry) in factor.iter().zip(entries) {
            row.push((entry - dot(&row, above)) / above[row.len()]);
        }
        // Rounding must not make the matrix singular.
        let diagonal = entries[row.len()];
        row.push(sqrt(
            (diagonal - dot(&row, &row))
                .max(1e-12 * diagonal)
                .max(1e-100),
        ));
        factor.push(row);
    }
    factor
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_bottom_of_a_slanted_valley_and_the_end_of_a_range() {
        let cost = |x: &[f64]| {
            (x[0] + x[1] - 1.0).powi(2) * 100.0 + (x[0] - x[1] - 0.5).powi(2) - 0.1 * x[2]
        };
        for seed in 0..20 {
            let mut search = Cma::new(3, seed);
            for _ in 0..60 {
                let (points, mut order) = (search.candidates(), Vec::from_iter(0..POPULATION));
                order.sort_by(|&a, &b| cost(&points[a]).total_cmp(&cost(&points[b])));
                search.update(&order);
            }
            let centre = search.centre();
            let errors = centre.iter().zip([0.75, 0.25, 1.0]);
            assert!(
                errors.into_iter().all(|(a, b)| (a - b).abs() < 0.01),
                "{seed}: {centre:?}"
            );
        }
    }
}
