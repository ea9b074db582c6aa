//! Makes a cake's values smaller and fewer, for as long as it stays as bad.

use super::symmetry::common_divisor;
use super::{Budget, Search};
use crate::weight;

struct Shrinking<'a, 'b> {
    search: &'a Search,
    budget: &'a mut Budget<'b>,
    cake: Vec<i64>,
    value: f64,
}

pub(super) fn shrunk(search: &Search, cake: Vec<i64>, value: f64, budget: &mut Budget) -> Vec<i64> {
    let mut state = Shrinking {
        search,
        budget,
        cake,
        value,
    };
    loop {
        let before = weight(&state.cake);
        state.scale_down();
        for value in distinct(&state.cake) {
            state.lower(value, |_, own| own == value);
        }
        for slice in 0..search.slices {
            state.lower(state.cake[slice], |at, _| at == slice);
        }
        if weight(&state.cake) == before {
            return state.cake;
        }
    }
}

impl Shrinking<'_, '_> {
    fn scale_down(&mut self) {
        let sizes = distinct(&Vec::from_iter(self.cake.iter().map(|value| value.abs())));
        let least = self.search.clamp(0).abs();
        let rank = |value: i64| sizes.partition_point(|&size| size < value.abs()) as i64;
        let ranks = self.changed(|_, value| value.signum() * (least + rank(value)));
        let divided = [common_divisor(&self.cake), 10, 2];
        let divided = divided.map(|divisor| self.changed(|_, value| value / divisor));
        self.try_all([ranks].into_iter().chain(divided));
    }

    /// The chosen slices all have `value`.
    fn lower(&mut self, value: i64, is_chosen: impl Fn(usize, i64) -> bool) {
        let lower = [0, value.signum(), value / 2, value - value.signum()];
        let with = |new| self.changed(|at, own| if is_chosen(at, own) { new } else { own });
        self.try_all(lower.map(with));
    }

    fn changed(&self, change: impl Fn(usize, i64) -> i64) -> Vec<i64> {
        let slices = self.cake.iter().enumerate();
        Vec::from_iter(slices.map(|(at, &value)| self.search.clamp(change(at, value))))
    }

    /// Takes the lightest that is no better for the strategy.
    fn try_all(&mut self, cakes: impl IntoIterator<Item = Vec<i64>>) {
        let is_lighter = |cake: &Vec<i64>| weight(cake) < weight(&self.cake);
        let (mut cakes, mut values) =
            (Vec::from_iter(cakes.into_iter().filter(is_lighter)), vec![]);
        cakes.sort_by_key(|cake| weight(cake));
        cakes.dedup();
        if !cakes.is_empty() && self.budget.evaluate(&cakes.concat(), &mut values) {
            let mut tried = cakes.into_iter().zip(values);
            if let Some(found) = tried.find(|(_, value)| *value <= self.value) {
                (self.cake, self.value) = found;
            }
        }
    }
}

fn distinct(cake: &[i64]) -> Vec<i64> {
    let mut values = cake.to_vec();
    values.sort_unstable();
    values.dedup();
    values
}
