//! From random words to slices. Only IEEE arithmetic and `libm` are used, as the platform's
//! logarithm differs between machines.

use super::Values;
use crate::seeds::{below, fraction};
use rand::Rng;

/// Up to this many equally likely values, 32 bits are enough for a slice.
pub(crate) const HALF_WORD_RANGE: u64 = 1 << 16;

pub(super) fn fill(values: Values, rng: &mut impl Rng, cake: &mut [i64]) {
    match values {
        Values::Uniform { low, high } => uniform(low, high.abs_diff(low) + 1, rng, cake),
        Values::Normal { mean, sd } => {
            cake.fill_with(|| nearest(mean + sd * normal_quantile(fraction(rng))));
        }
        Values::Exponential { mean } => {
            cake.fill_with(|| nearest(-mean * libm::log(fraction(rng))))
        }
        Values::Permutation => {
            for slice in 0..cake.len() {
                let other = below(rng, slice as u64 + 1) as usize;
                cake[slice] = cake[other];
                cake[other] = slice as i64 + 1;
            }
        }
    }
}

fn uniform(low: i64, range: u64, rng: &mut impl Rng, cake: &mut [i64]) {
    if range > HALF_WORD_RANGE {
        return cake.fill_with(|| low + below(rng, range) as i64);
    }
    for pair in cake.chunks_mut(2) {
        let word = rng.next_u64();
        for (slice, half) in pair.iter_mut().zip([word & 0xffff_ffff, word >> 32]) {
            *slice = low + ((half * range) >> 32) as i64;
        }
    }
}

/// Halves go away from zero.
fn nearest(value: f64) -> i64 {
    (value + 0.5f64.copysign(value)) as i64
}

/// Nearer than this to 0 or 1, the quantile is one ratio of polynomials, and elsewhere another.
pub(crate) const NORMAL_TAIL: f64 = 0.02425;
pub(crate) const NORMAL_CENTRE: [[f64; 6]; 2] = [
    [
        -39.69683028665376,
        220.9460984245205,
        -275.9285104469687,
        138.357751867269,
        -30.66479806614716,
        2.506628277459239,
    ],
    [
        -54.47609879822406,
        161.5858368580409,
        -155.6989798598866,
        66.80131188771972,
        -13.28068155288572,
        1.0,
    ],
];
pub(crate) const NORMAL_TAILS: [[f64; 6]; 2] = [
    [
        -0.007784894002430293,
        -0.3223964580411365,
        -2.400758277161838,
        -2.549732539343734,
        4.374664141464968,
        2.938163982698783,
    ],
    [
        0.0,
        0.007784695709041462,
        0.3224671290700398,
        2.445134137142996,
        3.754408661907416,
        1.0,
    ],
];

/// Acklam's rational approximation, whose relative error is about 10⁻⁹.
pub(crate) fn normal_quantile(p: f64) -> f64 {
    let ratio = |polynomials: [[f64; 6]; 2], x: f64| {
        let [above, under] =
            polynomials.map(|terms| terms.iter().fold(0.0, |sum, term| sum * x + term));
        above / under
    };
    let (offset, nearer_end) = (p - 0.5, p.min(1.0 - p));
    if nearer_end < NORMAL_TAIL {
        ratio(NORMAL_TAILS, (-2.0 * libm::log(nearer_end)).sqrt()).copysign(offset)
    } else {
        offset * ratio(NORMAL_CENTRE, offset * offset)
    }
}

#[cfg(test)]
mod tests {
    use super::normal_quantile;

    #[test]
    fn the_quantile_inverts_the_normal_distribution() {
        for step in -820..=500 {
            let z = f64::from(step) / 100.0;
            let p = libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0;
            assert!((normal_quantile(p) - z).abs() < 2e-8, "at {z}");
        }
    }
}
