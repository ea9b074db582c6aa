//! A second mark of a program, wider than its hash, which shows a change to a file that it uses
//! and does not list.
//!
//! It has two parts. The first covers the files that the program seems to use: what its command
//! names, all of a folder that is its own, and whatever those files mention in turn. The second
//! covers the files around the bots that none of them seems to use.

mod mentions;

use super::snapshot::normalize;
use crate::bots::file::Program;
use crate::bots::identity::{self, Hasher, is_ignored, short};
use mentions::Mentions;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fs::{File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Files and folders of one bot, and of the rest; and the entries of one folder.
const MAX_PATHS: usize = 2_000;
/// Of one bot. Past it, a file counts by its size and time.
const MAX_HASHED_BYTES: u64 = 64 << 20;
/// Of one bot: what is searched for mentions.
const MAX_SEARCHED_BYTES: u64 = 2 << 20;
/// The second part, where there are too many files.
const UNKNOWN: &str = "unknown";

/// Of files that runs, reports and people leave beside bots. They count only if a bot names them.
const NO_INPUT: [&str; 15] = [
    "db",
    "db-wal",
    "db-shm",
    "db-journal",
    "lock",
    "part",
    "log",
    "out",
    "err",
    "html",
    "svg",
    "png",
    "md",
    "pdf",
    "wasm",
];
/// Of files that name no others.
const DATA: [&str; 9] = [
    "txt", "csv", "tsv", "dat", "npy", "npz", "pkl", "jar", "zip",
];

/// What two fingerprints of a bot with one hash tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Likeness {
    Same,
    /// A file that it uses has changed.
    Changed,
    /// A file near it has changed, which no bot seems to use.
    NearbyChange,
    /// What it seems to use is the same, but not every file near it was looked at.
    TooManyFiles,
}

impl Likeness {
    pub fn of(earlier: &str, now: &str) -> Likeness {
        let [earlier, now] = [earlier, now].map(|mark| mark.split_once('-').unwrap_or((mark, "")));
        if earlier.0 != now.0 {
            Likeness::Changed
        } else if earlier.1 == UNKNOWN || now.1 == UNKNOWN {
            Likeness::TooManyFiles
        } else if earlier.1 != now.1 {
            Likeness::NearbyChange
        } else {
            Likeness::Same
        }
    }
}

pub fn of_all<'a>(
    bots_file: &Path,
    programs: impl Iterator<Item = (&'a String, &'a Program)>,
    hasher: &mut Hasher,
) -> BTreeMap<String, String> {
    let bots_file = normalize(bots_file);
    let folder = bots_file.parent().unwrap_or(Path::new("/"));
    let bots: Vec<_> = programs
        .map(|(name, program)| (name, program, roots(folder, program)))
        .collect();
    let mut survey = Survey {
        bots_file: &bots_file,
        folder,
        roots: bots.iter().flat_map(|(.., roots)| roots.clone()).collect(),
        entries: HashMap::new(),
    };
    let uses: Vec<Uses> = (bots.iter())
        .map(|(_, program, roots)| survey.follow(program, roots))
        .collect();
    let rest = survey.rest(&uses);
    let mut fingerprints = BTreeMap::new();
    for ((name, program, _), uses) in bots.into_iter().zip(uses) {
        let fingerprint = if program.sandbox {
            // It can read only what its hash covers.
            "sandboxed".to_owned()
        } else {
            let rest = rest.as_deref().filter(|_| !uses.is_partial);
            let own = digest(folder, &uses.files, hasher, MAX_HASHED_BYTES);
            format!("{own}-{}", rest.unwrap_or(UNKNOWN))
        };
        fingerprints.insert(name.clone(), fingerprint);
    }
    fingerprints
}

/// Its `files`, and the paths and Java classes within the words of its command.
fn roots(folder: &Path, program: &Program) -> BTreeSet<PathBuf> {
    let parts = |word: &String| {
        let parts = word.split(|c: char| c.is_whitespace() || ":=;&|'\"".contains(c));
        // A class path may end in `*`.
        let parts = parts
            .map(|part| part.trim_end_matches('*'))
            .chain([word.as_str()]);
        parts
            .filter(|part| !part.is_empty())
            .map(PathBuf::from)
            .collect::<Vec<_>>()
    };
    let mut written = Mentions::default();
    written.add_command(&program.command);
    let named = program.command.iter().flat_map(parts);
    let named: Vec<PathBuf> = named
        .filter(|path| !written.only_writes(&folder.join(path)))
        .collect();
    let class_path = named.iter().filter(|path| folder.join(path).is_dir());
    let classes = class_path
        .map(PathBuf::as_path)
        .chain([folder])
        .flat_map(|place| {
            named
                .iter()
                .map(move |class| place.join(class.to_string_lossy().replace('.', "/") + ".class"))
        });
    let paths = identity::roots(folder, program)
        .into_iter()
        .chain(named.clone())
        .chain(classes);
    let paths = paths.map(|path| normalize(&folder.join(path)));
    paths
        .filter(|path| is_near(folder, path) && path.exists())
        .collect()
}

