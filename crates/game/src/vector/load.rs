//! Puts cakes into lanes. Most are made there; the others are made whole and copied in.

use super::batch::Batch;
use super::lanes::{LaneBits, Lanes, Line};
use super::rounded::Rounded;
use super::words::Words;
use crate::cakes::HALF_WORD_RANGE;
use crate::{Goal, Values};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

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

    /// Writes what each slice is worth. `first` is the place in the batch of the first of `games`.
    #[inline(always)]
    pub fn load<S: Simd, V: Lanes<S>>(
        &mut self,
        simd: S,
        first: usize,
        games: &[u64],
        lines: &mut [Line],
    ) {
        self.load_values::<S, V>(simd, first, games, lines);
        if self.batch.rules().goal == Goal::Least {
            for line in lines {
                line.set(V::all(simd, 0) - V::load(simd, line));
            }
        }
    }

    #[inline(always)]
    fn load_values<S: Simd, V: Lanes<S>>(
        &mut self,
        simd: S,
        first: usize,
        games: &[u64],
        lines: &mut [Line],
    ) {
        match self.batch {
            Batch::Generated(kind, _) => {
                let streams = Words::<S, V>::interleaved(simd, games).words_of(self.key);
                if let Values::Uniform { low, high } = kind.values()
                    && let Ok(range) = u32::try_from(high - low + 1)
                {
                    return uniform(simd, streams, low, range, lines);
                }
                let missing = match Rounded::of(kind.values()) {
                    Some(values) => rounded(simd, streams, values, lines),
                    None => LaneBits::MAX,
                };
                for lane in (0..V::LEN).filter(|lane| missing >> lane & 1 == 1) {
                    kind.fill(self.key, games[lane], &mut self.one_cake);
                    copy_in::<S, V>(&self.one_cake, lane, lines);
                }
            }
            Batch::Listed(_, games) => {
                for lane in 0..V::LEN {
                    let (_, cake) = games[(first + lane).min(games.len() - 1)];
                    copy_in::<S, V>(cake, lane, lines);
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

#[inline(always)]
fn uniform<S: Simd, V: Lanes<S>>(
    simd: S,
    streams: Words<S, V>,
    low: i64,
    range: u32,
    cake: &mut [Line],
) {
    let low = V::all(simd, low);
    // Opaque to the optimiser, which would hoist `scaled`'s 32-bit mask out of the loops and then
    // choose a slower, 64-bit multiplication.
    let ranges = std::hint::black_box(u64x8::splat(simd, u64::from(range)));
    if u64::from(range) > HALF_WORD_RANGE {
        for (index, line) in (0..).zip(cake) {
            let slices = streams.word(index).map(
                #[inline(always)]
                |word| (scaled(word >> 32, ranges) + (scaled(word, ranges) >> 32)) >> 32,
            );
            line.set(slices.packed() + low);
        }
        return;
    }
    for (index, lines) in (0..).zip(cake.chunks_mut(2)) {
        let words = streams.word(index);
        let even = words.map(
            #[inline(always)]
            |word| scaled(word, ranges) >> 32,
        );
        lines[0].set(even.packed() + low);
        if let [_, line] = lines {
            let odd = words.map(
                #[inline(always)]
                |word| scaled(word >> 32, ranges) >> 32,
            );
            line.set(odd.packed() + low);
        }
    }
}

/// Returns the lanes in which a slice may be rounded the wrong way.
#[inline(always)]
fn rounded<S: Simd, V: Lanes<S>>(
    simd: S,
    streams: Words<S, V>,
    values: Rounded,
    cake: &mut [Line],
) -> LaneBits {
    let parts = streams.parts().len();
    let mut distances = [f64x8::splat(simd, 0.0); 4];
    for (index, line) in (0..).zip(cake) {
        let slices = values.slices(streams.word(index), &mut distances).map(
            #[inline(always)]
            |slice| slice & u64::MAX >> (64 - 64 / parts),
        );
        line.set(slices.packed());
    }
    let is_doubtful = |lane: usize| distances[lane % parts][lane / parts] >= values.safe_distance;
    (0..V::LEN).fold(0, |lanes, lane| {
        lanes | LaneBits::from(is_doubtful(lane)) << lane
    })
}
