//! Reads a deadline, as people write dates and times.

use crate::moment::Moment;
use cake_game::wording::quoted;
use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{ToSpan, Zoned};
use regex_lite::{Captures, Regex};
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

const EXAMPLE: &str = "2030-01-31 17:00 Europe/Berlin";
const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// The abbreviations that have one meaning, after a zone that uses them.
const ABBREVIATIONS: [(&str, &str); 9] = [
    ("Europe/London", "BST"),
    ("Europe/Lisbon", "WET WEST"),
    ("Europe/Berlin", "CET CEST"),
    ("Europe/Helsinki", "EET EEST"),
    ("America/New_York", "EST EDT"),
    ("America/Denver", "MST MDT"),
    ("America/Los_Angeles", "PST PDT"),
    ("Australia/Sydney", "AEST AEDT"),
    ("Asia/Tokyo", "JST"),
];

static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi) ^
        (?: (?<weekday> (?:mon|tue|wed|thu|fri|sat|sun) [a-z]* ) \.? ,? \s )?
        (?: (?<year>\d{4}) [-/.] (?<month>\d\d?) [-/.] (?<day>\d\d?)
          | (?<first>\d\d?) (?<mark>[-/.]) \s? (?<second>\d\d?) [-/.] \s? (?<last_year>\d{4})
          | (?: (?<day_before>\d\d?) (?:st|nd|rd|th|\.)? [\s-] (?:of\s)? )?
            (?<month_name>[a-z]{3,9}) \.? ,? [\s-]
            (?: (?<day_after>\d\d?) (?:st|nd|rd|th)? ,? \s )? (?<named_year>\d{4}) )
        (?: T | ,? \s (?:at\s)? )
        (?<hour>\d\d?) (?: [:.h] (?<minute>\d\d) (?: : (?<seconds>\d\d) (?:[.,]\d+)? )? )?
        (?: \s? (?<half>[ap]) \.? m \b \.? )?
        ,? \s? (?<zone>.*) $";
    Regex::new(pattern).expect("a valid pattern")
});
static OFFSET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?$").expect("a valid pattern")
});

/// A date and a time of day. Without a time zone, it is a time by this machine's clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Deadline {
    time: Zoned,
    has_zone: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum DeadlineError {
    #[error("{} is no date and time; write one such as {EXAMPLE}", quoted(.0))]
    Unreadable(String),
    #[error("{} may be on {} or on {}; write the year first, as in {EXAMPLE}", quoted(.0), .1[0], .1[1])]
    TwoDates(String, [Date; 2]),
    #[error("{} has the wrong day of the week, as {} is a {}", quoted(.0), .1, .1.strftime("%A"))]
    Weekday(String, Date),
    #[error("{} does not name one time zone for that day; write a name such as Europe/Berlin, or an offset such as +01:00", quoted(.0))]
    Zone(String),
    #[error("the clocks change at {}, so that time comes twice or never; give it with an offset such as +01:00", quoted(.0))]
    ClockChange(String),
    #[error(
        "the deadline {0} needs a time zone, as this machine may keep another time than your class; write it as in {EXAMPLE}"
    )]
    NoZone(String),
}

type Result<T> = std::result::Result<T, DeadlineError>;

impl Deadline {
    /// Reads a time that is in `zone`, unless it names its own.
    pub fn parse_in(text: &str, zone: Option<TimeZone>) -> Result<Self> {
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        let unreadable = || DeadlineError::Unreadable(text.clone());
        if let Ok(time) = text.parse::<Zoned>()
            && text.contains(':')
        {
            return Ok(Deadline {
                time,
                has_zone: true,
            });
        }
        let parts = SPELLING.captures(&text).ok_or_else(unreadable)?;
        let clock = clock_on(date_of(&parts, &text)?, &parts).ok_or_else(unreadable)?;
        let zone = match parts["zone"].trim_matches(['(', ')', '[', ']']) {
            "" => zone,
            name => Some(zone_on(clock, name).ok_or_else(|| DeadlineError::Zone(name.to_owned()))?),
        };
        let has_zone = zone.is_some();
        let time = zone
            .unwrap_or_else(TimeZone::system)
            .to_ambiguous_zoned(clock);
        if time.is_ambiguous() {
            return Err(DeadlineError::ClockChange(text));
        }
        let time = time.unambiguous().map_err(|_| unreadable())?;
        Ok(Deadline { time, has_zone })
    }

