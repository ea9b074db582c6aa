use super::{Plan, doubled};
use crate::vector::lanes::{Lanes, Line, step_of};
use fearless_simd::Simd;

/// The mover's margins after taking the left end and the right end of an arc.
#[inline(always)]
fn options<S: Simd, V: Lanes<S>>(simd: S, [left, right]: [&Line; 2], shorter: &[Line]) -> (V, V) {
    (
        V::load(simd, left) - V::load(simd, &shorter[1]),
        V::load(simd, right) - V::load(simd, &shorter[0]),
    )
}

/// Turns the margins of arcs one shorter into those of the first `arcs` arcs of `len` slices.
#[inline(always)]
fn lengthen<S: Simd, V: Lanes<S>>(
    simd: S,
    row: &[Line],
    len: usize,
    arcs: usize,
    margins: &mut [Line],
) {
    let (lefts, rights, margins) = (
        &row[..arcs],
        &row[len - 1..][..arcs],
        &mut margins[..arcs + 1],
    );
    for arc in 0..arcs {
        let (left, right) =
            options::<S, V>(simd, [&lefts[arc], &rights[arc]], &margins[arc..arc + 2]);
        margins[arc].set(left.max(right));
    }
}

/// `horizon` is less than the count of slices.
#[inline(always)]
pub(super) fn scores<'a, S: Simd, V: Lanes<S>>(
    simd: S,
    horizon: usize,
    cake: &[Line],
    scratch: &'a mut [Line],
) -> &'a [Line] {
    let slices = cake.len();
    let (ring, margins) = doubled(cake, scratch);
    margins[..=slices].fill(Line::ZERO);
    for depth in (1..horizon).rev() {
        lengthen::<S, V>(simd, ring, slices - depth, slices, margins);
        margins[slices] = margins[0];
    }
    for (opening, slice) in cake.iter().enumerate() {
        let score = V::load(simd, slice) - V::load(simd, &margins[opening + 1]);
        margins[opening].set(score);
    }
    &margins[..slices]
}

#[inline(always)]
pub(super) fn plan<S: Simd, V: Lanes<S>>(simd: S, horizon: usize, plan: Plan) {
    for step in plan.alternate_steps() {
        let len = plan.row.len() - step;
        let horizon = horizon.min(len);
        plan.scratch[..=step + horizon].fill(Line::ZERO);
        for depth in (1..horizon).rev() {
            lengthen::<S, V>(simd, plan.row, len - depth, step + depth + 1, plan.scratch);
        }
        let ends = plan.row.iter().zip(&plan.row[len - 1..]);
        let arcs = step_of(plan.choices, step)
            .iter_mut()
            .zip(plan.scratch.windows(2));
        for ((choice, shorter), (left, right)) in arcs.zip(ends) {
            let (left, right) = options::<S, V>(simd, [left, right], shorter);
            *choice = right.beats(left);
        }
    }
}
