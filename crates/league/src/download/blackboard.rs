//! Blackboard names each file `Title_username_attempt_date_original.ext`. Each attempt has a receipt,
//! whose name ends with the date and `.txt`.

use super::{Item, Reading, Student, pattern};
use crate::deadline::Deadline;
use crate::outcome::Lateness;
use cake_plan::input::read_bytes;
use cake_runner::bots::entry::is_document;
use jiff::civil::DateTime;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const RECEIPT_LIMIT_MIB: u64 = 1;

/// The word before the date is `attempt` in the language of the course.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<owner>.+?_.+?)_[^_]+_(?<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?<file>.+))$")
});
/// A receipt begins with a line such as `Name: Ada Lovelace (alovelace)`.
static AUTHOR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[^:]*:\s*(?<name>.*?)\s*\((?<username>[^()]+)\)\s*$"));

#[derive(Default)]
struct Attempt {
    receipt: String,
    /// Each file comes with the end of its name, which Blackboard made from the original.
    files: Vec<(String, Item)>,
}

pub fn has_name(item: &Item) -> bool {
    NAME.is_match(&item.name)
}

/// The times are those of the course's clocks, so they are compared with the deadline's clock.
pub fn read(items: Vec<Item>, deadline: Option<&Deadline>) -> Reading {
    let mut reading = Reading::default();
    let mut by_owner = BTreeMap::<String, BTreeMap<DateTime, Attempt>>::new();
    for item in items {
        let parts = NAME.captures(&item.name);
        let time_in = |text: &str| DateTime::strptime("%Y-%m-%d-%H-%M-%S", text).ok();
        let Some((time, parts)) = parts.and_then(|it| Some((time_in(&it["time"])?, it))) else {
            reading.strays.push(item);
            continue;
        };
        let attempts = by_owner.entry(parts["owner"].to_owned()).or_default();
        let attempt = attempts.entry(time).or_default();
        match parts.name("file") {
            Some(file) => attempt.files.push((file.as_str().to_owned(), item.clone())),
            None => attempt.receipt = receipt_at(&item.path),
        }
    }
    let lateness = |time: DateTime| {
        let seconds = deadline.map(|deadline| time.duration_since(deadline.clock()).as_secs());
        seconds.map_or(Lateness::Unknown, Lateness::after)
    };
    for (owner, attempts) in by_owner {
        // As in a live league, the last attempt in time counts, or else the last. A report
        // that was handed in by itself does not displace a bot.
        let rank = |(time, attempt): &(DateTime, Attempt)| {
            (
                attempt.files.iter().any(|(name, _)| !is_document(name)),
                !attempt.files.is_empty(),
                lateness(*time) == Lateness::InTime,
                *time,
            )
        };
        let count = attempts.len();
        let Some((time, attempt)) = attempts.into_iter().max_by_key(rank) else {
            continue;
        };
        let (title, mut student) = attempt.title_and_author(&owner);
        student.lateness = lateness(time);
        if count > 1 {
            let time = time.strftime("%-d %B %Y, %H:%M:%S");
            student
                .remarks
                .push(format!("Of {count} attempts, that of {time} counts."));
        }
        reading.title = Some(title.to_owned());
        reading
            .students
            .push(student.with_loose_files(&attempt.original_files()));
    }
    reading
}

/// A receipt that cannot be read is empty, and the files' names tell enough without it.
fn receipt_at(path: &Path) -> String {
    let is_regular = path.symlink_metadata().is_ok_and(|found| found.is_file());
    let file = is_regular.then(|| File::open(path).ok()).flatten();
    let bytes = file.and_then(|file| read_bytes(file, RECEIPT_LIMIT_MIB).ok());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

impl Attempt {
    /// `owner` is the title and the username. Either may hold a `_`, so the receipt says where they meet.
    fn title_and_author<'a>(&self, owner: &'a str) -> (&'a str, Student) {
        let author = AUTHOR.captures(self.receipt.lines().next().unwrap_or_default());
        let by_receipt = author.and_then(|author| {
            let title = owner.strip_suffix(&author["username"])?.strip_suffix('_')?;
            Some((title, Student::named(&author["name"], &author["username"])))
        });
        by_receipt.unwrap_or_else(|| {
            let (title, username) = owner.rsplit_once('_').unwrap_or_default();
            (title, Student::named("", username))
        })
    }

    /// A receipt has a line with each file's original name, above one with its name in the download.
    fn original_files(&self) -> Vec<(String, PathBuf)> {
        let value = |line: &str| Some(line.split_once(':')?.1.trim().to_owned());
        let values = Vec::from_iter(self.receipt.lines().map(value));
        let original = |(ending, item): &(String, Item)| {
            let pair = values
                .windows(2)
                .find(|pair| pair[1].as_ref() == Some(&item.name));
            let name = pair.and_then(|pair| pair[0].clone());
            let name = name.filter(|name| !name.is_empty() && !name.contains(['/', '\\']));
            (name.unwrap_or_else(|| ending.clone()), item.path.clone())
        };
        self.files.iter().map(original).collect()
    }
}