    /// Reads the name of a time zone, as a browser gives it.
    pub fn zone_named(name: &str) -> Result<TimeZone> {
        TimeZone::get(name).map_err(|_| DeadlineError::Zone(name.to_owned()))
    }

    pub fn moment(&self) -> Moment {
        Moment::of(self.time.timestamp())
    }

    pub fn zone(&self) -> &TimeZone {
        self.time.time_zone()
    }

    /// The time that clocks show in its zone.
    pub(crate) fn clock(&self) -> DateTime {
        self.time.datetime()
    }

    pub fn require_zone(&self) -> Result<()> {
        let clock = self.time.strftime("%Y-%m-%d %H:%M");
        (self.has_zone.then_some(())).ok_or_else(|| DeadlineError::NoZone(clock.to_string()))
    }
}

impl FromStr for Deadline {
    type Err = DeadlineError;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse_in(text, None)
    }
}

impl fmt::Display for Deadline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = match self.zone().iana_name() {
            Some("UTC") => "%A %-d %B %Y, %H:%M UTC",
            Some(_) => "%A %-d %B %Y, %H:%M (%Q)",
            None => "%A %-d %B %Y, %H:%M UTC%:z",
        };
        self.time.strftime(format).fmt(formatter)
    }
}

fn number<T: FromStr>(parts: &Captures, name: &str) -> Option<T> {
    parts.name(name)?.as_str().parse().ok()
}

/// The place, counted from 1, of the word among `names` that begins with `typed`.
fn place_among(names: &str, typed: &str) -> Option<i8> {
    let typed = typed.to_lowercase();
    let mut places = names.split(' ').zip(1..);
    places.find_map(|(name, place)| name.starts_with(&typed).then_some(place))
}

fn date_of(parts: &Captures, text: &str) -> Result<Date> {
    let date = |year, month: Option<i8>, day: Option<i8>| {
        Date::new(number(parts, year)?, month?, day?).ok()
    };
    let found = if let Some(name) = parts.name("month_name") {
        let day = number(parts, "day_before").xor(number(parts, "day_after"));
        date("named_year", place_among(MONTHS, name.as_str()), day)
    } else if let Some(mark) = parts.name("mark") {
        let [first, second] = ["first", "second"].map(|name| number(parts, name));
        let day_first = date("last_year", second, first);
        // A date with dots always has the day first.
        let month_first = date("last_year", first, second).filter(|_| mark.as_str() != ".");
        match day_first.zip(month_first) {
            Some((one, other)) if one != other => {
                return Err(DeadlineError::TwoDates(text.to_owned(), [one, other]));
            }
            _ => day_first.or(month_first),
        }
    } else {
        date("year", number(parts, "month"), number(parts, "day"))
    };
    let found = found.ok_or_else(|| DeadlineError::Unreadable(text.to_owned()))?;
    let weekday = Some(found.weekday().to_monday_one_offset());
    match parts.name("weekday") {
        Some(typed) if place_among(WEEKDAYS, typed.as_str()) != weekday => {
            Err(DeadlineError::Weekday(text.to_owned(), found))
        }
        _ => Ok(found),
    }
}

