//! The openings of a small ring, for which one row of the quadratic table is the quicker way.

use fearless_simd::{Level, dispatch};

/// About where the table and the sliding window take the same time.
pub(super) const MAX_SLICES: usize = 512;

/// The first player's margin after each opening of a ring of at least two slices.
pub(super) fn ring_openings(cake: &[i64]) -> Vec<i64> {
    let (size, whole) = (cake.len(), cake.iter().sum::<i64>());
    // The mover's sum in each arc of one length; then the ring twice, so that no arc wraps.
    let mut numbers = [cake, &cake[..2], cake, cake].concat();
    let (sums, ring) = numbers.split_at_mut(size + 2);
    if size % 2 == 0 {
        sums.fill(0);
    }
    dispatch!(Level::new(), _simd => {
        for len in (2 + size % 2..size).step_by(2) {
            pass(sums, ring, &ring[len - 1..]);
        }
    });
    for (opening, slice) in cake.iter().enumerate() {
        sums[opening] = 2 * (slice + sums[opening + 1].min(sums[opening + 2])) - whole;
    }
    numbers.truncate(size);
    numbers
}

/// Takes each arc through two moves, given the slices at its two ends.
#[inline(always)]
fn pass(sums: &mut [i64], lefts: &[i64], rights: &[i64]) {
    let size = sums.len() - 2;
    for (arc, (left, right)) in lefts[..size].iter().zip(&rights[..size]).enumerate() {
        let after_left = sums[arc + 1].min(sums[arc + 2]);
        sums[arc] = (left + after_left).max(right + sums[arc].min(sums[arc + 1]));
    }
    sums.copy_within(..2, size);
}
