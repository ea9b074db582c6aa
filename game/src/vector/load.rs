//! Puts cakes into lanes. Uniform cakes are made there; the others are made whole and copied in.

use super::batch::Batch;
use super::block::Block;
use super::lanes::{Lanes, Line};
use crate::Values;
use crate::cakes::HALF_WORD_RANGE;
use crate::seeds::{GAMMA, MULTIPLIERS};
use fearless_simd::prelude::*;
use fearless_simd::u64x8;

pub(super) struct CakeLoader<'a> {
    batch: &'a Batch<'a>,
    key: u64,
    one_cake: Vec<i64>,
}

impl<'a> CakeLoader<'a> {
    pub fn new(batch: &'a Batch<'a>, seed: u64) -> Self {
        let key = match batch {
            Batch::Generated(kind, _) => kind.key(seed),
            Batch::Listed(..) => 0,
        };
        CakeLoader {
            batch,
            key,
            one_cake: vec![0; batch.slices()],
        }
    }

    /// `first` is the place in the batch of the block's first game.
    #[inline(always)]
    pub fn load<S: Simd, V: Lanes<S>>(&mut self, simd: S, first: usize, block: Block) {
        match self.batch {
            Batch::Generated(kind, _) => {
                if let Values::Uniform { low, high } = kind.values()
                    && let Ok(range) = u32::try_from(high - low + 1)
                {
                    return uniform::<S, V>(simd, self.key, low, range, block);
                }
                for (lane, &game) in block.games.iter().enumerate() {
                    kind.fill(self.key, game, &mut self.one_cake);
                    copy_in::<S, V>(&self.one_cake, lane, block.cake);
                }
            }
            Batch::Listed(_, games) => {
                for lane in 0..V::LEN {
                    let (_, cake) = games[(first + lane).min(games.len() - 1)];
                    copy_in::<S, V>(cake, lane, block.cake);
                }
            }
        }
    }
}

#[inline(always)]
fn copy_in<S: Simd, V: Lanes<S>>(cake: &[i64], lane: usize, lines: &mut [Line]) {
    for (line, &value) in lines.iter_mut().zip(cake) {
        line.set_lane(lane, V::LEN, value);
    }
}

/// SplitMix64's output function, eight at a time.
#[inline(always)]
fn mix<S: Simd>(z: u64x8<S>) -> u64x8<S> {
    let z = (z ^ (z >> 30)) * MULTIPLIERS[0];
    let z = (z ^ (z >> 27)) * MULTIPLIERS[1];
    z ^ (z >> 31)
}

/// The products of the words' low halves. Written by the element, it compiles to one multiplication
/// where the vector type's own takes three.
#[inline(always)]
fn scaled<S: Simd>(words: u64x8<S>, ranges: u64x8<S>) -> u64x8<S> {
    let mut products = words.to_array();
    for (product, range) in products.iter_mut().zip(ranges.to_array()) {
        *product = u64::from(*product as u32) * u64::from(range as u32);
    }
    u64x8::load_array(words.token(), products)
}

/// The cake function for a uniform distribution, on every lane at once.
///
/// Words are 64 bits wide, so a block takes up to four vectors of them. Vector `part` holds every
/// game whose lane is `part` modulo their count; shifts then pack the values into their lanes.
#[inline(always)]
fn uniform<S: Simd, V: Lanes<S>>(simd: S, key: u64, low: i64, range: u32, block: Block) {
    let parts = V::LEN / 8;
    let lane_shift = (64 / parts as u32) % 64;
    let (zero, low) = (u64x8::splat(simd, 0), V::all(simd, low));
    let mut states = [zero; 4];
    let states = &mut states[..parts];
    for (part, state) in states.iter_mut().enumerate() {
        let games = std::array::from_fn(|at| block.games[at * parts + part]);
        *state = mix((u64x8::load_array(simd, games) + 1) * GAMMA + key);
    }
    // Opaque to the optimiser, which would hoist `scaled`'s 32-bit mask out of the loops and then
    // choose a slower, 64-bit multiplication.
    let ranges = std::hint::black_box(u64x8::splat(simd, u64::from(range)));
    if u64::from(range) > HALF_WORD_RANGE {
        for line in block.cake {
            let mut packed = zero;
            for state in states.iter_mut().rev() {
                *state += GAMMA;
                let word = mix(*state);
                let product = scaled(word >> 32, ranges) + (scaled(word, ranges) >> 32);
                packed = packed << lane_shift | product >> 32;
            }
            line.set(packed.bitcast::<V>() + low);
        }
        return;
    }
    for lines in block.cake.chunks_mut(2) {
        let mut packed = [zero; 2];
        for state in states.iter_mut().rev() {
            *state += GAMMA;
            let word = mix(*state);
            packed[0] = packed[0] << lane_shift | scaled(word, ranges) >> 32;
            packed[1] = packed[1] << lane_shift | scaled(word >> 32, ranges) >> 32;
        }
        lines[0].set(packed[0].bitcast::<V>() + low);
        if let [_, odd] = lines {
            odd.set(packed[1].bitcast::<V>() + low);
        }
    }
}
