//! The one source of randomness: SplitMix64 (Steele, Lea and Flood), whose every word is a hash of
//! a counter. Stored runs depend on each detail here; `docs/cakes.md` spells them out.

use crate::Seat;
use rand::rand_core::utils::fill_bytes_via_next_word;
use rand::{Rng, TryRng};
use std::convert::Infallible;

pub(crate) const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
pub(crate) const MULTIPLIERS: [u64; 2] = [0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb];

/// Domain separation: cakes, seats and searches never share a stream.
pub(crate) const CAKE_DOMAIN: u64 = 0;
const SEAT_DOMAIN: u64 = 1;
pub(crate) const CHAIN_DOMAIN: u64 = 2;
pub(crate) const STAGE_DOMAIN: u64 = 3;
const SHUFFLE_DOMAIN: u64 = 4;

/// Word `index` of the stream that begins at `state`.
#[inline(always)]
pub(crate) fn word(state: u64, index: u64) -> u64 {
    let z = state.wrapping_add(index.wrapping_add(1).wrapping_mul(GAMMA));
    let z = (z ^ z >> 30).wrapping_mul(MULTIPLIERS[0]);
    let z = (z ^ z >> 27).wrapping_mul(MULTIPLIERS[1]);
    z ^ z >> 31
}

/// The stream reached from `seed` by taking each index in turn.
#[inline(always)]
pub(crate) fn derive(seed: u64, path: &[u64]) -> u64 {
    path.iter().fold(seed, |state, &index| word(state, index))
}

/// The seed of one seat in one game of a run. It is below 2⁵³, so JSON carries it exactly.
#[inline(always)]
pub fn seat_seed(run_seed: u64, game: u64, seat: Seat) -> u64 {
    word(seat_key(run_seed, seat), game) >> SEAT_SEED_SHIFT
}

/// The state of a stream whose word `k`, shifted, is the seat's seed in game `k`.
#[inline(always)]
pub(crate) fn seat_key(run_seed: u64, seat: Seat) -> u64 {
    derive(run_seed, &[SEAT_DOMAIN, seat.index() as u64])
}

pub(crate) const SEAT_SEED_SHIFT: u32 = 11;

#[derive(Clone, Debug, Default)]
pub(crate) struct Stream {
    state: u64,
}

impl Stream {
    #[inline(always)]
    pub(crate) fn new(state: u64) -> Self {
        Stream { state }
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next_u64() >> 32) as u32)
    }

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let next = word(self.state, 0);
        self.state = self.state.wrapping_add(GAMMA);
        Ok(next)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

// `rand`'s own ranges and floats may change between its versions, so these are ours.

/// A whole number in `0..count`.
#[inline(always)]
pub(crate) fn below(rng: &mut impl Rng, count: u64) -> u64 {
    ((u128::from(rng.next_u64()) * u128::from(count)) >> 64) as u64
}

/// Puts the items in the order that a run's seed gives, by the method of Fisher and Yates.
pub fn shuffle<T>(run_seed: u64, items: &mut [T]) {
    let mut stream = Stream::new(derive(run_seed, &[SHUFFLE_DOMAIN]));
    for last in (1..items.len()).rev() {
        items.swap(last, below(&mut stream, last as u64 + 1) as usize);
    }
}

/// A fraction strictly between 0 and 1.
#[inline]
pub(crate) fn fraction(rng: &mut impl Rng) -> f64 {
    ((rng.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
}

/// Tosses a coin 64 times for each word drawn, from the lowest bit up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coins {
    bits: u64,
    unused: usize,
}

impl Coins {
    #[inline]
    pub(crate) fn toss(&mut self, rng: &mut impl Rng) -> bool {
        self.toss_many(rng, 1).0 & 1 == 1
    }

    /// From one to `most` tosses, and how many they are. The first is the lowest bit.
    #[inline]
    pub(crate) fn toss_many(&mut self, rng: &mut impl Rng, most: usize) -> (u64, usize) {
        if self.unused == 0 {
            (self.bits, self.unused) = (rng.next_u64(), u64::BITS as usize);
        }
        let (bits, count) = (self.bits, most.min(self.unused));
        self.bits = bits.unbounded_shr(count as u32);
        self.unused -= count;
        (bits, count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_splitmix64() {
        let mut stream = Stream::new(1234567);
        let expected = [
            6457827717110365317,
            3203168211198807973,
            9817491932198370423,
        ];
        assert_eq!(expected.map(|_| stream.next_u64()), expected);
        assert_eq!(word(1234567, 2), expected[2]);
    }
}
