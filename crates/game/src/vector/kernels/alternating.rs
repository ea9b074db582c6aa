//! `dfs` and `parity`, both of which come down to alternating sums `a₀ − a₁ + a₂ − …` of an arc.
//!
//! `dfs`'s walk reaches each leaf by taking some slices from the right and then only from the left.
//! Against the path that takes all from the right, one that leaves the first `p` slices to be taken
//! from the left gains nothing for an odd `p`. For an even `p` it gains their alternating sum if the
//! arc's length is even, and loses it if that is odd. Only the last leaf reached, with `p` the whole
//! length, lies under the left option. So no tree needs walking.

use super::{Plan, greedy};
use crate::vector::lanes::{LaneBits, Lanes, Line, step_of, triangle};
use fearless_simd::prelude::*;

#[inline(always)]
pub(super) fn plan_dfs<S: Simd, V: Lanes<S>>(simd: S, plan: Plan) {
    if plan.faces_even_arcs() {
        return plan_even_arcs::<S, V, true>(simd, plan);
    }
    for step in plan.alternate_steps() {
        step_of(plan.choices, step).fill(LaneBits::MAX);
    }
}

#[inline(always)]
pub(super) fn plan_parity<S: Simd, V: Lanes<S>>(simd: S, plan: Plan) {
    if plan.faces_even_arcs() {
        plan_even_arcs::<S, V, false>(simd, plan);
    } else {
        greedy::plan::<S, V>(simd, plan);
    }
}

/// The alternating sum of an even arc is the difference of two such sums from the row's beginning.
#[inline(always)]
fn plan_even_arcs<S: Simd, V: Lanes<S>, const DFS: bool>(simd: S, plan: Plan) {
    let (zero, one, slices) = (V::all(simd, 0), V::all(simd, 1), plan.row.len());
    let sums = &mut plan.scratch[..slices + 2];
    sums[..2].fill(Line::ZERO);
    let (mut sum, mut next) = (zero, zero);
    for (line, pair) in sums[2..].iter_mut().zip(plan.row.windows(2)) {
        (sum, next) = (
            next,
            sum + (V::load(simd, &pair[0]) - V::load(simd, &pair[1])),
        );
        line.set(next);
    }
    for start in 0..slices.saturating_sub(1) {
        let (left, before) = (V::load(simd, &plan.row[start]), V::load(simd, &sums[start]));
        let (mut most, mut step, mut entry) = (before, slices, triangle(slices) + start);
        let pairs = plan.row[start..].as_chunks().0.iter();
        for ([_, right], [_, end]) in pairs.zip(sums[start + 1..].as_chunks().0) {
            let end = V::load(simd, end);
            (step, entry) = (step - 2, entry + 1 - 2 * step);
            plan.choices[entry] = if DFS {
                !end.beats(most)
            } else {
                // The right end's class is the heavier, or they are equal and the right end is larger.
                let is_larger = V::load(simd, right).simd_gt(left);
                is_larger.select(one, zero).beats(end - before)
            };
            most = most.max(end);
        }
    }
}

/// The walk from the last opening reaches every leaf but the last slice. The opening before it
/// reaches that one, by taking from the right all the way; the others find nothing unvisited.
#[inline(always)]
pub(super) fn dfs_opening<S: Simd, V: Lanes<S>>(simd: S, cake: &[Line]) -> V {
    let (row, last) = (
        &cake[..cake.len() - 1],
        V::load(simd, &cake[cake.len() - 1]),
    );
    let zero = V::all(simd, 0);
    let (mut sum, mut least, mut most) = (zero, zero, zero);
    for [even, odd] in row.as_chunks().0 {
        sum += V::load(simd, even) - V::load(simd, odd);
        (least, most) = (least.min(sum), most.max(sum));
    }
    // By how much the best leaf of the last opening beats the one leaf of the opening before it.
    let lead = match row.len() % 2 {
        0 => sum - least,
        _ => last - (sum + V::load(simd, &row[row.len() - 1]) - most),
    };
    let last_index = row.len() as i64;
    zero.simd_gt(lead)
        .select(V::all(simd, last_index - 1), V::all(simd, last_index))
}

/// The slices' values, with those of the lighter class lowered so that none is chosen.
#[inline(always)]
pub(super) fn parity_scores<'a, S: Simd, V: Lanes<S>>(
    simd: S,
    cake: &'a [Line],
    scratch: &'a mut [Line],
) -> &'a [Line] {
    let (pairs, []) = cake.as_chunks() else {
        return cake;
    };
    let (zero, barred) = (V::all(simd, 0), V::all(simd, V::LOWEST));
    let mut lead = zero;
    for [even, odd] in pairs {
        lead += V::load(simd, even) - V::load(simd, odd);
    }
    for ([even_score, odd_score], [even, odd]) in scratch.as_chunks_mut().0.iter_mut().zip(pairs) {
        even_score.set(zero.simd_gt(lead).select(barred, V::load(simd, even)));
        odd_score.set(lead.simd_gt(zero).select(barred, V::load(simd, odd)));
    }
    &scratch[..cake.len()]
}
