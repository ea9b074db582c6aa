//! The referee's part: it applies the opening, follows the seats' choices and adds up.

use super::block::Block;
use super::lanes::{LaneBits, Lanes, Line, triangle};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// Arcs to a vector of choices.
const ARCS: usize = 16;

/// Choices are read in whole vectors, so this many entries must follow the triangle.
pub(super) const OVERREAD: usize = ARCS;

/// Rotates each lane's ring until its opening comes first, by one power of two at a time.
#[inline(always)]
pub(super) fn rotate_to_opening<S: Simd, V: Lanes<S>>(simd: S, block: Block) {
    let slices = block.cake.len();
    let opening = V::load(simd, block.opening);
    let (mut from, mut to) = (block.cake, &mut block.scratch[..slices]);
    let passes = slices.next_power_of_two().ilog2();
    if passes % 2 == 1 {
        to.copy_from_slice(from);
        std::mem::swap(&mut from, &mut to);
    }
    for pass in 0..passes {
        let shift = 1 << pass;
        let stays = (opening & V::all(simd, shift as i64)).simd_eq(V::all(simd, 0));
        let (head, tail) = to.split_at_mut(slices - shift);
        for (lines, here, further) in [
            (head, &from[..], &from[shift..]),
            (tail, &from[slices - shift..], &from[..]),
        ] {
            for (line, (here, further)) in lines.iter_mut().zip(here.iter().zip(further)) {
                line.set(stays.select(V::load(simd, here), V::load(simd, further)));
            }
        }
        std::mem::swap(&mut from, &mut to);
    }
}

/// Plays the row out, and writes each lane's totals.
#[inline(always)]
pub(super) fn score<S: Simd, V: Lanes<S>>(simd: S, block: Block, totals: &mut [[i64; 2]]) {
    let (opening, row) = block.cake.split_at(block.opened);
    let carries = &mut block.scratch.as_chunks_mut().0[..row.len()];
    let zero = V::all(simd, 0);
    let mut first = if let [opening] = opening {
        V::load(simd, opening)
    } else {
        zero
    };
    // In a loop of its own, as the one below has no register left for it.
    let mut sum = first;
    for slice in row {
        sum += V::load(simd, slice);
    }
    let mut strip = follow(simd, block.choices, block.opened, 0, carries);
    for (index, slices) in row.chunks(ARCS).enumerate() {
        let next = follow(
            simd,
            block.choices,
            block.opened,
            (index + 1) * ARCS,
            carries,
        );
        let owned = strip.from_left | strip.from_right.slide::<1>(next.from_right);
        for (slice, lanes) in slices.iter().zip(owned.to_array()) {
            first += V::load(simd, slice).in_lanes(lanes, zero);
        }
        strip = next;
    }
    let [first, second] = [first.to_array(), (sum - first).to_array()];
    for ((totals, first), second) in totals[..V::LEN]
        .iter_mut()
        .zip(first.as_ref())
        .zip(second.as_ref())
    {
        *totals = [V::widened(*first), V::widened(*second)];
    }
}

/// For 16 neighbouring slices, the lanes in which the first player took each.
struct Strip<S: Simd> {
    from_left: u32x16<S>,
    /// This goes by the arc that ends in the slice, so it moves up with each step, and ends one
    /// place above the slice's own.
    from_right: u32x16<S>,
}

/// Moves every lane through one strip of the triangle: the 16 arcs from `start` on, in every step.
/// Here a vector's elements are arcs, and their bits lanes. What moves up out of the strip at each
/// step is left in `carries` for the next.
#[inline(always)]
fn follow<S: Simd>(
    simd: S,
    choices: &[LaneBits],
    opened: usize,
    start: usize,
    carries: &mut [[Line; 2]],
) -> Strip<S> {
    let (none, all) = (u32x16::splat(simd, 0), u32x16::splat(simd, LaneBits::MAX));
    let (mut from_left, mut from_right) = (none, none);
    let mut here = if start == 0 {
        all.slide::<15>(none)
    } else {
        none
    };
    let first_step = start.saturating_sub(1);
    let mut first_moves = if first_step % 2 == opened { all } else { none };
    let mut entry = triangle(first_step) + start;
    for (step, [left_below, owned_below]) in carries.iter_mut().enumerate().skip(first_step) {
        let right = here & u32x16::from_slice(simd, &choices[entry..entry + ARCS]);
        let left = here ^ right;
        let owned = from_right | (right & first_moves);
        let below = if start == 0 {
            [none; 2]
        } else {
            [left_below.get(simd), owned_below.get(simd)]
        };
        here = right | below[0].slide::<15>(left);
        from_left |= left & first_moves;
        from_right = below[1].slide::<15>(owned);
        left_below.set(left);
        owned_below.set(owned);
        first_moves = !first_moves;
        entry += step + 1;
    }
    Strip {
        from_left,
        from_right,
    }
}
