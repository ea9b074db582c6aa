//! `dp`, `minimax` and `exploit:greedy`. One row of the table is held: the player's sum from each
//! arc in which it is to move.

use super::pass::{Opponent, Visitor, pass, two_passes};
use super::{Plan, any_order, doubled, first_best};
use crate::vector::block::Block;
use crate::vector::lanes::{LaneBits, Lanes, Line, triangle};
use crate::{Rules, Shape, Turns};
use fearless_simd::prelude::*;

pub(super) struct Helper;
pub(super) struct Adversary;
pub(super) struct Greedy;

impl Opponent for Helper {
    #[inline(always)]
    fn reply<S: Simd, V: Lanes<S>>(_: [V; 2], [left, right]: [V; 2]) -> V {
        left.max(right)
    }
}

impl Opponent for Adversary {
    #[inline(always)]
    fn reply<S: Simd, V: Lanes<S>>(_: [V; 2], [left, right]: [V; 2]) -> V {
        left.min(right)
    }
}

impl Opponent for Greedy {
    #[inline(always)]
    fn reply<S: Simd, V: Lanes<S>>(ends: [V; 2], [left, right]: [V; 2]) -> V {
        ends[1].simd_gt(ends[0]).select(right, left)
    }
}

/// Fills `sums` for the shortest arcs of `longest`'s parity, and returns the next length.
#[inline(always)]
fn shortest(row: &[Line], longest: usize, sums: &mut [Line]) -> usize {
    if longest % 2 == 1 {
        sums.copy_from_slice(&row[..sums.len()]);
        3
    } else {
        sums.fill(Line::ZERO);
        2
    }
}

/// Keeps some of the sums that a pass finds.
enum Keeper<'a> {
    LeftEnds(&'a mut [Line]),
    LastOptions(&'a mut [Line]),
}

impl<S: Simd, V: Lanes<S>> Visitor<S, V> for Keeper<'_> {
    #[inline(always)]
    fn options(&mut self, arc: usize, [left, right]: [V; 2]) {
        match self {
            Keeper::LeftEnds(sums) => sums[arc].set(left),
            Keeper::LastOptions(sums) => {
                sums[0].set(left);
                sums[1].set(right);
            }
        }
    }
}

/// The first player's sum after each opening of a ring of at least two slices.
#[inline(always)]
pub(super) fn scores<'a, S: Simd, V: Lanes<S>, O: Opponent>(
    simd: S,
    cake: &[Line],
    turns: Turns,
    scratch: &'a mut [Line],
) -> &'a [Line] {
    if !turns.alternate() {
        return any_order::opening_sums::<S, V, O>(simd, cake, true, turns, scratch);
    }
    let slices = cake.len();
    let (ring, rest) = doubled(cake, scratch);
    let (sums, scores) = rest.split_at_mut(slices + 4);
    let scores = &mut scores[..slices];
    let mut len = shortest(ring, slices, &mut sums[..slices + 2]);
    if len == 2 && slices > 2 {
        // Of two slices the player gets the larger, whatever the opponent.
        for (sum, pair) in sums[..slices + 2].iter_mut().zip(ring.windows(2)) {
            sum.set(V::load(simd, &pair[0]).max(V::load(simd, &pair[1])));
        }
        len = 4;
    }
    while len + 2 < slices {
        sums.copy_within(2..4, slices + 2);
        two_passes::<S, V, O>(simd, ring, len, sums, [(), ()]);
        sums.copy_within(..2, slices);
        len += 4;
    }
    let sums = &mut sums[..slices + 2];
    if len < slices {
        pass::<S, V, O>(simd, ring, len, sums, ());
        sums.copy_within(..2, slices);
    }
    // An opening is the left end of an arc that goes all the way round.
    pass::<S, V, O>(simd, ring, slices, sums, Keeper::LeftEnds(scores));
    scores
}

/// Writes down the choices of one step. With `BOTH`, an adversary's in the next step too.
struct Recorder<'a, const BOTH: bool> {
    own: &'a mut [LaneBits],
    replies: &'a mut [LaneBits],
}

impl<'a, const BOTH: bool> Recorder<'a, BOTH> {
    /// `choices` begin with the step's.
    #[inline(always)]
    fn new(choices: &'a mut [LaneBits], step: usize) -> Self {
        let (own, replies) = choices.split_at_mut(step + 1);
        Recorder {
            own,
            replies: &mut replies[..step + 2],
        }
    }
}

impl<S: Simd, V: Lanes<S>, const BOTH: bool> Visitor<S, V> for Recorder<'_, BOTH> {
    #[inline(always)]
    fn reply(&mut self, arc: usize, [left, right]: [V; 2]) {
        if BOTH {
            self.replies[arc] = left.beats(right);
        }
    }

    #[inline(always)]
    fn options(&mut self, arc: usize, [left, right]: [V; 2]) {
        self.own[arc] = right.beats(left);
    }
}

