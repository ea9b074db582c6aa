//! Random words, for every game of a block at once.

use super::lanes::{LaneBits, Lanes};
use crate::seeds::{GAMMA, MULTIPLIERS};
use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use std::marker::PhantomData;

/// Words are 64 bits wide, so a block of `V` takes up to four vectors of them.
#[derive(Clone, Copy)]
pub(super) struct Words<S: Simd, V>([u64x8<S>; 4], PhantomData<V>);

impl<S: Simd, V: Lanes<S>> Words<S, V> {
    const PARTS: usize = V::LEN / 8;

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Words([u64x8::splat(simd, 0); 4], PhantomData)
    }

    /// Lane by lane.
    #[inline(always)]
    pub fn in_order(simd: S, words: &[u64]) -> Self {
        let mut all = Self::zero(simd);
        for (part, words) in all.parts_mut().iter_mut().zip(words.as_chunks().0) {
            *part = u64x8::load_array_ref(simd, words);
        }
        all
    }

    /// Each part takes every lane that is its index modulo their count, as [`Self::packed`] needs.
    #[inline(always)]
    pub fn interleaved(simd: S, words: &[u64]) -> Self {
        let mut all = Self::zero(simd);
        for (index, part) in all.parts_mut().iter_mut().enumerate() {
            let words = std::array::from_fn(|at| words[at * Self::PARTS + index]);
            *part = u64x8::load_array(simd, words);
        }
        all
    }

    #[inline(always)]
    pub fn parts(&self) -> &[u64x8<S>] {
        &self.0[..Self::PARTS]
    }

    #[inline(always)]
    pub fn parts_mut(&mut self) -> &mut [u64x8<S>] {
        &mut self.0[..Self::PARTS]
    }

    /// Written out, as a loop would leave the CPU waiting on one part at a time.
    #[inline(always)]
    pub fn map(mut self, mut change: impl FnMut(u64x8<S>) -> u64x8<S>) -> Self {
        self.0[0] = change(self.0[0]);
        if Self::PARTS > 1 {
            self.0[1] = change(self.0[1]);
        }
        if Self::PARTS > 2 {
            self.0[2] = change(self.0[2]);
            self.0[3] = change(self.0[3]);
        }
        self
    }

    /// Word `index` of the streams that begin at these.
    #[inline(always)]
    pub fn word(self, index: u64) -> Self {
        let offset = index.wrapping_add(1).wrapping_mul(GAMMA);
        self.map(
            #[inline(always)]
            |state| state + offset,
        )
        .mixed()
    }

    /// The words at these indices of the stream that begins at `state`.
    #[inline(always)]
    pub fn words_of(self, state: u64) -> Self {
        self.map(
            #[inline(always)]
            |index| index * GAMMA + state,
        )
        .word(0)
    }

    /// SplitMix64's output function.
    #[inline(always)]
    fn mixed(self) -> Self {
        self.map(
            #[inline(always)]
            |z| z ^ (z >> 30),
        )
        .map(
            #[inline(always)]
            |z| z * MULTIPLIERS[0],
        )
        .map(
            #[inline(always)]
            |z| z ^ (z >> 27),
        )
        .map(
            #[inline(always)]
            |z| z * MULTIPLIERS[1],
        )
        .map(
            #[inline(always)]
            |z| z ^ (z >> 31),
        )
    }

    /// Interleaved numbers as lanes. None has more bits than a lane.
    #[inline(always)]
    pub fn packed(self) -> V {
        let mut packed = self.0[0];
        for index in 1..Self::PARTS {
            packed |= self.0[index] << (index * 64 / Self::PARTS) as u32;
        }
        packed.bitcast()
    }

    /// Of words in order, the lanes whose highest bit is set.
    #[inline(always)]
    pub fn highest_bits(self) -> LaneBits {
        let mut lanes = 0;
        for (index, part) in self.parts().iter().enumerate() {
            lanes |= part.cast_signed().simd_lt(0).to_bitmask() << (8 * index);
        }
        lanes as LaneBits
    }
}
