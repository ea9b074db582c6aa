//! Reads a class's hand-ins, as a course system gives them, into one [`Student`] for each person.
//!
//! Each layout has a file of its own, which knows that system's names for files. `gradebook` adds
//! what the system's export knows, and `adjustments` what the teacher has decided.

mod adjustments;
mod blackboard;
mod canvas;
mod gradebook;
mod gradescope;
mod moodle;
mod plain;
pub(crate) mod sources;
mod student;

pub use adjustments::{Adjusted, AdjustedStudentGone, AdjustmentsError};
pub use gradebook::{FilledGradebook, Gradebook, GradebookError};
pub use moodle::feedback_zip;
pub use student::Student;

use crate::deadline::DeadlineError;
use crate::outcome::Lateness;
use crate::rules::Rules;
use cake_runner::bots::entry::{EntryError, hand_ins, id_of, unpack_download, with_suffix};
use regex_lite::Regex;
use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

/// How the files of a download are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Layout {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
    /// Each file, folder or zip is one student's, and is named after them.
    Plain,
    /// The `sources.zip` of a live league.
    League,
}

impl Layout {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn title(self) -> &'static str {
        match self {
            Layout::Canvas => "Canvas",
            Layout::Moodle => "Moodle",
            Layout::Blackboard => "Blackboard",
            Layout::Gradescope => "Gradescope",
            Layout::Plain => "a plain folder",
            Layout::League => "a live league",
        }
    }
}

