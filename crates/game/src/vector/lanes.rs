//! One vector of games, at any width of lane and on any instruction set.
//!
//! Code that touches vectors is `#[inline(always)]`: it is compiled for an instruction set only by
//! being inlined into [`Simd::vectorize`].

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, i64x8, mask8x32, mask16x32, u8x64};

/// One bit for each lane of a block.
pub(super) type LaneBits = u32;

pub(super) const MOST_LANES: usize = LaneBits::BITS as usize;

/// A vector in memory. It has no type of lane, so one buffer serves every width.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Line([u8; 64]);

impl Line {
    pub const ZERO: Line = Line([0; 64]);

    #[inline(always)]
    pub fn get<S: Simd, V: Bytes<Bytes = u8x64<S>>>(&self, simd: S) -> V {
        V::from_bytes(u8x64::load_array_ref(simd, &self.0))
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, vector: impl Bytes<Bytes = u8x64<S>>) {
        vector.to_bytes().store_array(&mut self.0);
    }

    /// Writes one of `lanes` lanes, which must be wide enough for the value.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, lanes: usize, value: i64) {
        let width = self.0.len() / lanes;
        self.0[lane * width..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
    }

    /// Reads one of `lanes` lanes.
    #[inline(always)]
    pub fn lane(&self, lane: usize, lanes: usize) -> i64 {
        match self.0.len() / lanes {
            2 => i16::from_le_bytes(self.0.as_chunks().0[lane]).into(),
            4 => i32::from_le_bytes(self.0.as_chunks().0[lane]).into(),
            _ => i64::from_le_bytes(self.0.as_chunks().0[lane]),
        }
    }
}

pub(super) trait Lanes<S: Simd>: SimdInt<S, ByteVector = u8x64<S>> {
    /// Below any number that a kernel meets.
    const LOWEST: i64;

    fn narrowed(value: i64) -> Self::Element;
    fn widened(element: Self::Element) -> i64;
    fn bits(mask: Self::Mask) -> LaneBits;

    #[inline(always)]
    fn all(simd: S, value: i64) -> Self {
        Self::splat(simd, Self::narrowed(value))
    }

    #[inline(always)]
    fn load(simd: S, line: &Line) -> Self {
        line.get(simd)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> i64 {
        Self::widened(self[lane])
    }

    /// The lanes in which this is the greater.
    #[inline(always)]
    fn beats(self, other: Self) -> LaneBits {
        Self::bits(self.simd_gt(other))
    }

    /// This in the given lanes, and `other` in the rest.
    #[inline(always)]
    fn in_lanes(self, lanes: LaneBits, other: Self) -> Self {
        Self::Mask::from_bitmask(self.token(), lanes.into()).select(self, other)
    }
}

macro_rules! lanes {
    ($($vector:ident of $element:ty, $bits:ident);*) => {$(
        impl<S: Simd> Lanes<S> for $vector<S> {
            const LOWEST: i64 = <$element>::MIN as i64;

            #[inline(always)]
            fn narrowed(value: i64) -> $element {
                value as $element
            }

            #[inline(always)]
            fn widened(element: $element) -> i64 {
                element.into()
            }

            #[inline(always)]
            fn bits(mask: Self::Mask) -> LaneBits {
                $bits(mask)
            }
        }
    )*};
}

lanes!(i16x32 of i16, packed_bits; i32x16 of i32, plain_bits; i64x8 of i64, plain_bits);

#[inline(always)]
fn plain_bits<S: Simd>(mask: impl SimdMask<S>) -> LaneBits {
    mask.to_bitmask() as LaneBits
}

/// AVX2 gathers a bit from each byte, so packing the lanes into bytes first halves its work.
#[inline(always)]
fn packed_bits<S: Simd>(mask: mask16x32<S>) -> LaneBits {
    if S::u8s::LEN != 32 {
        return plain_bits(mask);
    }
    let (low, high) = mask.to_vector().split();
    plain_bits(mask8x32::from_vector(low.saturating_narrow(high)))
}

/// Where step `step` begins in a triangle that has an entry for each arc of a row: after `step`
/// moves, the arc is known by how many of them took the left end.
#[inline(always)]
pub(super) fn triangle(step: usize) -> usize {
    step * (step + 1) / 2
}

/// The entries of one step in such a triangle.
#[inline(always)]
pub(super) fn step_of(entries: &mut [LaneBits], step: usize) -> &mut [LaneBits] {
    &mut entries[triangle(step)..][..step + 1]
}