/// Not a part of the system, such as an interpreter, nor a folder that holds all bots.
fn is_near(folder: &Path, path: &Path) -> bool {
    let system = [
        "/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr",
    ];
    let is_system = system.iter().any(|top| path.starts_with(top));
    !folder.starts_with(path) && (path.starts_with(folder) || !is_system)
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| among.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

/// What one bot seems to use.
#[derive(Default)]
struct Uses {
    files: BTreeMap<PathBuf, Metadata>,
    /// Those taken whole.
    folders: BTreeSet<PathBuf>,
    /// Where what it mentions is looked for.
    places: BTreeSet<PathBuf>,
    mentions: Mentions,
    searched_bytes: u64,
    is_partial: bool,
}

struct Survey<'a> {
    bots_file: &'a Path,
    folder: &'a Path,
    /// Of all bots.
    roots: BTreeSet<PathBuf>,
    /// By folder, sorted. `None` if there are too many.
    entries: HashMap<PathBuf, Option<Rc<[PathBuf]>>>,
}

impl Survey<'_> {
    fn entries(&mut self, folder: &Path) -> Option<Rc<[PathBuf]>> {
        let read = || {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let mut paths: Vec<PathBuf> = entries
                .take(MAX_PATHS + 1)
                .map(|entry| entry.path())
                .collect();
            if paths.len() > MAX_PATHS {
                return None;
            }
            paths.retain(|path| path != self.bots_file && !is_ignored(&name_of(path)));
            paths.sort();
            Some(paths.into())
        };
        self.entries
            .entry(folder.to_owned())
            .or_insert_with(read)
            .clone()
    }

    fn follow(&mut self, program: &Program, roots: &BTreeSet<PathBuf>) -> Uses {
        let mut uses = Uses::default();
        uses.mentions.add_command(&program.command);
        uses.places.insert(self.folder.to_owned());
        let interpreter = Path::new(&program.command[0]);
        let is_interpreter =
            |path: &Path| path == interpreter && !path.starts_with(self.folder) && roots.len() > 1;
        let mut found: Vec<PathBuf> = roots
            .iter()
            .filter(|path| !is_interpreter(path))
            .cloned()
            .collect();
        // Whole folders come last, so that a huge one does not hide a file that is named.
        let mut whole: VecDeque<PathBuf> = (found.iter().filter_map(|root| root.parent()))
            .filter(|parent| parent.starts_with(self.folder))
            .map(Path::to_owned)
            .collect();
        let mut seen = BTreeSet::new();
        loop {
            for path in std::mem::take(&mut found) {
                if seen.len() == MAX_PATHS {
                    uses.is_partial = true;
                    return uses;
                }
                match path.metadata() {
                    _ if !seen.insert(path.clone()) => {}
                    Ok(metadata) if metadata.is_file() => uses.add_file(path, metadata),
                    Ok(metadata) if metadata.is_dir() => {
                        uses.places.insert(path.clone());
                        whole.push_back(path);
                    }
                    _ => {}
                }
            }
            found = self.mentioned(&mut uses);
            found.retain(|path| !seen.contains(path));
            if found.is_empty() {
                if whole.is_empty() {
                    return uses;
                }
                for folder in std::mem::take(&mut whole) {
                    if self.is_own(&folder, roots) && uses.folders.insert(folder.clone()) {
                        let entries = self.entries(&folder);
                        uses.is_partial |= entries.is_none();
                        let entries = entries.iter().flat_map(|entries| entries.iter());
                        found.extend(entries.filter(|path| !uses.is_output(path)).cloned());
                    }
                }
            }
        }
    }

    /// Whether a folder holds nothing of another bot's that is not also this one's.
    fn is_own(&self, folder: &Path, own_roots: &BTreeSet<PathBuf>) -> bool {
        let mut others = self.roots.difference(own_roots);
        is_near(self.folder, folder) && !others.any(|root| root.starts_with(folder))
    }

    fn mentioned(&mut self, uses: &mut Uses) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for place in &uses.places {
            let entries = self.entries(place);
            uses.is_partial |= entries.is_none();
            let is_mentioned = |path: &&PathBuf| {
                let name = name_of(path);
                (uses.mentions.reads(&name) && !is_log(path))
                    || (uses.mentions.imports(&name) && !uses.is_output(path))
            };
            found.extend(
                entries
                    .iter()
                    .flat_map(|entries| entries.iter())
                    .filter(is_mentioned)
                    .cloned(),
            );
        }
        // Paths that leave the folders in which names are looked for.
        let leaving = uses
            .mentions
            .paths
            .iter()
            .filter(|path| path.starts_with(['/', '.']));
        for path in leaving.take(MAX_PATHS / 20) {
            let places = uses.places.iter().take(MAX_PATHS / 20);
            let paths = places.map(|place| normalize(&place.join(path)));
            found.extend(
                paths.filter(|path| is_near(self.folder, path) && !is_log(path) && path.exists()),
            );
        }
        found
    }

    /// A digest of the files in the bots' folder that none of them uses or writes, by size and time.
    fn rest(&mut self, all: &[Uses]) -> Option<String> {
        let mut files = BTreeMap::new();
        let (mut folders, mut count) = (vec![self.folder.to_owned()], 0);
        while let Some(folder) = folders.pop() {
            for path in self.entries(&folder)?.iter() {
                let is_claimed = |uses: &Uses| {
                    uses.files.contains_key(path)
                        || uses.folders.contains(path)
                        || uses.mentions.only_writes(path)
                };
                if all.iter().any(is_claimed) || is_no_input(path) {
                    continue;
                }
                count += 1;
                match path.metadata() {
                    _ if count > MAX_PATHS => return None,
                    Ok(found) if found.is_dir() => folders.push(path.clone()),
                    // An empty file may be where a shell has sent this very run's output.
                    Ok(found) if found.is_file() && found.len() > 0 && !is_ours(path) => {
                        files.insert(path.clone(), found);
                    }
                    _ => {}
                }
            }
        }
        Some(digest(self.folder, &files, &mut Hasher::default(), 0))
    }
}

