//! Decides which files belong to each command of a bots file.
//!
//! A command has what it names, and its `files`. A sandboxed one without `files` also has the source
//! files of its language in and below their folders, except those of other bots.

mod named;
mod selection;
#[cfg(test)]
mod tests;
mod walk;

pub use selection::Selection;
pub use walk::is_private;

use super::disk::BotFilesError;
use super::file::{Declaration, Program, Source};
use super::interpreters::Interpreter;
use named::{Named, is_in_environment, locate, only_descends, replace_paths};
use parking_lot::Mutex;
use selection::Item;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use walk::files_below;

/// A bundle keeps the files from outside the bots file's folder in a folder of this name.
const OUTSIDE: &str = ".outside";

type Sources = Result<Arc<[PathBuf]>, BotFilesError>;

/// One look at the commands of a bots file.
#[derive(Default)]
pub struct Survey {
    /// The folder of the bots file, without links.
    folder: PathBuf,
    /// The commands, by their bots' names.
    commands: BTreeMap<String, Command>,
    /// The source files below each folder that has been searched, as many bots may share one.
    sources: Mutex<HashMap<(PathBuf, &'static Interpreter), Sources>>,
}

struct Command {
    program: Program,
    named: Named,
    /// Where its `files` lie.
    listed: BTreeSet<PathBuf>,
}

impl Survey {
    pub fn new(folder: &Path, declared: &BTreeMap<String, Declaration>) -> Survey {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let mut commands = BTreeMap::new();
        for (name, declaration) in declared {
            if let Source::Process(program) = &declaration.source {
                let files = program.files.iter().flatten();
                let command = Command {
                    program: program.clone(),
                    named: Named::of(program, &folder),
                    listed: files.map(|file| locate(file, &folder)).collect(),
                };
                commands.insert(name.clone(), command);
            }
        }
        Survey {
            folder,
            commands,
            sources: Mutex::default(),
        }
    }

    /// The files of the bot of this name, if it is a command.
    pub fn select(&self, name: &str) -> Option<Result<Selection, BotFilesError>> {
        let command = self.commands.get(name)?;
        Some(
            self.paths_of(command)
                .and_then(|it| self.place(command, it)),
        )
    }

    fn paths_of(&self, command: &Command) -> Result<BTreeSet<PathBuf>, BotFilesError> {
        let is_sandboxed = command.program.sandbox;
        let is_outside = |path: &&PathBuf| !path.starts_with(&self.folder);
        // A script from outside finds the files around it, as they move into the bundle together.
        if let Some(path) = command.listed.iter().find(is_outside)
            && is_sandboxed
            && !command.named.paths.iter().any(|path| is_outside(&path))
        {
            return Err(BotFilesError::OutsideFolder(path.clone()));
        }
        let mut paths = BTreeSet::new();
        for path in command.named.paths.union(&command.listed) {
            if is_in_environment(path, &self.folder) {
                continue;
            }
            if path.is_dir() {
                paths.extend(files_below(path, None)?);
            } else if is_sandboxed && is_private(path) {
                return Err(BotFilesError::Private(path.clone()));
            }
            paths.insert(path.clone());
        }
        if is_sandboxed && command.program.files.is_none() {
            paths.extend(self.sources_around(&command.named)?);
        }
        Ok(paths)
    }

    fn sources_around(&self, named: &Named) -> Result<Vec<PathBuf>, BotFilesError> {
        let Some(interpreter) = named.interpreter else {
            return Ok(Vec::new());
        };
        let others = self.owned_by_others(named);
        let mut found = Vec::new();
        for folder in &named.source_folders {
            let sources = (self.sources.lock())
                .entry((folder.clone(), interpreter))
                .or_insert_with(|| files_below(folder, Some(interpreter)).map(Arc::from))
                .clone()?;
            let is_free = |path: &&PathBuf| !path.ancestors().any(|it| others.contains(it));
            found.extend(sources.iter().filter(is_free).cloned());
        }
        Ok(found)
    }

    /// What other bots name or list, and the folders of their scripts, unless this bot lies in them.
    fn owned_by_others(&self, named: &Named) -> HashSet<&Path> {
        let ours = named.paths.iter().chain(&named.source_folders);
        let shared: HashSet<&Path> = ours.flat_map(|path| path.ancestors()).collect();
        // A command that names the same files is the same bot, with other arguments.
        let others = (self.commands.values()).filter(|other| other.named.paths != named.paths);
        others
            .flat_map(|other| {
                [
                    &other.named.paths,
                    &other.named.source_folders,
                    &other.listed,
                ]
            })
            .flatten()
            .map(PathBuf::as_path)
            .filter(|path| !shared.contains(path))
            .collect()
    }

    /// Gives each path its place in a bundle, and makes the command's words lead there.
    fn place(
        &self,
        command: &Command,
        paths: BTreeSet<PathBuf>,
    ) -> Result<Selection, BotFilesError> {
        let places = Places::new(&self.folder, &paths);
        let moved = |text: &str| {
            let path = locate(text.trim_end_matches('*'), &self.folder);
            let has_files = paths.range(path.clone()..).next()?.starts_with(&path);
            let place = places
                .of(&path)
                .filter(|_| has_files && !only_descends(text))?;
            let jars = if text.ends_with('*') { "/*" } else { "" };
            Some(format!("./{place}{jars}"))
        };
        let mut words = replace_paths(&command.program.command[1..], moved);
        let own_program = command.named.program.as_ref().and_then(|it| places.of(it));
        let program = match own_program {
            Some(place) => format!("./{place}"),
            None => command.program.command[0].clone(),
        };
        words.insert(0, program);
        let mut items = BTreeMap::new();
        for path in &paths {
            let item = Item::at(path.clone())?;
            if let Some(place) = places.of(path).filter(|place| !place.is_empty()) {
                items.insert(place, item);
            }
        }
        Ok(Selection { words, items })
    }
}

/// Where files lie in a bundle. No place depends on where the bots file's folder is.
struct Places<'a> {
    folder: &'a Path,
    /// The nearest folder that holds all files from outside.
    outside: Option<&'a Path>,
}

impl<'a> Places<'a> {
    fn new(folder: &'a Path, paths: &'a BTreeSet<PathBuf>) -> Self {
        let outsiders = || paths.iter().filter(|path| !path.starts_with(folder));
        let holds_all = |above: &&Path| outsiders().all(|path| path.starts_with(above));
        let first = outsiders().next();
        let outside = first.and_then(|path| path.ancestors().skip(1).find(holds_all));
        Places { folder, outside }
    }

    fn of(&self, path: &Path) -> Option<String> {
        let place = match path.strip_prefix(self.folder) {
            Ok(inside) => inside.to_owned(),
            Err(_) => Path::new(OUTSIDE).join(path.strip_prefix(self.outside?).ok()?),
        };
        Some(place.to_string_lossy().trim_end_matches('/').to_owned())
    }
}