fn clock_on(date: Date, parts: &Captures) -> Option<DateTime> {
    let minute = number(parts, "minute");
    let second = number(parts, "seconds").unwrap_or(0);
    let hour: i8 = number(parts, "hour")?;
    let hour = match parts.name("half") {
        Some(_) if !(1..=12).contains(&hour) => return None,
        Some(half) if half.as_str().eq_ignore_ascii_case("p") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => minute.and(Some(hour))?,
    };
    if (hour, minute, second) == (24, Some(0), 0) {
        return DateTime::from(date).checked_add(1.day()).ok();
    }
    let time = jiff::civil::Time::new(hour, minute.unwrap_or(0), second, 0).ok()?;
    Some(date.to_datetime(time))
}

/// An abbreviation counts only in its own half of the year, as `EST` in July may mean either time.
fn zone_on(clock: DateTime, name: &str) -> Option<TimeZone> {
    let upper = name.to_uppercase();
    if matches!(&*upper, "Z" | "UTC" | "GMT") {
        return Some(TimeZone::UTC);
    }
    if let Some(offset) = OFFSET.captures(name) {
        let part = |place| offset.get(place).and_then(|it| it.as_str().parse().ok());
        let seconds: i32 = 3600 * part(2).unwrap_or(0) + 60 * part(3).unwrap_or(0);
        let seconds = if &offset[1] == "-" { -seconds } else { seconds };
        return Some(TimeZone::fixed(Offset::from_seconds(seconds).ok()?));
    }
    if name.contains('/') {
        return TimeZone::get(&name.replace(' ', "_")).ok();
    }
    let has_name = |(_, names): &(&str, &str)| names.split(' ').any(|one| one == upper);
    let zone = TimeZone::get(ABBREVIATIONS.into_iter().find(has_name)?.0).ok()?;
    let in_use = zone.to_zoned(clock).ok()?.strftime("%Z").to_string();
    (in_use == upper).then_some(zone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_spellings_give_one_moment() {
        for text in [
            "2030-01-31 17:00+01:00",
            " 2030-01-31T16:00:00.9Z",
            "2030-01-31T17:00[Europe/Berlin]",
            "2030/1/31 17.00 europe/berlin",
            "31.01.2030, 17:00 CET",
            "31/01/2030 17h00 UTC+1",
            "01/31/2030 11:00\u{202f}AM America/New_York",
            "31-01-2030 11:00 America/New York",
            "Thursday, 31 January 2030, 5:00 PM (Europe/Paris)",
            "Thu Jan 31st, 2030 at 8am PST",
            "31-Jan-2030 4 p.m. GMT",
            "31st of January 2030 21:30 +0530",
            "2030-01-31 24:00 +08:00",
        ] {
            let deadline: Deadline = text.parse().expect(text);
            assert_eq!(deadline.moment().in_utc(), "2030-01-31T16:00:00Z", "{text}");
            assert!(deadline.require_zone().is_ok());
            let shown: Deadline = deadline.to_string().parse().expect(text);
            assert_eq!(shown.moment(), deadline.moment());
        }
    }

    #[test]
    fn what_has_no_reading_or_two_is_refused_with_the_cause() {
        for (text, part) in [
            ("2030-01-31", "no date and time"),
            ("2030-01-31[Europe/Berlin]", "no date and time"),
            ("2030-01-31 17", "no date and time"),
            ("2030-02-30 17:00", "no date and time"),
            ("2030-01-31 13:00 pm", "no date and time"),
            ("", "no date and time"),
            ("01/02/2030 17:00 UTC", "on 2030-02-01 or on 2030-01-02"),
            ("Friday 31 January 2030 17:00", "is a Thursday"),
            ("2030-01-31 17:00[Mars]", "time zone"),
            ("2030-07-31 17:00 EST", "time zone"),
            ("2030-01-31 17:00 IST", "time zone"),
            ("2030-10-27 02:30 Europe/Berlin", "twice or never"),
        ] {
            let error = text.parse::<Deadline>().expect_err(text).to_string();
            assert!(error.contains(part), "{text}: {error}");
        }
        let local: Deadline = "2030-01-31 17:00".parse().unwrap();
        assert!(local.require_zone().is_err());
    }
}
