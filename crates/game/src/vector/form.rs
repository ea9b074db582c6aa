//! What each kernel costs, and when that beats the plain engine.

use crate::Spec;
use crate::strategies::{Expects, Form};

/// At this size one block's choices fill 32 MiB, and as much again with regret.
pub(crate) const MAX_SLICES: usize = 4096;

impl Form {
    pub(super) const MINIMAX: Form = Form::Table(Expects::Adversary);

    pub(super) fn for_size(self, slices: usize) -> Form {
        match self {
            Form::Lookahead(horizon) if horizon >= slices => Form::MINIMAX,
            form => form,
        }
    }

    /// For one game in 16-bit lanes, divided by the square of the slices.
    fn nanos_per_square(self) -> f64 {
        match self {
            Form::Random => 0.001,
            Form::Greedy | Form::Dfs | Form::Parity => 0.005,
            Form::Table(_) => 0.015,
            Form::Lookahead(horizon) => 0.007 * horizon as f64,
        }
    }
}

/// Roughly what one game costs on the vector engine, if the pair has a vector form at this size.
pub fn estimated_vector_nanos(first: &Spec, second: &Spec, slices: usize) -> Option<f64> {
    let n = slices as f64;
    let [a, b] =
        [first.form()?, second.form()?].map(|form| form.for_size(slices).nanos_per_square());
    let noisy = [first, second].map(|spec| f64::from(spec.recipe.noise > 0.0));
    let vector = 4.0 + (0.5 + 0.3 * (noisy[0] + noisy[1])) * n + (0.004 + a + b) * n * n;
    // Kernels visit every arc, so on a large cake they lose to a strategy that only follows the game.
    // The factor allows for wide lanes.
    let plain = first.estimated_nanos(slices) + second.estimated_nanos(slices) + 5.0 * n;
    (slices <= MAX_SLICES && 3.0 * vector < plain).then_some(vector)
}

/// Whether the vector engine plays this pair on cakes of this size.
pub fn has_vector_form(first: &Spec, second: &Spec, slices: usize) -> bool {
    estimated_vector_nanos(first, second, slices).is_some()
}
