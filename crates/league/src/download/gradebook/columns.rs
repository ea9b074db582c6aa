//! What the columns of each course system's gradebook mean.

use super::super::{Layout, pattern};
use super::GradebookError;
use crate::outcome::{Lateness, decimal};
use cake_plan::input::Row;
use regex_lite::Regex;
use std::sync::LazyLock;

/// Canvas heads an assignment's column `Title (1234)`.
static CANVAS_COLUMN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?<title>.*?)\s*\(\d+\)$"));
/// Blackboard heads it `Title [Total Pts: 100 Score] |1234`. A column of sums has `up to` before its points.
static BLACKBOARD_COLUMN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<title>.*?)\s*\[[^\[\]:]*:\s*(?<points>[\d.,]+)[^\[\]]*\]\s*(?:\|\d+)?$")
});
/// Points may have their thousands grouped, if decimals follow. `1,000` alone has two readings.
static POINTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:(?<whole>\d+(?:\D\d{3})*)[.,](?<cents>\d\d?)|(?<plain>\d+(?:\.\d{4,})?))$")
});
/// Moodle's status has a part such as `2 days 3 hours late`.
static MOODLE_LATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"((?:\d+ [a-z]+ )+)late\b"));

/// The headings of the columns that may name a student in another system.
const OTHER_NAMES: [&str; 8] = [
    "sis user id",
    "sis login id",
    "id number",
    "student id",
    "sid",
    "username",
    "email",
    "email address",
];

pub struct Columns {
    pub system: Layout,
    pub headings: Row,
    /// The column by which the system knows a student.
    pub key: usize,
}

/// The column that takes the marks.
pub struct MarkColumn {
    pub place: usize,
    /// The text of its full marks, unless each row has its own.
    points: String,
}

fn place_in(row: &Row, heading: &str) -> Option<usize> {
    row.cells().position(|cell| cell.to_lowercase() == heading)
}

impl Columns {
    /// Moodle translates its headings. If its download is marked, a row with the column `named` will do.
    pub fn of(row: &Row, download: Layout, named: Option<&str>) -> Option<Self> {
        let place = |heading: &str| place_in(row, heading);
        let has = |headings: &[&str]| headings.iter().any(|heading| place(heading).is_some());
        let has_named = named.is_some_and(|named| place(&named.to_lowercase()).is_some());
        let (system, key) = if has(&["id"]) && has(&["student", "lastname"]) {
            (Layout::Canvas, place("id")?)
        } else if has(&["identifier"]) && has(&["grade"]) {
            (Layout::Moodle, place("identifier")?)
        } else if has(&["total score"]) && has(&["email"]) {
            (Layout::Gradescope, place("email")?)
        } else if has(&["username"]) && has(&["last name"]) {
            (Layout::Blackboard, place("username")?)
        } else if download == Layout::Moodle && has_named {
            (Layout::Moodle, 0)
        } else {
            return None;
        };
        let headings = row.clone();
        Some(Columns {
            system,
            headings,
            key,
        })
    }

    fn place(&self, heading: &str) -> Option<usize> {
        place_in(&self.headings, heading)
    }

