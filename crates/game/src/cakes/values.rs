//! The distributions of slices' values, and their names.

use super::past_value_limit;
use crate::error::{InputError, find_name};
use crate::limits::MAX_VALUE;
use crate::wording::quoted;
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values {
    /// Both ends are included.
    Uniform { low: i64, high: i64 },
    /// Rounded to the nearest whole number, which may be negative.
    Normal { mean: f64, sd: f64 },
    /// Rounded to the nearest whole number.
    Exponential { mean: f64 },
    /// The numbers from 1 to the count of slices, shuffled.
    Permutation,
}

/// No draw lies further out than this many standard deviations, or this many means.
const NORMAL_REACH: f64 = 9.0;
const EXPONENTIAL_REACH: f64 = 37.0;

const NAMES: [&str; 4] = ["uniform", "normal", "exponential", "permutation"];
const FORMS: [&str; 4] = [
    "uniform:LOW..HIGH with whole numbers, such as uniform:1..100",
    "normal:MEAN:SD, such as normal:50:15",
    "exponential:MEAN, such as exponential:50",
    "permutation, with nothing after it",
];

impl Values {
    /// Refuses what cannot be drawn within the limits, and turns -0 into 0.
    pub(super) fn checked(self) -> Result<Values, InputError> {
        let refuse = |why: &str| Err(InputError(format!("{}: {why}", quoted(&self.to_string()))));
        match self {
            Values::Uniform { low, high } if low > high => {
                return refuse(&format!(
                    "the range is reversed; write uniform:{high}..{low}"
                ));
            }
            Values::Normal { sd, .. } if sd < 0.0 => {
                return refuse("the standard deviation cannot be negative");
            }
            Values::Exponential { mean } if mean <= 0.0 => {
                return refuse("the mean must be above 0");
            }
            _ => {}
        }
        if self.reach(1) <= MAX_VALUE as f64 {
            return Ok(match self {
                Values::Normal { mean, sd } => Values::Normal {
                    mean: mean + 0.0,
                    sd: sd + 0.0,
                },
                _ => self,
            });
        }
        Err(past_value_limit(format_args!(
            "the largest value of {}",
            quoted(&self.to_string())
        )))
    }

    /// No slice is further from 0 than this, rounded up.
    pub(crate) fn reach(self, slices: usize) -> f64 {
        match self {
            Values::Uniform { low, high } => low.unsigned_abs().max(high.unsigned_abs()) as f64,
            Values::Normal { mean, sd } => mean.abs() + NORMAL_REACH * sd,
            Values::Exponential { mean } => EXPONENTIAL_REACH * mean,
            Values::Permutation => slices as f64,
        }
    }

    /// The distribution's part of the cake function's key.
    pub(super) fn fingerprint(self) -> [u64; 3] {
        match self {
            Values::Uniform { low, high } => [0, low as u64, high as u64],
            Values::Normal { mean, sd } => [1, mean.to_bits(), sd.to_bits()],
            Values::Exponential { mean } => [2, mean.to_bits(), 0],
            Values::Permutation => [3, 0, 0],
        }
    }
}

fn whole(text: &str) -> Option<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    // A number too long for an i64 is well formed, and is refused for its size.
    match text.trim().parse::<i64>() {
        Ok(number) => Some(number),
        Err(error) if *error.kind() == PosOverflow => Some(i64::MAX),
        Err(error) if *error.kind() == NegOverflow => Some(i64::MIN),
        Err(_) => None,
    }
}

fn real(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

fn with_arguments(name: &str, arguments: Option<&str>) -> Option<Values> {
    Some(match name {
        "uniform" => {
            let (low, high) = arguments?.split_once("..")?;
            let high = high.strip_prefix('=').unwrap_or(high);
            Values::Uniform {
                low: whole(low)?,
                high: whole(high)?,
            }
        }
        "normal" => {
            let (mean, sd) = arguments?.split_once(':')?;
            Values::Normal {
                mean: real(mean)?,
                sd: real(sd)?,
            }
        }
        "exponential" => Values::Exponential {
            mean: real(arguments?)?,
        },
        _ => arguments.is_none().then_some(Values::Permutation)?,
    })
}

impl FromStr for Values {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let mut parts = text.splitn(2, ':');
        let index = find_name("distribution", parts.next().unwrap_or_default(), &NAMES)?;
        let malformed = || {
            InputError(format!(
                "cannot read {}; write {}",
                quoted(text),
                FORMS[index]
            ))
        };
        with_arguments(NAMES[index], parts.next())
            .ok_or_else(malformed)?
            .checked()
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Values::Uniform { low, high } => format!("uniform:{low}..{high}"),
            Values::Normal { mean, sd } => format!("normal:{mean}:{sd}"),
            Values::Exponential { mean } => format!("exponential:{mean}"),
            Values::Permutation => "permutation".to_owned(),
        })
    }
}
