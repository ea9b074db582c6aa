//! How badly a strategy did.

use super::NO_VALUE;
use crate::error::find_variant;
use crate::{GameRules, InputError, Seat};
use std::str::FromStr;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Display, IntoStaticStr, VariantArray, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Measure {
    /// Its total over the cake's.
    #[default]
    Share,
    /// Its advantage at the end of the game.
    Margin,
    /// The points of margin that its moves lost against perfect play.
    Regret,
}

impl Measure {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// One game's numerator and denominator. Those of several games add up. The lower the
    /// quotient, the worse for `seat`, so regret is negated.
    #[inline]
    pub fn fraction(
        self,
        seat: Seat,
        rules: GameRules,
        totals: [i64; 2],
        regret: u128,
    ) -> [i64; 2] {
        match self {
            Measure::Share => [totals[seat.index()], totals[0] + totals[1]],
            Measure::Margin => [seat.sign() * rules.margin(totals), 1],
            Measure::Regret => [-i64::try_from(regret).unwrap_or(i64::MAX), 1],
        }
    }

    #[inline]
    pub fn add(sum: [i64; 2], fraction: [i64; 2]) -> [i64; 2] {
        [0, 1].map(|part| sum[part].saturating_add(fraction[part]))
    }

    #[inline]
    pub fn value([numerator, denominator]: [i64; 2]) -> f64 {
        match denominator {
            0 => NO_VALUE,
            _ => numerator as f64 / denominator as f64,
        }
    }
}

impl FromStr for Measure {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        find_variant("measure", text)
    }
}
