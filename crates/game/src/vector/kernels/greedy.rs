use super::Plan;
use crate::vector::lanes::{LaneBits, Lanes, Line, MOST_LANES, step_of, triangle};
use fearless_simd::prelude::*;
use fearless_simd::{i8x64, i16x32};

#[inline(always)]
pub(super) fn plan<S: Simd, V: Lanes<S>>(simd: S, plan: Plan) {
    let (steps, row, choices) = (plan.alternate_steps(), plan.row, plan.choices);
    // Greedy adds nothing up, so small slices can be compared as bytes, in half the registers.
    let spans_registers = S::u8s::LEN < size_of::<Line>();
    let bytes = &mut plan.scratch[..row.len()];
    if spans_registers && V::LEN == MOST_LANES && narrow_to_bytes(simd, row, bytes) {
        return compare_ends(
            steps,
            bytes,
            choices,
            #[inline(always)]
            |left, right| {
                let [left, right] = [left.get::<S, i8x64<S>>(simd), right.get(simd)];
                right.split().0.simd_gt(left.split().0).to_bitmask() as LaneBits
            },
        );
    }
    compare_ends(
        steps,
        row,
        choices,
        #[inline(always)]
        |left, right| V::load(simd, right).beats(V::load(simd, left)),
    );
}

#[inline(always)]
fn compare_ends(
    mut steps: impl Iterator<Item = usize>,
    row: &[Line],
    choices: &mut [LaneBits],
    prefers_right: impl Fn(&Line, &Line) -> LaneBits,
) {
    // Two steps at a time, as the loops are too short to pay for their beginnings.
    while let Some(step) = steps.next() {
        if steps.next().is_none() {
            let ends = row.iter().zip(&row[row.len() - 1 - step..]);
            for (choice, (left, right)) in step_of(choices, step).iter_mut().zip(ends) {
                *choice = prefers_right(left, right);
            }
            return;
        }
        let (near, far) = choices.split_at_mut(triangle(step + 2));
        let (near, far) = (step_of(near, step), &mut far[..step + 3]);
        let (lefts, rights) = (&row[..step + 3], &row[row.len() - 3 - step..][..step + 3]);
        for arc in 0..2 {
            far[arc] = prefers_right(&lefts[arc], &rights[arc]);
        }
        for arc in 0..step + 1 {
            let (left, later_left, right) = (lefts[arc], lefts[arc + 2], rights[arc + 2]);
            (near[arc], far[arc + 2]) = (
                prefers_right(&left, &right),
                prefers_right(&later_left, &right),
            );
        }
    }
}

/// Copies 16-bit lanes into the first half of each of `bytes`, and says whether they all fitted.
#[inline(always)]
fn narrow_to_bytes<S: Simd>(simd: S, row: &[Line], bytes: &mut [Line]) -> bool {
    let mut offset_bits = i16x32::splat(simd, 0);
    for (line, narrow) in row.iter().zip(bytes) {
        let values: i16x32<S> = line.get(simd);
        offset_bits |= values - i16::from(i8::MIN);
        let (low, high) = values.split();
        let packed = low.saturating_narrow(high);
        narrow.set(packed.combine(packed));
    }
    (offset_bits >> u8::BITS).simd_eq(0).all_true()
}
