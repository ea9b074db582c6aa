use super::{Plan, doubled};
use crate::Turns;
use crate::vector::lanes::{Lanes, Line, step_of};
use fearless_simd::Simd;

/// The mover's margins after taking the left end and the right end of an arc.
#[inline(always)]
pub(in crate::vector) fn options<S: Simd, V: Lanes<S>>(
    simd: S,
    [left, right]: [&Line; 2],
    shorter: &[Line],
    moves_again: bool,
) -> (V, V) {
    (
        margin::<S, V>(simd, left, &shorter[1], moves_again),
        margin::<S, V>(simd, right, &shorter[0], moves_again),
    )
}

/// The mover's margin, given its slice and the margin of whoever moves next.
#[inline(always)]
fn margin<S: Simd, V: Lanes<S>>(simd: S, slice: &Line, next: &Line, moves_again: bool) -> V {
    match moves_again {
        true => V::load(simd, slice) + V::load(simd, next),
        false => V::load(simd, slice) - V::load(simd, next),
    }
}

/// Turns the margins of arcs one shorter into those of the first `arcs` arcs of `len` slices.
#[inline(always)]
fn lengthen<S: Simd, V: Lanes<S>>(
    simd: S,
    row: &[Line],
    len: usize,
    arcs: usize,
    moves_again: bool,
    margins: &mut [Line],
) {
    let (lefts, rights, margins) = (
        &row[..arcs],
        &row[len - 1..][..arcs],
        &mut margins[..arcs + 1],
    );
    for arc in 0..arcs {
        let ends = [&lefts[arc], &rights[arc]];
        let (left, right) = options::<S, V>(simd, ends, &margins[arc..arc + 2], moves_again);
        margins[arc].set(left.max(right));
    }
}

/// `horizon` is less than the count of slices.
#[inline(always)]
pub(super) fn scores<'a, S: Simd, V: Lanes<S>>(
    simd: S,
    horizon: usize,
    cake: &[Line],
    turns: Turns,
    scratch: &'a mut [Line],
) -> &'a [Line] {
    let slices = cake.len();
    let (ring, margins) = doubled(cake, scratch);
    margins[..=slices].fill(Line::ZERO);
    for depth in (1..horizon).rev() {
        lengthen::<S, V>(
            simd,
            ring,
            slices - depth,
            slices,
            turns.moves_again(depth),
            margins,
        );
        margins[slices] = margins[0];
    }
    for (opening, slice) in cake.iter().enumerate() {
        let score = margin::<S, V>(simd, slice, &margins[opening + 1], turns.moves_again(0));
        margins[opening].set(score);
    }
    &margins[..slices]
}

#[inline(always)]
pub(super) fn plan<S: Simd, V: Lanes<S>>(simd: S, horizon: usize, plan: Plan) {
    for step in plan.steps() {
        let moves_again = |depth: usize| plan.turns.moves_again(plan.opened + step + depth);
        let len = plan.row.len() - step;
        let horizon = horizon.min(len);
        plan.scratch[..=step + horizon].fill(Line::ZERO);
        for depth in (1..horizon).rev() {
            lengthen::<S, V>(
                simd,
                plan.row,
                len - depth,
                step + depth + 1,
                moves_again(depth),
                plan.scratch,
            );
        }
        let ends = plan.row.iter().zip(&plan.row[len - 1..]);
        let arcs = step_of(plan.choices, step)
            .iter_mut()
            .zip(plan.scratch.windows(2));
        for ((choice, shorter), (left, right)) in arcs.zip(ends) {
            let (left, right) = options::<S, V>(simd, [left, right], shorter, moves_again(0));
            *choice = right.beats(left);
        }
    }
}
