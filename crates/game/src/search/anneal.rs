//! Simulated annealing of many cakes side by side, so that one call of the players serves them all.
//!
//! Over a wide range, most changes to a slice are too slight to matter. So slices first take a few
//! evenly spaced values, and only then any.

use super::{Budget, FORFEIT, NO_VALUE, Search};
use crate::seeds::{Stream, below};
use rand::Rng;
use std::hint::select_unpredictable;

const MOST_WALKERS: u64 = 64;
/// A short chain has fewer walkers, so that each takes this many steps.
const LEAST_STEPS: u64 = 192;
/// How many coarse values there are, by the chain's number.
const LEVELS: [u64; 4] = [3, 2, 3, 5];
/// The temperatures of the coarse and of the fine steps fall between these, in standard
/// deviations of the values of random cakes.
const COARSE: [f64; 2] = [0.3, 0.05];
const FINE: [f64; 2] = [0.05, 0.002];
/// Of each four steps, the one that moves a slice, and so shifts those that it passes.
const MOVE: u64 = 1;

struct Walkers<'a> {
    search: &'a Search,
    stream: &'a mut Stream,
    levels: Vec<i64>,
    /// Quantiles of the exponential distribution, for Metropolis's rule.
    slack: [f64; 64],
    cakes: Vec<i64>,
    values: Vec<f64>,
    /// Between steps, the same as `cakes`.
    trials: Vec<i64>,
    /// Where each trial was changed.
    places: Vec<[usize; 2]>,
    trial_values: Vec<f64>,
    worst: (Vec<i64>, f64),
}

/// It leaves some of the budget for shrinking. `None` if no cake had a value.
pub(super) fn worst(
    search: &Search,
    chain: u64,
    stream: &mut Stream,
    budget: &mut Budget,
) -> Option<(Vec<i64>, f64)> {
    let cakes = budget.left - (budget.left / 4).min(64 * search.slices as u64);
    let count = (cakes / LEAST_STEPS).clamp(8, MOST_WALKERS);
    let count = (1 << count.ilog2()).min(cakes);
    let mut walkers = Walkers::new(search, chain, count as usize, stream);
    if budget.evaluate(&walkers.trials, &mut walkers.trial_values) {
        walkers.accept(0, 0.0);
        let (steps, spread) = (cakes / count - 1, walkers.spread());
        let fine = match walkers.levels.len() as u64 == search.values() {
            true => 0,
            false => steps / 4,
        };
        walkers.cool(
            steps - fine,
            COARSE.map(|heat| heat * spread),
            false,
            budget,
        );
        walkers.gather();
        walkers.cool(fine, FINE.map(|heat| heat * spread), true, budget);
    }
    Some(walkers.worst).filter(|(_, value)| *value != NO_VALUE)
}

impl<'a> Walkers<'a> {
    fn new(search: &'a Search, chain: u64, count: usize, stream: &'a mut Stream) -> Self {
        let [low, high] = search.range;
        let gaps = LEVELS[chain as usize % LEVELS.len()].min(search.values()) as i64 - 1;
        let levels = Vec::from_iter((0..=gaps).map(|at| low + (high - low) * at / gaps.max(1)));
        let level = |_| levels[below(stream, levels.len() as u64) as usize];
        let cakes = Vec::from_iter((0..count * search.slices).map(level));
        Walkers {
            search,
            stream,
            levels,
            slack: std::array::from_fn(|at| -libm::log((at as f64 + 0.5) / 64.0)),
            trials: cakes.clone(),
            places: vec![[0; 2]; count],
            cakes,
            values: vec![NO_VALUE; count],
            trial_values: Vec::new(),
            worst: (Vec::new(), NO_VALUE),
        }
    }

    fn spread(&self) -> f64 {
        let values = || self.values.iter().filter(|value| value.is_finite());
        let count = values().count().max(1) as f64;
        let mean = values().sum::<f64>() / count;
        let squares = values().map(|value| (value - mean) * (value - mean));
        (squares.sum::<f64>() / count).sqrt()
    }

    fn cool(&mut self, steps: u64, [from, to]: [f64; 2], is_fine: bool, budget: &mut Budget) {
        let factor = match from > 0.0 {
            true => libm::pow(to / from, 1.0 / steps as f64),
            false => 0.0,
        };
        let mut temperature = from;
        self.trials.copy_from_slice(&self.cakes);
        for step in 0..steps {
            self.propose(step, is_fine);
            if self.worst.1 == FORFEIT || !budget.evaluate(&self.trials, &mut self.trial_values) {
                return;
            }
            self.accept(step, temperature);
            temperature *= factor;
        }
    }

    /// Every walker goes on from the worst cake so far.
    fn gather(&mut self) {
        let (worst, value) = &self.worst;
        if *value != NO_VALUE {
            self.cakes = worst.repeat(self.values.len());
            self.values.fill(*value);
        }
    }

    /// All make the same kind of change in one step, which spares the CPU a guess for each.
    fn propose(&mut self, step: u64, is_fine: bool) {
        let (search, slices) = (self.search, self.search.slices);
        let scales = u64::from(search.values().ilog2()) + 1;
        for (cake, places) in self.trials.chunks_exact_mut(slices).zip(&mut self.places) {
            let word = self.stream.next_u64();
            let pick = |field: u32, count: u64| ((word >> (20 * field) & 0xf_ffff) * count) >> 20;
            let [here, there] = [0, 1].map(|field| pick(field, slices as u64) as usize);
            let sign = 1 - 2 * (word >> 63) as i64;
            *places = [here, there];
            match (step % 4, is_fine) {
                (0, _) => cake.swap(here, there),
                (MOVE, _) => {
                    let moved = cake[here];
                    if here < there {
                        cake.copy_within(here + 1..=there, here);
                    } else {
                        cake.copy_within(there..here, there + 1);
                    }
                    cake[there] = moved;
                }
                (_, false) => cake[here] = self.levels[pick(2, self.levels.len() as u64) as usize],
                (2, true) => cake[here] = search.clamp(cake[here] + (sign << pick(2, scales))),
                // Much that misleads a strategy is a near tie.
                (_, true) => cake[here] = search.clamp(cake[there] + sign * pick(2, 2) as i64),
            }
        }
    }

    /// Keeps or undoes each change. No branch depends on which, as the CPU could not guess it.
    fn accept(&mut self, step: u64, temperature: f64) {
        let (slices, word) = (self.search.slices, self.stream.next_u64());
        let cakes = self.cakes.chunks_exact_mut(slices);
        for (walker, (cake, trial)) in cakes.zip(self.trials.chunks_exact_mut(slices)).enumerate() {
            let (value, new) = (&mut self.values[walker], self.trial_values[walker]);
            let slack = self.slack[((word >> 58) as usize + walker) % 64];
            let is_kept = new <= *value + temperature * slack;
            if new < self.worst.1 {
                self.worst = (trial.to_vec(), new);
            }
            let bits = select_unpredictable(is_kept, new.to_bits(), value.to_bits());
            *value = f64::from_bits(bits);
            let settle = |at: usize| {
                cake[at] = select_unpredictable(is_kept, trial[at], cake[at]);
                trial[at] = cake[at];
            };
            match step % 4 {
                MOVE => (0..slices).for_each(settle),
                _ => self.places[walker].into_iter().for_each(settle),
            }
        }
    }
}