/// Each message is worded to follow the download's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error(transparent)]
    Files(#[from] EntryError),
    #[error("cannot make a temporary folder to unpack it in: {0}")]
    NoTempFolder(io::Error),
    #[error("it holds no hand-in")]
    Empty,
    #[error("it holds no hand-in that is named as {} names them", .0.title())]
    NotOfLayout(Layout),
    #[error("it holds bots.toml, which is a bots file and no hand-in; take it out")]
    BotsFile,
    #[error(
        "only {named} of its {all} files are named as Canvas names them. If it is a download from \
         Canvas, give `--layout canvas`. If each file is one student's, give `--layout plain`"
    )]
    MaybeCanvas { named: usize, all: usize },
    #[error("cannot read its {file}: {cause}")]
    Index { file: &'static str, cause: String },
    #[error(
        "its league has released marks under other rules than those of --rules; leave that out, and the league's are used"
    )]
    OtherRules,
    #[error(transparent)]
    Deadline(#[from] DeadlineError),
    #[error("the rules have a late penalty, and it does not say whether {entry} is late; {advice}")]
    UnknownLateness { entry: String, advice: &'static str },
}

type Result<T> = std::result::Result<T, DownloadError>;

pub struct Download {
    pub layout: Layout,
    /// The students come in the order of their entries' ids.
    pub students: Vec<Student>,
    /// The assignment's title, if the files' names have it.
    title: Option<String>,
    /// The rules of the live league that it comes from.
    rules: Option<Rules>,
}

/// A file or a folder at the top of a download.
#[derive(Clone)]
struct Item {
    name: String,
    path: PathBuf,
}

/// What one layout makes of a download's items.
#[derive(Default)]
struct Reading {
    students: Vec<Student>,
    /// The items that are not named as the layout has it.
    strays: Vec<Item>,
    title: Option<String>,
    rules: Option<Rules>,
}

impl Download {
    /// Reads a folder or a zip. The files in `passed_over` are no hand-ins, even if they lie among them.
    pub fn read(
        path: &Path,
        layout: Option<Layout>,
        rules: &Rules,
        passed_over: &[&Path],
    ) -> Result<Self> {
        let unpacked;
        let mut items = if path.is_file() {
            unpacked = tempfile::tempdir().map_err(DownloadError::NoTempFolder)?;
            unpack_download(path, unpacked.path())?;
            items_in(unpacked.path())?
        } else {
            items_in(path)?
        };
        let passed_over = Vec::from_iter(passed_over.iter().flat_map(|path| path.canonicalize()));
        items.retain(|item| !(item.path.canonicalize()).is_ok_and(|it| passed_over.contains(&it)));
        if let Some(inner) = wrapped_items(&items, path.is_file())? {
            items = inner;
        }
        let layout = layout.map_or_else(|| layout_of(&items), Ok)?;
        let reading = match layout {
            Layout::Canvas => canvas::read(items),
            Layout::Moodle => moodle::read(items),
            Layout::Blackboard => blackboard::read(items, rules.live.deadline.as_ref()),
            Layout::Gradescope => gradescope::read(items, rules.live.deadline.as_ref())?,
            Layout::League => sources::read(items)?,
            Layout::Plain => Reading {
                strays: items,
                ..Reading::default()
            },
        };
        let mut students = reading.students;
        if students.is_empty() && layout != Layout::Plain {
            return Err(DownloadError::NotOfLayout(layout));
        }
        students.extend(plain::read(reading.strays, layout)?);
        if students.is_empty() {
            return Err(DownloadError::Empty);
        }
        let mut download = Download {
            layout,
            students: Vec::new(),
            title: reading.title,
            rules: reading.rules,
        };
        download.add(students);
        Ok(download)
    }

    /// The rules to mark by: those that are `given`, or else a live league's own, or else the defaults.
    pub fn rules(&self, given: Option<Rules>) -> Result<Rules> {
        let has_released = self.students.iter().any(|it| it.released_mark.is_some());
        match (given, &self.rules) {
            (Some(given), Some(own)) if has_released && given.to_toml() != own.to_toml() => {
                Err(DownloadError::OtherRules)
            }
            (given, own) => Ok(given.or_else(|| own.clone()).unwrap_or_default()),
        }
    }

    /// Gives each new student an entry's id that nobody else has, and returns those ids in their order.
    fn add(&mut self, new: Vec<Student>) -> Vec<String> {
        let wanted = |student: &Student| id_of(&student.entry);
        let mut uses = HashMap::<String, usize>::new();
        for student in &new {
            *uses.entry(wanted(student)).or_default() += 1;
        }
        let mut taken =
            HashSet::<String>::from_iter(self.students.iter().map(|it| it.entry.clone()));
        let mut ids = Vec::new();
        for mut student in new {
            let plain = wanted(&student);
            let is_wanted_by_another = |id: &String| {
                uses.get(id)
                    .is_some_and(|&uses| uses > usize::from(*id == plain))
            };
            let mut id = plain.clone();
            while is_wanted_by_another(&id) || taken.contains(&id) {
                id = with_suffix(&id, student.own_mark().as_bytes());
            }
            taken.insert(id.clone());
            ids.push(id.clone());
            student.entry = id;
            self.students.push(student);
        }
        self.students.sort_by(|a, b| a.entry.cmp(&b.entry));
        ids
    }

    /// Refuses a late penalty that a course system's download could not be held to. Call it once the
    /// gradebook has been joined.
    pub fn check_lateness(&self, rules: &Rules) -> Result<()> {
        let advice = match self.layout {
            Layout::Moodle => "give the grading worksheet, exported in English, as --gradebook",
            Layout::Blackboard | Layout::Gradescope => "set `deadline` under [live] in the rules",
            _ => return Ok(()),
        };
        let is_unknown = |student: &&Student| {
            student.lateness == Lateness::Unknown && student.has_hand_in() && !student.is_stray
        };
        match self.students.iter().find(is_unknown) {
            Some(student) if rules.has_late_penalty() => Err(DownloadError::UnknownLateness {
                entry: student.entry.clone(),
                advice,
            }),
            _ => Ok(()),
        }
    }
}

fn items_in(folder: &Path) -> Result<Vec<Item>> {
    let item = |path: PathBuf| Item {
        name: (path.file_name().unwrap_or_default().to_string_lossy()).into_owned(),
        path,
    };
    Ok(hand_ins(folder)?.into_iter().map(item).collect())
}

/// The items of the one folder that holds the class, if there is such a folder. In a folder that the
/// user named, it may also be a single student's, so there its items must have a system's names.
fn wrapped_items(items: &[Item], is_zip: bool) -> Result<Option<Vec<Item>>> {
    let is_folder = |item: &&Item| item.path.symlink_metadata().is_ok_and(|it| it.is_dir());
    let is_of_league =
        |item: &&Item| item.name == sources::FOLDER && item.path.join(sources::INDEX).is_file();
    let folder = match items {
        [only] if !moodle::has_name(only) => Some(only),
        _ => items.iter().find(is_of_league),
    };
    let Some(folder) = folder.filter(is_folder) else {
        return Ok(None);
    };
    let inner = items_in(&folder.path)?;
    let is_of_a_system = layout_of(&inner).is_ok_and(|layout| layout != Layout::Plain);
    Ok((is_zip || is_of_a_system).then_some(inner))
}

fn layout_of(items: &[Item]) -> Result<Layout> {
    let has_file = |name: &str| items.iter().any(|item| item.name == name);
    let named = canvas::count_named(items);
    Ok(match items.len() {
        _ if has_file(sources::INDEX) => Layout::League,
        _ if has_file(gradescope::INDEX) => Layout::Gradescope,
        _ if items.iter().any(moodle::has_name) => Layout::Moodle,
        _ if items.iter().any(blackboard::has_name) => Layout::Blackboard,
        _ if named == 0 => Layout::Plain,
        all if 2 * named > all => Layout::Canvas,
        all => return Err(DownloadError::MaybeCanvas { named, all }),
    })
}

/// This is only for patterns that are written in this crate's source.
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}
