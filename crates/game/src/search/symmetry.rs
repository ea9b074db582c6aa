//! Which cakes a person would call the same.

use crate::Shape;
use crate::seeds::derive;

/// A hash that a cake shares with its mirror image, its multiples and, as a ring, its rotations.
/// Strategies break ties by position, so they need not play these alike.
pub fn class_of(cake: &[i64], shape: Shape) -> u64 {
    let divisor = common_divisor(cake);
    let twice: Vec<u64> = (cake.iter().chain(cake))
        .map(|value| (value / divisor) as u64)
        .collect();
    let mirrored: Vec<u64> = twice.iter().rev().copied().collect();
    let turns = if shape == Shape::Ring { cake.len() } else { 1 };
    let images = [&twice, &mirrored].map(|both| both.windows(cake.len()).take(turns));
    derive(0, images.into_iter().flatten().min().unwrap_or_default())
}

/// The greatest; 1 for a cake of zeros.
pub(super) fn common_divisor(cake: &[i64]) -> i64 {
    let euclid = |mut a: i64, mut b: i64| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    cake.iter().map(|value| value.abs()).fold(0, euclid).max(1)
}