#[inline(always)]
pub(super) fn plan<S: Simd, V: Lanes<S>, O: Opponent, const BOTH: bool>(simd: S, plan: Plan) {
    if !plan.turns.alternate() {
        return any_order::plan_table::<S, V, O, BOTH>(simd, plan);
    }
    let (slices, longest) = (
        plan.row.len(),
        plan.row.len().saturating_sub(plan.first_step),
    );
    let sums = &mut plan.scratch[..slices + 1 - longest % 2];
    let mut len = shortest(plan.row, longest, sums);
    while len + 2 <= longest {
        let step = slices - len;
        let (earlier, later) = plan.choices.split_at_mut(triangle(step));
        let earlier = Recorder::<BOTH>::new(&mut earlier[triangle(step - 2)..], step - 2);
        let recorders = [Recorder::new(later, step), earlier];
        two_passes::<S, V, O>(simd, plan.row, len, &mut sums[..step + 3], recorders);
        len += 4;
    }
    if len <= longest {
        let step = slices - len;
        let recorder = Recorder::<BOTH>::new(&mut plan.choices[triangle(step)..], step);
        pass::<S, V, O>(simd, plan.row, len, &mut sums[..step + 3], recorder);
    }
}

/// The adversary that one `minimax` expects is the other, so one table serves both.
#[inline(always)]
pub(in crate::vector) fn plan_both_minimax<S: Simd, V: Lanes<S>>(simd: S, block: Block) {
    let seat = block.turns.seat(block.opened);
    plan::<S, V, Adversary, true>(simd, Plan::new(block, seat));
}

/// The first player's sum under perfect play after each opening.
#[inline(always)]
fn opening_sums<'a, S: Simd, V: Lanes<S>>(
    simd: S,
    cake: &[Line],
    rules: Rules,
    scratch: &'a mut [Line],
) -> &'a [Line] {
    if cake.len() == 1 {
        scratch[0] = cake[0];
        return &scratch[..1];
    }
    if rules.shape == Shape::Ring {
        return scores::<S, V, Adversary>(simd, cake, rules.turns, scratch);
    }
    if !rules.turns.alternate() {
        return any_order::opening_sums::<S, V, Adversary>(simd, cake, false, rules.turns, scratch);
    }
    let (slices, (ends, sums)) = (cake.len(), scratch.split_at_mut(2));
    for len in (shortest(cake, slices, &mut sums[..slices + 1 - slices % 2])..=slices).step_by(2) {
        // The last pass has one arc, the whole row.
        let sums = &mut sums[..slices - len + 3];
        pass::<S, V, Adversary>(simd, cake, len, sums, Keeper::LastOptions(ends));
    }
    ends
}

#[inline(always)]
fn sum_of<S: Simd, V: Lanes<S>>(simd: S, cake: &[Line]) -> V {
    let mut whole = V::all(simd, 0);
    for slice in cake {
        whole += V::load(simd, slice);
    }
    whole
}

/// Writes the margin of each opening under perfect play with no head start. Returns the cake's worth.
#[inline(always)]
pub(in crate::vector) fn opening_margins<S: Simd, V: Lanes<S>>(
    simd: S,
    cake: &[Line],
    rules: Rules,
    scratch: &mut [Line],
    margins: &mut [Line],
) -> V {
    let whole: V = sum_of(simd, cake);
    let sums = opening_sums::<S, V>(simd, cake, rules, scratch);
    for (margin, sum) in margins.iter_mut().zip(sums) {
        let own = V::load(simd, sum);
        margin.set(own - (whole - own));
    }
    whole
}

/// The margin under perfect play with no head start.
#[inline(always)]
pub(in crate::vector) fn perfect_margin<S: Simd, V: Lanes<S>>(
    simd: S,
    cake: &[Line],
    rules: Rules,
    scratch: &mut [Line],
) -> V {
    let own = first_best::<S, V>(simd, opening_sums::<S, V>(simd, cake, rules, scratch)).1;
    own - (sum_of::<S, V>(simd, cake) - own)
}

/// The margin lost by opening a ring at its first slice.
#[inline(always)]
pub(in crate::vector) fn opening_loss<S: Simd, V: Lanes<S>>(
    simd: S,
    cake: &[Line],
    turns: Turns,
    scratch: &mut [Line],
) -> V {
    let scores = if cake.len() == 1 {
        cake
    } else {
        scores::<S, V, Adversary>(simd, cake, turns, scratch)
    };
    let shortfall = first_best::<S, V>(simd, scores).1 - V::load(simd, &scores[0]);
    shortfall + shortfall
}
