use super::Plan;
use crate::vector::lanes::{Lanes, step_of};
use fearless_simd::Simd;

#[inline(always)]
pub(super) fn plan<S: Simd, V: Lanes<S>>(simd: S, plan: Plan) {
    for step in plan.steps() {
        let ends = plan.row.iter().zip(&plan.row[plan.row.len() - 1 - step..]);
        for (choice, (left, right)) in step_of(plan.choices, step).iter_mut().zip(ends) {
            *choice = V::load(simd, right).beats(V::load(simd, left));
        }
    }
}