impl Uses {
    fn add_file(&mut self, path: PathBuf, metadata: Metadata) {
        if !has_extension(&path, &DATA)
            && self.searched_bytes + metadata.len() <= MAX_SEARCHED_BYTES
        {
            self.searched_bytes += metadata.len();
            self.mentions
                .add_file(&path, &beginning(&path, metadata.len()));
        }
        self.places.extend(path.parent().map(Path::to_owned));
        self.files.insert(path, metadata);
    }

    fn is_output(&self, path: &Path) -> bool {
        is_no_input(path) || self.mentions.only_writes(path) || is_ours(path)
    }
}

fn is_log(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    has_extension(path, &["log"])
        || ["log", "logs", "log.txt", "debug.txt"].contains(&name.as_str())
}

fn is_no_input(path: &Path) -> bool {
    has_extension(path, &NO_INPUT) || is_log(path)
}

/// A store, or a report, under any name.
fn is_ours(path: &Path) -> bool {
    let signs: [&[u8]; 4] = [
        b"Cake Arena ",
        b"SQLite format 3\0",
        b"{\"schema\":",
        b"first,second,",
    ];
    let beginning = if path.is_file() {
        beginning(path, 16)
    } else {
        Vec::new()
    };
    signs.iter().any(|sign| beginning.starts_with(sign))
}

/// Empty if it cannot be read.
fn beginning(path: &Path, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    bytes
}

/// Files count by their contents as far as `bytes_left` goes, and otherwise by size and time.
fn digest(
    folder: &Path,
    files: &BTreeMap<PathBuf, Metadata>,
    hasher: &mut Hasher,
    mut bytes_left: u64,
) -> String {
    let mut hash = Sha256::new();
    for (path, found) in files {
        hash.update(
            path.strip_prefix(folder)
                .unwrap_or(path)
                .as_os_str()
                .as_encoded_bytes(),
        );
        hash.update([0]);
        if let Some(left) = bytes_left.checked_sub(found.len())
            && let Ok(digest) = hasher.of_file(path.clone(), found)
        {
            bytes_left = left;
            hash.update(digest);
        } else {
            hash.update(format!(
                "{} {} {};",
                found.len(),
                found.mtime(),
                found.mtime_nsec()
            ));
        }
    }
    short(&hash.finalize())
}
