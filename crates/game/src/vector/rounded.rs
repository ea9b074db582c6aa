//! Normal and exponential slices, by an approximation that vectors can compute. It gives the same
//! whole number as the cake function unless it lands very near a half.

use super::lanes::Lanes;
use super::words::Words;
use crate::Values;
use crate::cakes::{NORMAL_CENTRE, NORMAL_TAIL, NORMAL_TAILS};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

/// A bound on the approximation's error, in standard deviations or in means.
const ERROR: f64 = 2e-11;
/// Added to a number, it leaves the nearest whole number in the sum's low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// A slice is `offset + scale × draw`, rounded.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    is_normal: bool,
    offset: f64,
    scale: f64,
    /// An approximation this near to a whole number has the right one.
    pub safe_distance: f64,
}

impl Rounded {
    pub fn of(values: Values) -> Option<Rounded> {
        let (is_normal, offset, scale) = match values {
            Values::Normal { mean, sd } => (true, mean, sd),
            Values::Exponential { mean } => (false, 0.0, -mean),
            _ => return None,
        };
        let error = ERROR * scale.abs() + 4.0 * f64::EPSILON * (1.0 + values.reach(1));
        Some(Rounded {
            is_normal,
            offset,
            scale,
            safe_distance: 0.5 - error,
        })
    }

    /// The slices for these words, in two's complement. `furthest` keeps how far each was rounded.
    #[inline(always)]
    pub fn slices<S: Simd, V: Lanes<S>>(
        self,
        mut words: Words<S, V>,
        furthest: &mut [f64x8<S>; 4],
    ) -> Words<S, V> {
        let draws = self.draws(words);
        for ((slices, draw), furthest) in words.parts_mut().iter_mut().zip(draws).zip(furthest) {
            let value = draw.mul_add(self.scale, self.offset);
            let shifted = value + ROUNDER;
            *slices = shifted.bitcast::<u64x8<S>>() - ROUNDER.to_bits();
            *furthest = furthest.max((value - (shifted - ROUNDER)).abs());
        }
        words
    }

    #[inline(always)]
    fn draws<S: Simd, V: Lanes<S>>(self, words: Words<S, V>) -> [f64x8<S>; 4] {
        let words = words.parts();
        let mut all = [f64x8::splat(words[0].token(), 0.0); 4];
        let draws = &mut all[..words.len()];
        for (draw, &word) in draws.iter_mut().zip(words) {
            *draw = fraction(word);
        }
        if self.is_normal {
            to_quantiles(draws);
        } else {
            for draw in draws {
                *draw = log(*draw);
            }
        }
        all
    }
}

#[inline(always)]
fn fraction<S: Simd>(word: u64x8<S>) -> f64x8<S> {
    (word >> 12 | 1f64.to_bits()).bitcast::<f64x8<S>>() - (1.0 - f64::EPSILON / 2.0)
}

/// Few draws are in a tail, and those are slow. So each round takes one from any of the vectors
/// into each element, and one round is nearly always enough.
#[inline(always)]
fn to_quantiles<S: Simd>(draws: &mut [f64x8<S>]) {
    let one = f64x8::splat(draws[0].token(), 1.0);
    let mut waiting = [one; 4];
    let waiting = &mut waiting[..draws.len()];
    for (draw, p) in draws.iter_mut().zip(waiting.iter_mut()) {
        let offset = *draw - 0.5;
        (*p, *draw) = (
            draw.min(1.0 - *draw),
            offset * ratio(&NORMAL_CENTRE, offset * offset),
        );
        // A factor, as Rust 1.95 miscompiles `copysign` within a `select` for AVX-512.
        let sign = offset.simd_lt(0.0).select(one, -one);
        *draw = p.simd_lt(NORMAL_TAIL).select(sign, *draw);
    }
    let mut least = least_of(waiting);
    loop {
        let lower_tail = ratio(&NORMAL_TAILS, (log(least) * -2.0).sqrt());
        let is_tail = least.simd_lt(NORMAL_TAIL);
        for (draw, p) in draws.iter_mut().zip(waiting.iter_mut()) {
            let is_done = p.simd_eq(least) & is_tail;
            (*p, *draw) = (
                is_done.select(one, *p),
                is_done.select(lower_tail * *draw, *draw),
            );
        }
        least = least_of(waiting);
        if !least.simd_lt(NORMAL_TAIL).any_true() {
            return;
        }
    }
}

#[inline(always)]
fn least_of<S: Simd>(vectors: &[f64x8<S>]) -> f64x8<S> {
    let mut least = vectors[0];
    for &vector in &vectors[1..] {
        least = least.min(vector);
    }
    least
}

#[inline(always)]
fn ratio<S: Simd>([above, under]: &[[f64; 6]; 2], x: f64x8<S>) -> f64x8<S> {
    polynomial(above, x) / polynomial(under, x)
}

/// The highest power's term comes first.
#[inline(always)]
fn polynomial<S: Simd>(terms: &[f64], x: f64x8<S>) -> f64x8<S> {
    let mut sum = f64x8::splat(x.token(), terms[0]);
    for &term in &terms[1..] {
        sum = sum.mul_add(x, term);
    }
    sum
}

/// For `x = 2ᵉ m`, with `m` between √½ and √2, it is `e ln 2 + 2 artanh((m − 1) / (m + 1))`.
#[inline(always)]
fn log<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    const TWICE_ARTANH: [f64; 7] = [2. / 13., 2. / 11., 2. / 9., 2. / 7., 2. / 5., 2. / 3., 2.];
    const LEAST: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let bits = x.bitcast::<u64x8<S>>() + (1f64.to_bits() - LEAST);
    let m: f64x8<S> = ((bits & ((1 << 52) - 1)) + LEAST).bitcast();
    let e = (bits >> 52 | ROUNDER.to_bits()).bitcast::<f64x8<S>>() - (ROUNDER + 1023.0);
    let s = (m - 1.0) / (m + 1.0);
    polynomial(&TWICE_ARTANH, s * s).mul_add(s, e * std::f64::consts::LN_2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cakes::normal_quantile;
    use crate::seeds::{self, Stream, word};
    use fearless_simd::{Level, dispatch, i64x8};

    #[test]
    fn the_error_is_well_within_its_bound() {
        let exact = [
            ("normal:0:1", normal_quantile as fn(f64) -> f64),
            ("exponential:1", libm::log),
        ];
        for (values, exact) in exact {
            let rounded = Rounded::of(values.parse().unwrap()).unwrap();
            for state in 0..100_000 {
                // Shifted, a word reaches far into either tail.
                let (whole, small) = (word(state, 0), word(state, 0) >> (state % 64));
                assert_eq!(p_of(whole), seeds::fraction(&mut Stream::new(state)));
                for word in [whole, small, !small] {
                    for level in [Level::new(), Level::baseline()] {
                        let draw = dispatch!(level, simd => {
                            rounded.draws(Words::<_, i64x8<_>>::in_order(simd, &[word; 8]))[0][0]
                        });
                        let error = (draw - exact(p_of(word))).abs();
                        assert!(error < ERROR / 4.0, "{values} {word}: {error}");
                    }
                }
            }
        }
    }

    fn p_of(word: u64) -> f64 {
        ((word >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }
}
