//! The referee's part: it applies the opening, follows the seats' choices and adds up.

use super::block::Block;
use super::lanes::{LaneBits, Lanes, Line, triangle};
use crate::{Goal, Seat, Turns};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// Arcs to a vector of choices.
const ARCS: usize = 16;

/// Lanes' bits are read in whole vectors, so this many entries must follow the last.
pub(super) const OVERREAD: usize = ARCS;

/// Rotates each lane's ring until its opening comes first, by one power of two at a time.
#[inline(always)]
pub(super) fn rotate_to_opening<S: Simd, V: Lanes<S>>(simd: S, block: Block) {
    let slices = block.cake.len();
    let opening = V::load(simd, block.opening);
    // As `dfs` always opens, at one of the last two slices.
    let last = V::all(simd, slices as i64 - 1);
    if let [.., before, end] = &*block.cake
        && !(last - V::all(simd, 1)).simd_gt(opening).any_true()
    {
        let (is_last, mut earlier) = (
            opening.simd_eq(last),
            [V::load(simd, before), V::load(simd, end)],
        );
        for line in block.cake {
            let here = V::load(simd, line);
            line.set(is_last.select(earlier[1], earlier[0]));
            earlier = [earlier[1], here];
        }
        return;
    }
    let (mut from, mut to) = (block.cake, &mut block.scratch[..slices]);
    let passes = slices.next_power_of_two().ilog2();
    // The other passes must be even in number, to end where they began.
    if passes % 2 == 1 {
        let (stays, mut further) = (lacks::<S, V>(opening, 1), V::load(simd, &from[0]));
        for line in from.iter_mut().rev() {
            let here = V::load(simd, line);
            line.set(stays.select(here, further));
            further = here;
        }
    }
    for pass in passes % 2..passes {
        let shift = 1 << pass;
        let stays = lacks::<S, V>(opening, shift);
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

#[inline(always)]
fn lacks<S: Simd, V: Lanes<S>>(numbers: V, bit: usize) -> V::Mask {
    let simd = numbers.token();
    (numbers & V::all(simd, bit as i64)).simd_eq(V::all(simd, 0))
}

/// Plays the row out, and writes each lane's totals. `owned` is a buffer.
#[inline(always)]
pub(super) fn score<S: Simd, V: Lanes<S>>(
    simd: S,
    block: Block,
    goal: Goal,
    owned: &mut Vec<LaneBits>,
    totals: &mut [[i64; 2]],
) {
    let (opening, row) = block.cake.split_at(block.opened);
    let carries = &mut block.scratch[..row.len()];
    let zero = V::all(simd, 0);
    let mut first = if let [opening] = opening {
        V::load(simd, opening)
    } else {
        zero
    };
    owned.clear();
    owned.resize(row.len() + OVERREAD, 0);
    for start in (0..row.len()).step_by(ARCS) {
        block.turns.specialised(
            #[inline(always)]
            |turns| {
                follow(
                    simd,
                    block.choices,
                    turns,
                    block.opened,
                    start,
                    carries,
                    owned,
                )
            },
        );
    }
    let mut sum = first;
    for (slice, &lanes) in row.iter().zip(owned.iter()) {
        sum += V::load(simd, slice);
        first += V::load(simd, slice).in_lanes(lanes, zero);
    }
    if goal == Goal::Least {
        first = zero - first;
        sum = zero - sum;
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

/// Moves every lane through one strip of the triangle: the 16 arcs from `start` on, in every step.
/// Here a vector's elements are arcs, and their bits lanes. What moves up out of the strip at each
/// step is left in `carries` for the next. For each slice, `owned` gets the lanes in which the first
/// player takes it.
#[inline(always)]
fn follow<S: Simd>(
    simd: S,
    choices: &[LaneBits],
    turns: Turns,
    opened: usize,
    start: usize,
    carries: &mut [Line],
    owned: &mut [LaneBits],
) {
    let (none, all) = (u32x16::splat(simd, 0), u32x16::splat(simd, LaneBits::MAX));
    let mut here = if start == 0 {
        all.slide::<15>(none)
    } else {
        none
    };
    let (first_step, slices, mut from_left) = (start.saturating_sub(1), carries.len(), none);
    let mut entry = triangle(first_step) + start;
    for (step, carry) in (first_step..).zip(&mut carries[first_step..]) {
        let goes_right = u32x16::from_slice(simd, &choices[entry..entry + ARCS]);
        let (left, right) = (here & !goes_right, here & goes_right);
        if turns.seat(opened + step) == Seat::First {
            from_left |= left;
            add_lanes(&mut owned[start + slices - 1 - step..], right);
        }
        let below = if start == 0 { none } else { carry.get(simd) };
        here = right | below.slide::<15>(left);
        carry.set(left);
        entry += step + 1;
    }
    add_lanes(&mut owned[start..], from_left);
}

#[inline(always)]
fn add_lanes<S: Simd>(entries: &mut [LaneBits], lanes: u32x16<S>) {
    let entries = &mut entries[..ARCS];
    (lanes | u32x16::from_slice(lanes.token(), entries)).store_slice(entries);
}
