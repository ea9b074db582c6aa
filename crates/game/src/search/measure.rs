//! How badly a strategy did.

use super::NO_VALUE;
use crate::error::find_name;
use crate::{InputError, Seat};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// Its total over the cake's.
    #[default]
    Share,
    /// Its total minus the opponent's.
    Margin,
    /// The points of margin that its moves lost against perfect play.
    Regret,
}

impl Measure {
    const ALL: [Measure; 3] = [Measure::Share, Measure::Margin, Measure::Regret];

    pub fn name(self) -> &'static str {
        match self {
            Measure::Share => "share",
            Measure::Margin => "margin",
            Measure::Regret => "regret",
        }
    }

    /// One game's numerator and denominator. Those of several games add up. The lower the
    /// quotient, the worse for `seat`, so regret is negated.
    #[inline]
    pub fn fraction(self, seat: Seat, totals: [i64; 2], regret: u128) -> [i64; 2] {
        let [own, other] = [totals[seat.index()], totals[seat.other().index()]];
        match self {
            Measure::Share => [own, own + other],
            Measure::Margin => [own - other, 1],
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
        find_name("measure", text, &Self::ALL.map(Measure::name)).map(|index| Self::ALL[index])
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
