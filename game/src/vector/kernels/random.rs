//! `random` ignores the position, so one toss a lane serves every arc of a step.

use super::{Plan, Player};
use crate::seeds::{Stream, below, word};
use crate::vector::lanes::{LaneBits, Lanes, Line, MOST_LANES, step_of};
use crate::{Seat, seat_seed};
use fearless_simd::prelude::*;
use fearless_simd::u64x8;

#[inline(always)]
pub(super) fn open<S: Simd, V: Lanes<S>>(
    player: Player,
    games: &[u64],
    slices: usize,
    opening: &mut Line,
) {
    for (lane, &game) in games.iter().enumerate() {
        let mut stream = Stream::new(seat_seed(player.run_seed, game, player.seat));
        opening.set_lane(lane, V::LEN, below(&mut stream, slices as u64) as i64);
    }
}

#[inline(always)]
pub(super) fn plan<S: Simd>(simd: S, player: Player, games: &[u64], opened: usize, plan: Plan) {
    let spent_on_opening = if player.seat == Seat::First {
        opened as u64
    } else {
        0
    };
    let mut coins = [0; MOST_LANES];
    for (toss, step) in (0u64..).zip(plan.steps()) {
        if toss % 64 == 0 {
            for (coins, &game) in coins.iter_mut().zip(games) {
                *coins = word(
                    seat_seed(player.run_seed, game, player.seat),
                    spent_on_opening + toss / 64,
                );
            }
        }
        let mut tails = 0;
        for (part, coins) in coins.as_chunks().0.iter().enumerate() {
            let bits = u64x8::load_array_ref(simd, coins) & (1 << (toss % 64));
            tails |= bits.simd_eq(0).to_bitmask() << (8 * part);
        }
        step_of(plan.choices, step).fill(tails as LaneBits);
    }
}
