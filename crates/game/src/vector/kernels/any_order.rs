//! The tables, `dfs` and `greedy`, one move at a time, for any order of turns. Their other kernels take
//! two moves at once, which needs players who alternate.

use super::pass::Opponent;
use super::{Plan, doubled};
use crate::vector::lanes::{LaneBits, Lanes, Line, step_of};
use crate::{Seat, Turns};
use fearless_simd::prelude::*;

/// Takes the player's `sums` of the arcs of `len - 1` slices to those of `len`, which are one fewer.
/// `visit` sees each arc with what its mover is after, by the left end and by the right.
#[inline(always)]
fn step<S: Simd, V: Lanes<S>, O: Opponent>(
    simd: S,
    row: &[Line],
    len: usize,
    is_mine: bool,
    sums: &mut [Line],
    mut visit: impl FnMut(usize, [V; 2]),
) {
    let arcs = sums.len() - 1;
    let lefts = &row[..arcs];
    let rights = &row[len - 1..][..arcs];
    let mut after_right = V::load(simd, &sums[0]);
    for arc in 0..arcs {
        let [left, right] = [V::load(simd, &lefts[arc]), V::load(simd, &rights[arc])];
        let after_left = V::load(simd, &sums[arc + 1]);
        if is_mine {
            let options = [left + after_left, right + after_right];
            sums[arc].set(options[0].max(options[1]));
            visit(arc, options);
        } else {
            sums[arc].set(O::reply([left, right], [after_left, after_right]));
            // An adversary wants the player's sum low.
            visit(arc, [after_right, after_left]);
        }
        after_right = after_left;
    }
}

/// The first player's sum after each opening: of a ring by slice, and of a row left and right.
#[inline(always)]
pub(super) fn opening_sums<'a, S: Simd, V: Lanes<S>, O: Opponent>(
    simd: S,
    cake: &[Line],
    is_ring: bool,
    turns: Turns,
    scratch: &'a mut [Line],
) -> &'a [Line] {
    let slices = cake.len();
    let (ring, sums) = doubled(cake, scratch);
    sums[..=slices].fill(Line::ZERO);
    for made in (1..slices).rev() {
        let arcs = if is_ring { slices } else { made + 1 };
        let is_mine = turns.seat(made) == Seat::First;
        step::<S, V, O>(
            simd,
            ring,
            slices - made,
            is_mine,
            &mut sums[..=arcs],
            |_, _| (),
        );
        sums[arcs] = sums[0];
    }
    if !is_ring {
        let after_right = V::load(simd, &sums[0]);
        let after_left = V::load(simd, &sums[1]);
        sums[0].set(V::load(simd, &cake[0]) + after_left);
        sums[1].set(V::load(simd, &cake[slices - 1]) + after_right);
        return &sums[..2];
    }
    for (sum, slice) in sums[1..].iter_mut().zip(cake) {
        sum.set(V::load(simd, sum) + V::load(simd, slice));
    }
    &sums[1..=slices]
}

/// Writes down a table's choices. With `BOTH`, it writes those of an adversary too.
#[inline(always)]
pub(super) fn plan_table<S: Simd, V: Lanes<S>, O: Opponent, const BOTH: bool>(simd: S, plan: Plan) {
    let slices = plan.row.len();
    plan.scratch[..=slices].fill(Line::ZERO);
    for made in (0..slices).rev() {
        let is_mine = plan.moves_at(made);
        let sums = &mut plan.scratch[..made + 2];
        let choices: &mut [LaneBits] = step_of(plan.choices, made);
        step::<S, V, O>(
            simd,
            plan.row,
            slices - made,
            is_mine,
            sums,
            #[inline(always)]
            |arc, [left, right]| {
                if is_mine || BOTH {
                    choices[arc] = right.beats(left);
                }
            },
        );
    }
}

/// Gives the sum at the best leaf that `dfs` reaches in a row. Its walk takes some slices from the
/// right, and then only from the left, so each arc needs just two sums. `visit` sees each arc in which
/// `dfs` is to move, by its step and its offset, with the best sums by the left end and by the right.
#[inline(always)]
fn best_leaf<S: Simd, V: Lanes<S>>(
    simd: S,
    row: &[Line],
    is_mine: impl Fn(usize) -> bool,
    scratch: &mut [Line],
    mut visit: impl FnMut(usize, usize, [V; 2]),
) -> V {
    let sums = &mut scratch[..2 * (row.len() + 1)];
    sums.fill(Line::ZERO);
    let (from_the_left, best) = sums.split_at_mut(row.len() + 1);
    for step in (0..row.len()).rev() {
        let is_mine = is_mine(step);
        let ends = row.iter().zip(&row[row.len() - 1 - step..]);
        for (arc, (left, right)) in ends.enumerate() {
            let mut by_left = V::load(simd, &from_the_left[arc + 1]);
            let mut by_right = V::load(simd, &best[arc]);
            if is_mine {
                by_left += V::load(simd, left);
                by_right += V::load(simd, right);
                visit(step, arc, [by_left, by_right]);
            }
            from_the_left[arc].set(by_left);
            best[arc].set(by_left.max(by_right));
        }
    }
    V::load(simd, &best[0])
}

#[inline(always)]
pub(super) fn plan_dfs<S: Simd, V: Lanes<S>>(simd: S, plan: Plan) {
    let Plan {
        turns,
        opened,
        seat,
        ..
    } = plan;
    best_leaf::<S, V>(
        simd,
        plan.row,
        |step| turns.seat(opened + step) == seat,
        plan.scratch,
        #[inline(always)]
        |step, arc, [left, right]| step_of(plan.choices, step)[arc] = !left.beats(right),
    );
}

/// Only the last two openings reach a leaf, as [with alternate turns](super::alternating::dfs_opening).
#[inline(always)]
pub(super) fn dfs_opening<S: Simd, V: Lanes<S>>(
    simd: S,
    cake: &[Line],
    turns: Turns,
    scratch: &mut [Line],
) -> V {
    let last = cake.len() - 1;
    let is_mine = |step: usize| turns.seat(1 + step) == Seat::First;
    let after_last: V = best_leaf(simd, &cake[..last], is_mine, scratch, |_, _, _| ());
    let mut by_previous = V::all(simd, 0);
    for slice in turns.of_seat(Seat::First, (0..last).rev().chain([last])) {
        by_previous += V::load(simd, &cake[slice]);
    }
    let is_better = by_previous.simd_gt(V::load(simd, &cake[last]) + after_last);
    is_better.select(V::all(simd, last as i64 - 1), V::all(simd, last as i64))
}

#[inline(always)]
pub(super) fn plan_greedy<S: Simd, V: Lanes<S>>(simd: S, plan: Plan) {
    let row = plan.row;
    for step in plan.steps() {
        let ends = row.iter().zip(&row[row.len() - 1 - step..]);
        for (choice, (left, right)) in step_of(plan.choices, step).iter_mut().zip(ends) {
            *choice = V::load(simd, right).beats(V::load(simd, left));
        }
    }
}
