//! Canvas names each file `name_[LATE_]userid_fileid_original.ext`.

use super::student::Work;
use super::{Item, Reading, Student, pattern};
use crate::outcome::Lateness;
use cake_game::wording::quoted;
use cake_plan::players::Unplayable;
use cake_runner::bots::entry::{Content, HandInFiles};
use regex_lite::Regex;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::LazyLock;

/// An anonymous download has no names, and ids such as `anon_Ab3dE`.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ (?: (?<name>[^A-Z\s.-]*?) _ )?? (?<late>LATE_|late_)? (?<id>\d+|anon_[A-Za-z0-9]{5})
          _ (?: \d+_ (?<file>.+) | (?:text|link)\.html ) $",
    )
});
/// Canvas adds a number, or in the end a UUID, to the name of a file that it has had before.
static REPEAT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<stem>.+?)(?:-\d{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})+(?<end>\.[^.]+)$",
    )
});

/// How many items have Canvas's names. None has, if one id comes with two students' names.
pub fn count_named(items: &[Item]) -> usize {
    let mut names = HashMap::new();
    let mut count = 0;
    for parts in items.iter().filter_map(|item| NAME.captures(&item.name)) {
        let name = parts.name("name").map(|name| name.as_str());
        if name.is_none() && !parts["id"].starts_with("anon") {
            continue;
        }
        if *names.entry(parts["id"].to_owned()).or_insert(name) != name {
            return 0;
        }
        count += 1;
    }
    count
}

pub fn read(items: Vec<Item>) -> Reading {
    let mut reading = Reading::default();
    let mut by_id = BTreeMap::<String, (Student, Vec<(String, PathBuf)>)>::new();
    for item in items {
        let Some(parts) = NAME.captures(&item.name) else {
            reading.strays.push(item);
            continue;
        };
        let name = parts.name("name").map_or("", |name| name.as_str());
        let new = || (Student::named(name, &parts["id"]), Vec::new());
        let (student, files) = by_id.entry(parts["id"].to_owned()).or_insert_with(new);
        student.lateness = match parts.name("late") {
            Some(_) => Lateness::Late { seconds: None },
            None => Lateness::InTime,
        };
        files
            .extend((parts.name("file")).map(|file| (file.as_str().to_owned(), item.path.clone())));
    }
    for (student, files) in by_id.into_values() {
        let files = as_first_named(&files);
        let mut student = student.with_loose_files(&files);
        if let Some(doubt) = doubt_about_versions(&student.work, &files) {
            student.work = Work::NoBot(doubt, HandInFiles::read_loose(&files).ok());
        }
        reading.students.push(student);
    }
    reading
}

fn first_name(name: &str) -> String {
    REPEAT.replace(name, "$stem$end").into_owned()
}

/// `mine.py` and `mine-1.py` were both uploaded as `mine.py`, so that name decides nothing.
fn doubt_about_versions(work: &Work, files: &[(String, PathBuf)]) -> Option<Unplayable> {
    let Work::Bot(Content::Bundle(bundle)) = work else {
        return None;
    };
    let main = bundle.main();
    let (other, _) = files
        .iter()
        .find(|(name, _)| name != main && first_name(name) == main)?;
    Some(Unplayable::Other(format!(
        "{} and {} are two uploads of the same name, and either could be the bot",
        quoted(main),
        quoted(other)
    )))
}

/// Takes Canvas's `-1` from each name, or a bot could not import its helpers. A name stays if another
/// file would get the same, or mentions it.
fn as_first_named(files: &[(String, PathBuf)]) -> Vec<(String, PathBuf)> {
    let is_renamed = |(name, _): &(String, PathBuf)| REPEAT.is_match(name);
    let read = (files.iter().any(is_renamed)).then(|| HandInFiles::read_loose(files).ok());
    let read = read.flatten();
    let is_mentioned = |name: &str| {
        let mut others = read
            .iter()
            .flat_map(HandInFiles::files)
            .filter(|(path, _)| *path != name);
        others.any(|(_, contents)| String::from_utf8_lossy(contents).contains(name))
    };
    let restored = |(name, path): &(String, PathBuf)| {
        let first = first_name(name);
        let rivals = files.iter().filter(|(other, _)| first_name(other) == first);
        match first == *name || rivals.count() > 1 || is_mentioned(name) {
            true => (name.clone(), path.clone()),
            false => (first, path.clone()),
        }
    };
    files.iter().map(restored).collect()
}
