//! A time by the server's clock.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A time to the second. JSON has it in UTC, as `2026-01-31T12:00:00Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Moment(Timestamp);

impl Moment {
    pub fn now() -> Self {
        Self::of(Timestamp::now())
    }

    pub(crate) fn of(time: Timestamp) -> Self {
        Moment(Timestamp::from_second(time.as_second()).unwrap_or(time))
    }

    /// The time as JSON and HTML have it.
    pub fn in_utc(self) -> String {
        self.0.to_string()
    }

    /// The result is negative if `self` is the earlier.
    pub fn seconds_since(self, other: Moment) -> i64 {
        self.0.as_second() - other.0.as_second()
    }
}

/// The time is shown in the machine's time zone, which is named.
impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.0.to_zoned(TimeZone::system());
        write!(formatter, "{}", local.strftime("%Y-%m-%d %H:%M:%S %Z"))
    }
}
