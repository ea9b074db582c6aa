//! A chain that tries its share of all cakes, in the order of counting.

use super::{Budget, FORFEIT, KEPT, NO_VALUE, Search, class_of};
use crate::weight;

const AT_ONCE: u64 = 256;

/// Value, weight, cake and class: the worst sorts first, and among equals the one of the lowest weight,
/// which is the easiest to follow.
type Kept = (f64, i64, Vec<i64>, u64);

pub(super) fn worst(search: &Search, chain: u64, budget: &mut Budget) -> Vec<Vec<i64>> {
    let ([low, high], slices) = (search.range, search.slices);
    let mut number = chain.saturating_mul(search.chain_cakes);
    let mut left = (search.space().unwrap_or(0).saturating_sub(number)).min(search.chain_cakes);
    let mut cake = vec![low; slices];
    for slice in cake.iter_mut().rev() {
        *slice += (number % search.values()) as i64;
        number /= search.values();
    }
    let (mut cakes, mut values, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    while left > 0 {
        cakes.clear();
        for _ in 0..left.min(AT_ONCE) {
            cakes.extend_from_slice(&cake);
            for slice in cake.iter_mut().rev() {
                *slice = if *slice == high { low } else { *slice + 1 };
                if *slice != low {
                    break;
                }
            }
        }
        left -= left.min(AT_ONCE);
        if !budget.evaluate(&cakes, &mut values) {
            break;
        }
        for (cake, &value) in cakes.chunks(slices).zip(&values) {
            keep(search, &mut kept, cake, value);
        }
        // Nothing is worse, and each forfeit may cost the bot a new start.
        if values.contains(&FORFEIT) {
            break;
        }
    }
    kept.into_iter().map(|(_, _, cake, _)| cake).collect()
}

/// Cakes come in rising order, so a later one never wins a tie.
fn keep(search: &Search, kept: &mut Vec<Kept>, cake: &[i64], value: f64) {
    let beats = |other: &Kept| value < other.0 || (value == other.0 && weight(cake) < other.1);
    if value == NO_VALUE || !kept.get(KEPT - 1).is_none_or(beats) {
        return;
    }
    let class = class_of(cake, search.rules.shape);
    kept.retain(|other| other.3 != class || !beats(other));
    if kept.iter().all(|other| other.3 != class) {
        let place = kept.iter().position(beats).unwrap_or(kept.len());
        kept.insert(place, (value, weight(cake), cake.to_vec(), class));
        kept.truncate(KEPT);
    }
}
