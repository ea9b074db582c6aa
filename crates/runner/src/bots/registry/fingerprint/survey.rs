//! Finds the files that each bot of a bots file seems to use.

use super::kinds::{beginning, is_data, is_log, is_no_input, is_ours, name_of};
use super::mentions::Mentions;
use crate::bots::file::Program;
use crate::bots::hash::{self, is_ignored};
use crate::bots::registry::snapshot::normalize;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Files and folders of one bot, and of the rest; and the entries of one folder.
const MAX_PATHS: usize = 2_000;
/// Of one bot: what is searched for mentions.
const MAX_SEARCHED_BYTES: u64 = 2 << 20;

/// Its `files`, and the paths and Java classes within the words of its command.
pub fn roots(folder: &Path, program: &Program) -> BTreeSet<PathBuf> {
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
    let paths = hash::roots(folder, program)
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

/// What one bot seems to use.
#[derive(Default)]
pub struct Uses {
    pub files: BTreeMap<PathBuf, Metadata>,
    /// Those taken whole.
    folders: BTreeSet<PathBuf>,
    /// Where what it mentions is looked for.
    places: BTreeSet<PathBuf>,
    mentions: Mentions,
    searched_bytes: u64,
    pub is_partial: bool,
}

pub struct Survey<'a> {
    bots_file: &'a Path,
    folder: &'a Path,
    /// Of all bots.
    roots: BTreeSet<PathBuf>,
    /// By folder, sorted. `None` if there are too many.
    entries: HashMap<PathBuf, Option<Rc<[PathBuf]>>>,
}

impl<'a> Survey<'a> {
    pub fn new(bots_file: &'a Path, folder: &'a Path, roots: BTreeSet<PathBuf>) -> Self {
        Survey {
            bots_file,
            folder,
            roots,
            entries: HashMap::new(),
        }
    }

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

    pub fn follow(&mut self, program: &Program, roots: &BTreeSet<PathBuf>) -> Uses {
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

    /// The files in the bots' folder that none of them uses or writes. `None` if there are too many.
    pub fn rest(&mut self, all: &[Uses]) -> Option<BTreeMap<PathBuf, Metadata>> {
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
        Some(files)
    }
}

impl Uses {
    fn add_file(&mut self, path: PathBuf, metadata: Metadata) {
        if !is_data(&path) && self.searched_bytes + metadata.len() <= MAX_SEARCHED_BYTES {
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
