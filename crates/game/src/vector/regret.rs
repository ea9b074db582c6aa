//! What each lane's moves lost against perfect play.

use super::block::Block;
use super::kernels::{opening_loss, options};
use super::lanes::{LaneBits, Lanes, Line, MOST_LANES, step_of};
use super::path::Path;
use crate::{GameRegret, Seat, Turns};
use fearless_simd::prelude::*;

/// Appends a regret for each lane.
#[inline(always)]
pub(super) fn measure<S: Simd, V: Lanes<S>>(
    simd: S,
    block: Block,
    turns: Turns,
    path: &mut Path,
    regrets: &mut Vec<GameRegret>,
) {
    let (zero, one) = (V::all(simd, 0), V::all(simd, 1));
    let row = &block.cake[block.opened..];
    path.trace(block.choices, row.len());
    let (mut lost, mut optimal) = ([[0; MOST_LANES]; 2], [zero; 2]);
    // From the last move back to the first, so that `loss` ends as the opening's.
    let mut loss = zero;
    block.scratch[..=row.len()].fill(Line::ZERO);
    for made in (0..block.cake.len()).rev() {
        let seat = turns.seat(made);
        loss = match made.checked_sub(block.opened) {
            Some(step) => {
                let reached = step_of(&mut path.reached, step);
                let lead: V = left_lead(simd, row, reached, turns.moves_again(made), block.scratch);
                lead.in_lanes(path.went_right[step], zero - lead).max(zero)
            }
            None => opening_loss(simd, block.cake, turns, block.scratch),
        };
        optimal[seat.index()] += loss.simd_eq(zero).select(one, zero);
        let losses = loss.to_array();
        for (lost, &loss) in lost[seat.index()].iter_mut().zip(losses.as_ref()) {
            *lost += V::widened(loss);
        }
    }
    let moves = Seat::BOTH.map(|seat| turns.count(seat, block.cake.len()) as u32);
    regrets.extend((0..V::LEN).map(|lane| GameRegret {
        lost: [lost[0][lane] as u128, lost[1][lane] as u128],
        lost_in_opening: loss.lane(lane) as u64,
        moves,
        optimal_moves: [optimal[0].lane(lane) as u32, optimal[1].lane(lane) as u32],
    }));
}

/// Takes the perfect `margins` one step back, and returns by how much the left end is the better
/// in the arc that each lane came to.
#[inline(always)]
fn left_lead<S: Simd, V: Lanes<S>>(
    simd: S,
    row: &[Line],
    reached: &[LaneBits],
    moves_again: bool,
    margins: &mut [Line],
) -> V {
    let arcs = reached.len();
    let (lefts, rights, margins) = (
        &row[..arcs],
        &row[row.len() - arcs..][..arcs],
        &mut margins[..arcs + 1],
    );
    let mut lead = V::all(simd, 0);
    for arc in 0..arcs {
        let (left, right) = options::<S, V>(
            simd,
            [&lefts[arc], &rights[arc]],
            &margins[arc..arc + 2],
            moves_again,
        );
        margins[arc].set(left.max(right));
        lead = (left - right).in_lanes(reached[arc], lead);
    }
    lead
}
