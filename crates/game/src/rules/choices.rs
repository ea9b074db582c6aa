//! The shape, the goal and the head start, and how users spell them.

use crate::error::{InputError, find_variant};
use crate::limits::MAX_HEAD_START;
use crate::wording::{grouped, quoted};
use std::fmt;
use std::str::FromStr;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Display,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    /// The first move takes any slice.
    #[default]
    Ring,
    /// Every move takes one of the two ends.
    Row,
}

impl Shape {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Shape {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        find_variant("shape", text)
    }
}

/// Which sum wins.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Goal {
    #[default]
    Most,
    Least,
}

impl Goal {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What a slice, or a sum of slices, is worth to the player who takes it.
    #[inline]
    pub fn worth(self, value: i64) -> i64 {
        match self {
            Goal::Most => value,
            Goal::Least => -value,
        }
    }
}

impl FromStr for Goal {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        find_variant("goal", text)
    }
}

/// Points in the second player's favour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeadStart {
    /// The number lies within plus and minus [`MAX_HEAD_START`].
    Points(i64),
    /// Each cake's margin under perfect play with no head start, so that perfect play draws.
    Fair,
}

impl Default for HeadStart {
    fn default() -> Self {
        HeadStart::Points(0)
    }
}

impl fmt::Display for HeadStart {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            HeadStart::Points(points) => points.fmt(formatter),
            HeadStart::Fair => formatter.pad("fair"),
        }
    }
}

impl FromStr for HeadStart {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("fair") {
            return Ok(HeadStart::Fair);
        }
        let shown = quoted(text);
        let limit = grouped(MAX_HEAD_START as u64);
        match text.parse::<i64>() {
            Ok(_) if text.len() > 1 && text.starts_with('0') => Err(InputError(format!(
                "{shown} is no head start; commas separate head starts, so write 1000 rather than 1,000"
            ))),
            Ok(points) if points.unsigned_abs() <= MAX_HEAD_START as u64 => {
                Ok(HeadStart::Points(points))
            }
            _ => Err(InputError(format!(
                "a head start is `fair`, or a whole number within ±{limit}; not {shown}"
            ))),
        }
    }
}
