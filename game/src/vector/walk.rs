//! The referee's part: it applies the opening, follows the seats' choices and adds up.

use super::chunk::Block;
use super::lanes::{LaneBits, Lanes, Line, triangle};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// Arcs to a vector of choices.
const ARCS: usize = 16;

/// Choices are read in whole vectors, so this many entries must follow the triangle.
pub(super) const OVERREAD: usize = ARCS;

/// Rotates each lane's ring until its opening comes first, by one power of two at a time.
#[inline(always)]
pub(super) fn turn_to_opening<S: Simd, V: Lanes<S>>(simd: S, block: Block) {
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
    let (tracks, _) = block.scratch.as_chunks_mut();
    let tracks = &mut tracks[..row.len() / ARCS + 1];
    follow(simd, block.choices, row.len(), block.opened, tracks);

    let zero = V::all(simd, 0);
    let mut first = if let [opening] = opening {
        V::load(simd, opening)
    } else {
        zero
    };
    let mut sum = first;
    for (index, slices) in row.chunks(ARCS).enumerate() {
        let [_, from_left, from_right] = &tracks[index];
        let [.., further] = &tracks[(index + 1).min(tracks.len() - 1)];
        let from_right = from_right
            .get::<S, u32x16<S>>(simd)
            .slide::<1>(further.get::<S, u32x16<S>>(simd));
        let owned = (from_left.get::<S, u32x16<S>>(simd) | from_right).to_array();
        for (slice, lanes) in slices.iter().zip(owned) {
            let value = V::load(simd, slice);
            first += value.in_lanes(lanes, zero);
            sum += value;
        }
    }
    let second = sum - first;
    for (lane, totals) in totals[..V::LEN].iter_mut().enumerate() {
        *totals = [first.lane(lane), second.lane(lane)];
    }
}

/// Moves every lane through the triangle. Here a vector's elements are arcs, and their bits lanes.
///
/// A track has three such vectors: the lanes that are at each arc; those in which the first player
/// took each slice from the left; and from the right. The last is kept by the arc that ends in the
/// slice, so it moves up with each step, and ends one place above the slice's own.
#[inline(always)]
fn follow<S: Simd>(
    simd: S,
    choices: &[LaneBits],
    steps: usize,
    opened: usize,
    tracks: &mut [[Line; 3]],
) {
    let none = u32x16::splat(simd, 0);
    tracks.fill([Line::ZERO; 3]);
    tracks[0][0].set(u32x16::splat(simd, LaneBits::MAX).slide::<15>(none));
    for step in 0..steps {
        let first_moves = u32x16::splat(simd, if step % 2 == opened { LaneBits::MAX } else { 0 });
        let (choices, _) = choices[triangle(step)..].as_chunks::<ARCS>();
        let (mut left_below, mut owned_below) = (none, none);
        for ([at, from_left, from_right], choices) in
            tracks[..=(step + 1) / ARCS].iter_mut().zip(choices)
        {
            let here: u32x16<S> = at.get(simd);
            let right = here & u32x16::load_array_ref(simd, choices);
            let left = here ^ right;
            let owned = from_right.get::<S, u32x16<S>>(simd) | (right & first_moves);
            at.set(right | left_below.slide::<15>(left));
            from_left.set(from_left.get::<S, u32x16<S>>(simd) | (left & first_moves));
            from_right.set(owned_below.slide::<15>(owned));
            (left_below, owned_below) = (left, owned);
        }
    }
}