    /// The row's cell under the first of these headings that the table has.
    fn cell<'a>(&self, row: &'a Row, headings: &[&str]) -> &'a str {
        let place = headings.iter().find_map(|heading| self.place(heading));
        place.map_or("", |place| row.cell(place))
    }

    /// Moodle's export of a whole course looks like Blackboard's, and has no participant's number.
    pub fn is_of_moodle_course(row: &Row) -> bool {
        let has = |heading| place_in(row, heading).is_some();
        has("id number") && has("email address") && !has("identifier")
    }

    /// Chooses the column that is `named`, or else the one that has one of `titles`, or else the only
    /// one for an assignment, unless that may hold the marks of another.
    pub fn of_marks(
        &self,
        named: Option<&str>,
        titles: &[&str],
        rows: &[Row],
    ) -> Result<MarkColumn, GradebookError> {
        let title_in = |heading: &'_ str| -> Option<String> {
            let lower = heading.to_lowercase();
            match self.system {
                Layout::Canvas => Some(CANVAS_COLUMN.captures(&lower)?["title"].to_owned()),
                Layout::Blackboard => Some(BLACKBOARD_COLUMN.captures(&lower)?["title"].to_owned()),
                _ => Some(lower).filter(|it| it == "grade" || it == "total score"),
            }
        };
        let headings = Vec::from_iter(self.headings.cells());
        let places = || 0..headings.len();
        let assignments =
            Vec::from_iter(places().filter(|&place| title_in(headings[place]).is_some()));
        let with_title = |title: &str| {
            let title = title.trim().to_lowercase();
            let has_it = |heading: &str| {
                heading.to_lowercase() == title || title_in(heading).as_ref() == Some(&title)
            };
            let found = Vec::from_iter(places().filter(|&place| has_it(headings[place])));
            <[usize; 1]>::try_from(found).ok().map(|[place]| place)
        };
        let is_free = |place: usize| {
            let has_mark =
                |row: &Row| !self.key_of(row).is_empty() && decimal(row.cell(place)).is_some();
            matches!(self.system, Layout::Moodle | Layout::Gradescope) || !rows.iter().any(has_mark)
        };
        let place = match (named, &assignments[..]) {
            (Some(named), _) => with_title(named).filter(|&place| place != self.key),
            (None, &[only]) if is_free(only) => Some(only),
            (None, _) => titles.iter().find_map(|title| with_title(title)),
        };
        let place = place.ok_or_else(|| GradebookError::WhichColumn {
            headings: assignments
                .iter()
                .map(|&place| headings[place].to_owned())
                .collect(),
        })?;
        let points = match self.system {
            Layout::Canvas => {
                // The last row above the students has them.
                let above = rows.iter().take_while(|row| self.key_of(row).is_empty());
                let of_points = above.last().filter(|row| !row.cell(0).is_empty());
                of_points.map(|row| row.cell(place).to_owned())
            }
            _ => BLACKBOARD_COLUMN
                .captures(headings[place])
                .map(|it| it["points"].to_owned()),
        };
        Ok(MarkColumn {
            place,
            points: points.unwrap_or_default(),
        })
    }

    /// The full marks in this row, if it has any. Moodle has them beside the grade, in any language.
    pub fn points(&self, row: &Row, marks: &MarkColumn) -> Result<Option<f64>, GradebookError> {
        let text = match self.system {
            Layout::Moodle if !self.cell(row, &["scale"]).is_empty() => self.cell(row, &["scale"]),
            Layout::Moodle => row.cell(self.place("maximum grade").unwrap_or(marks.place + 1)),
            Layout::Gradescope => self.cell(row, &["max points"]),
            _ => &marks.points,
        };
        if text.is_empty() {
            return Ok(None);
        }
        let points = POINTS
            .captures(text)
            .and_then(|parts| match parts.name("plain") {
                Some(plain) => plain.as_str().parse::<f64>().ok(),
                None => {
                    let whole = parts["whole"].replace(|c: char| !c.is_ascii_digit(), "");
                    format!("{whole}.{}", &parts["cents"]).parse().ok()
                }
            });
        let points = points.filter(|points| points.is_finite());
        let points = points.ok_or_else(|| GradebookError::Points(text.to_owned()))?;
        Ok(Some(points).filter(|&points| points > 0.0))
    }

    /// The text by which the system's download knows the student of this row. It is empty in any other row.
    pub fn key_of<'a>(&self, row: &'a Row) -> &'a str {
        let cell = row.cell(self.key);
        match self.system {
            _ if cell == self.headings.cell(self.key) => "",
            Layout::Moodle => cell.trim_start_matches(|c: char| !c.is_ascii_digit()),
            _ => cell,
        }
    }

    pub fn name(&self, row: &Row) -> String {
        let given = self.cell(row, &["first name", "firstname"]);
        let family = self.cell(row, &["last name", "lastname"]);
        let name = match self.cell(row, &["student", "full name", "name"]) {
            "" if self.place("identifier").is_none() && self.system == Layout::Moodle => {
                row.cell(1).to_owned()
            }
            "" => format!("{given} {family}"),
            name => name.to_owned(),
        };
        Vec::from_iter(name.split_whitespace()).join(" ")
    }

    pub fn email<'a>(&self, row: &'a Row) -> &'a str {
        let emails = ["email", "email address", "sis login id"].map(|it| self.cell(row, &[it]));
        emails
            .into_iter()
            .find(|it| it.contains('@'))
            .unwrap_or_default()
    }

    /// The id that `marks.csv` has for a student who handed nothing in.
    pub fn id<'a>(&self, row: &'a Row) -> &'a str {
        match self.system {
            Layout::Gradescope => self.cell(row, &["sid"]),
            _ => self.key_of(row),
        }
    }

    pub fn other_names<'a>(&self, row: &'a Row) -> [&'a str; 8] {
        OTHER_NAMES.map(|heading| self.cell(row, &[heading]))
    }

    /// Canvas lists a student of its own, with which teachers try their course.
    pub fn is_test_student(&self, row: &Row) -> bool {
        let name = self.name(row).to_lowercase();
        self.system == Layout::Canvas && matches!(&*name, "student, test" | "test student")
    }

    /// What Moodle's worksheet says of a hand-in that a teacher would want to know.
    pub fn remarks(&self, row: &Row) -> impl Iterator<Item = String> {
        let is_draft = self.cell(row, &["status"]).starts_with("Draft");
        let is_locked = self.cell(row, &["grade can be changed"]) == "No";
        let remarks = [
            is_draft.then_some("Moodle has this hand-in as a draft, which was never submitted."),
            is_locked.then_some("Moodle has locked this grade, so an upload does not change it."),
        ];
        remarks.into_iter().flatten().map(str::to_owned)
    }

    /// What the system says of lateness. It knows of extensions, and a deadline in the rules does not.
    pub fn lateness(&self, row: &Row) -> Option<Lateness> {
        match self.system {
            Layout::Moodle => moodle_lateness(self.cell(row, &["status"])),
            Layout::Gradescope => {
                let mut parts = self.cell(row, &["lateness (h:m:s)"]).split(':');
                let add =
                    |sum: i64, part: &str| sum.checked_mul(60)?.checked_add(part.parse().ok()?);
                parts.try_fold(0, add).map(Lateness::after)
            }
            _ => None,
        }
    }
}

fn moodle_lateness(status: &str) -> Option<Lateness> {
    let Some(found) = MOODLE_LATE.captures(status) else {
        return match status {
            _ if status.starts_with("Submitted") => Some(Lateness::InTime),
            _ if status.starts_with("Draft") => Some(Lateness::Draft),
            _ => None,
        };
    };
    // Moodle rounds down, so `1 day late` is somewhat more than a day.
    let mut seconds: i64 = 1;
    for part in Vec::from_iter(found[1].split_whitespace()).chunks(2) {
        let unit = match part.get(1)?.trim_end_matches('s') {
            "year" => 365 * 86_400,
            "day" => 86_400,
            "hour" => 3600,
            "min" => 60,
            "sec" => 1,
            _ => return None,
        };
        seconds = seconds.checked_add(part[0].parse::<i64>().ok()?.checked_mul(unit)?)?;
    }
    Some(Lateness::after(seconds))
}
