//! `random`, and `noisy`'s random moves. Both ignore the position, so one toss a lane serves every
//! arc of a step.

use super::{Plan, Player};
use crate::Seat;
use crate::seeds::{GAMMA, SEAT_SEED_SHIFT, seat_key};
use crate::vector::block::Block;
use crate::vector::lanes::{LaneBits, Lanes, Line, step_of};
use crate::vector::words::Words;
use fearless_simd::prelude::*;

/// `noisy` spends the first two words of its stream on the seeds of its two strategies.
const FIRST_DRAW: u64 = 2;

#[inline(always)]
fn seeds<S: Simd, V: Lanes<S>>(simd: S, player: Player, games: &[u64]) -> Words<S, V> {
    let words = Words::in_order(simd, games).words_of(seat_key(player.run_seed, player.seat));
    words.map(
        #[inline(always)]
        |word| word >> SEAT_SEED_SHIFT,
    )
}

#[inline(always)]
fn opens(player: Player, opened: usize) -> bool {
    player.seat == Seat::First && opened == 1
}

/// Draws an opening from `streams` in the given lanes.
#[inline(always)]
fn open_in<S: Simd, V: Lanes<S>>(
    lanes: LaneBits,
    streams: Words<S, V>,
    slices: usize,
    opening: &mut Line,
) {
    let words = streams.word(0);
    for lane in (0..V::LEN).filter(|lane| lanes >> lane & 1 == 1) {
        let slice = (u128::from(words.parts()[lane / 8][lane % 8]) * slices as u128) >> 64;
        opening.set_lane(lane, V::LEN, slice as i64);
    }
}

#[inline(always)]
pub(super) fn open<S: Simd, V: Lanes<S>>(
    simd: S,
    player: Player,
    games: &[u64],
    slices: usize,
    opening: &mut Line,
) {
    open_in(
        LaneBits::MAX,
        seeds::<S, V>(simd, player, games),
        slices,
        opening,
    );
}

#[inline(always)]
pub(super) fn plan<S: Simd, V: Lanes<S>>(
    simd: S,
    player: Player,
    games: &[u64],
    opened: usize,
    plan: Plan,
) {
    let streams = seeds::<S, V>(simd, player, games);
    let mut coins = streams;
    for (toss, step) in (0u64..).zip(plan.steps()) {
        if toss % 64 == 0 {
            coins = streams.word(u64::from(opens(player, opened)) + toss / 64);
        }
        let heads = coins.map(
            #[inline(always)]
            |coins| coins << (63 - toss % 64) as u32,
        );
        step_of(plan.choices, step).fill(!heads.highest_bits());
    }
}

/// All ones in the lanes whose move `made` is a random one.
#[inline(always)]
fn is_noise<S: Simd, V: Lanes<S>>(streams: Words<S, V>, chance: f64, made: u64) -> Words<S, V> {
    // Exactly the words whose `fraction` is below `chance`.
    let bound = (chance * (1u64 << 52) as f64 - 0.5).ceil() as i64;
    streams.word(FIRST_DRAW + made).map(
        #[inline(always)]
        |word| {
            (word >> 12)
                .cast_signed()
                .simd_lt(bound)
                .to_vector()
                .cast_unsigned()
        },
    )
}

/// Replaces some of the openings that the player's usual strategy has chosen.
#[inline(always)]
pub(in crate::vector) fn add_noise_to_opening<S: Simd, V: Lanes<S>>(
    simd: S,
    player: Player,
    block: Block,
) {
    let streams = seeds::<S, V>(simd, player, block.games);
    let lanes = is_noise(streams, player.noise, 0).highest_bits();
    open_in(lanes, streams.word(0), block.cake.len(), block.opening);
}

/// Replaces some of the choices that the player's usual strategy has made. Only a random move uses
/// up a coin, so each lane keeps its own place in its stream.
#[inline(always)]
pub(in crate::vector) fn add_noise<S: Simd, V: Lanes<S>>(simd: S, player: Player, block: Block) {
    let streams = seeds::<S, V>(simd, player, block.games);
    let has_opened = opens(player, block.opened);
    let plan = Plan::new(block, player.seat);
    let mut states = streams.word(0);
    if has_opened {
        let spent = is_noise(streams, player.noise, 0);
        for (state, spent) in states.parts_mut().iter_mut().zip(spent.parts()) {
            *state += *spent & GAMMA;
        }
    }
    let (mut coins, mut tosses) = (states, Words::<S, V>::zero(simd));
    for (index, step) in (0u64..).zip(plan.steps()) {
        // No lane can have used up its first word sooner.
        if index == 0 || index >= 64 {
            coins = states;
            for (state, tosses) in coins.parts_mut().iter_mut().zip(tosses.parts()) {
                *state += (*tosses >> 6) * GAMMA;
            }
            coins = coins.word(0);
        }
        let noise = is_noise(streams, player.noise, index + u64::from(has_opened));
        // Each lane's next coin goes to its highest bit. All ones is −1, so a random move counts up.
        let mut heads = coins;
        let lanes = tosses.parts_mut().iter_mut().zip(noise.parts());
        for (heads, (tosses, noise)) in heads.parts_mut().iter_mut().zip(lanes) {
            *heads <<= !*tosses & 63;
            *tosses -= *noise;
        }
        let (random, tails) = (noise.highest_bits(), !heads.highest_bits());
        for choice in step_of(plan.choices, step) {
            *choice = *choice & !random | tails & random;
        }
    }
}
