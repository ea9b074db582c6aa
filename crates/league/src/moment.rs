//! A time by the server's clock.

use cake_game::wording::quoted;
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned, civil};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A time to the second. JSON has it in UTC, as `2026-01-31T12:00:00Z`; people see it in the machine's time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Moment(Timestamp);

#[derive(Debug, thiserror::Error)]
#[error(
    "{} is no date and time, or not a single one; write one such as 2030-01-31 17:00, or 2030-01-31 17:00+01:00 with its offset",
    quoted(typed)
)]
pub struct MomentError {
    typed: String,
}

impl Moment {
    pub fn now() -> Self {
        Self::of(Timestamp::now())
    }

    fn of(time: Timestamp) -> Self {
        Moment(Timestamp::from_second(time.as_second()).unwrap_or(time))
    }

    /// The result is negative if `self` is the earlier.
    pub fn seconds_since(self, other: Moment) -> i64 {
        self.0.as_second() - other.0.as_second()
    }
}

/// A time without an offset, and without a zone in brackets, is in the machine's time zone.
impl FromStr for Moment {
    type Err = MomentError;

    fn from_str(text: &str) -> Result<Self, MomentError> {
        let text = text.trim();
        let local = || {
            let time = TimeZone::system().to_ambiguous_timestamp(text.parse::<civil::DateTime>()?);
            time.unambiguous()
        };
        let time = match text.contains('[') {
            true => text.parse::<Zoned>().map(|time| time.timestamp()),
            false => text.parse().or_else(|_| local()),
        };
        // A date alone could mean either of its midnights.
        match time {
            Ok(time) if text.contains(':') => Ok(Self::of(time)),
            _ => Err(MomentError {
                typed: text.to_owned(),
            }),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.0.to_zoned(TimeZone::system());
        write!(formatter, "{}", local.strftime("%Y-%m-%d %H:%M:%S %Z"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_give_one_moment_and_a_date_alone_gives_none() {
        let json = |text: &str| serde_json::json!(text.parse::<Moment>().unwrap());
        for text in ["2030-01-31 17:00+01:00", " 2030-01-31T16:00:00.9Z"] {
            assert_eq!(json(text), "2030-01-31T16:00:00Z");
        }
        let [five, six] =
            ["2030-01-31 17:00", "2030-01-31T18:00"].map(|text| text.parse::<Moment>().unwrap());
        assert_eq!(six.seconds_since(five), 3600);
        for text in [
            "2030-01-31",
            "31/01/2030 17:00",
            "2030-02-30 17:00",
            "2030-01-31 17:00[Mars]",
            "",
        ] {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }
}
