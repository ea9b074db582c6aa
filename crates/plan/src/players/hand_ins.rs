//! Where hand-ins lie, and the id of each.

use super::{GivenBot, PlayerError, Result};
use cake_runner::bots::entry::{self, Content, display_name, id_of, language_of_file, with_suffix};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

const BOTS_FILE: &str = "bots.toml";

#[derive(Default)]
pub struct HandIns {
    /// The folder of hand-ins, as an absolute path.
    folder: Option<PathBuf>,
    by_id: BTreeMap<String, Location>,
    /// The id of the hand-in at each [`place`].
    ids: HashMap<PathBuf, String>,
}

pub struct Location {
    pub display_name: String,
    /// The path as it was typed, or within the folder.
    pub path: PathBuf,
    pub is_in_folder: bool,
}

impl Location {
    /// Reads the hand-in, which grids are to call `id`.
    pub fn read(&self, id: &str) -> GivenBot {
        let content = if self.is_in_folder {
            Content::read_listed(&self.path)
        } else {
            Content::read(&self.path)
        };
        GivenBot {
            display_name: Some(self.display_name.clone()),
            path: self.path.to_string_lossy().into_owned(),
            ..GivenBot::new(id, content)
        }
    }
}

impl HandIns {
    /// An id depends only on the hand-in's own name, and on whether another would have the same.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        if folder.join(BOTS_FILE).is_file() {
            return Err(PlayerError::BotsFileInFolder(folder.join(BOTS_FILE)));
        }
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        let paths = entry::hand_ins(&folder).map_err(PlayerError::Folder)?;
        let names: Vec<String> = paths.iter().map(|path| display_name(path)).collect();
        let ids: Vec<String> = names.iter().map(|name| id_of(name)).collect();
        let name_uses = uses(&names);
        let id_uses = uses(&ids);
        let mut hand_ins = HandIns::default();
        for ((path, name), plain) in paths.into_iter().zip(&names).zip(&ids) {
            let file = path.file_name().unwrap_or_default();
            let mut id = plain.clone();
            while is_wanted_by_another(&id, plain, &id_uses) || hand_ins.by_id.contains_key(&id) {
                id = with_suffix(&id, file.as_encoded_bytes());
            }
            // `ada.py` and `ada.zip` need their extensions.
            let extension = path.extension().filter(|_| name_uses[name] > 1);
            let display_name = match extension.filter(|_| file != name.as_str()) {
                Some(extension) => format!("{name}.{}", extension.to_string_lossy()),
                None => name.clone(),
            };
            hand_ins.insert(id, display_name, path, true);
        }
        hand_ins.folder = Some(folder);
        Ok(hand_ins)
    }

    /// Gives an id to each path that has none. `is_taken` tells the names of other bots.
    pub fn add_paths(&mut self, typed: &[&Path], is_taken: impl Fn(&str) -> bool) {
        let mut new: Vec<(PathBuf, &Path)> =
            typed.iter().map(|&path| (place(path), path)).collect();
        new.retain(|(place, _)| !self.ids.contains_key(place));
        new.sort_by(|a, b| a.0.cmp(&b.0));
        new.dedup_by(|a, b| a.0 == b.0);
        let ids: Vec<String> = (new.iter())
            .map(|(place, _)| id_of(&display_name(place)))
            .collect();
        let id_uses = uses(&ids);
        for ((place, path), plain) in new.iter().zip(&ids) {
            let is_free = |id: &String| {
                !is_wanted_by_another(id, plain, &id_uses)
                    && !self.by_id.contains_key(id)
                    && !is_taken(id)
            };
            let mut id = plain.clone();
            let mut name = display_name(place);
            if !is_free(&id) {
                // Two versions are most often `old/mine.py` and `new/mine.py`, or `mine.py` and `mine.c`.
                name = path.to_string_lossy().into_owned();
                let folder = path.parent().and_then(Path::file_name);
                id = match folder {
                    Some(folder) => id_of(&format!("{} {plain}", folder.to_string_lossy())),
                    None => id_of(&name),
                };
            }
            while !is_free(&id) {
                id = with_suffix(&id, path.as_os_str().as_encoded_bytes());
            }
            self.insert(id, name, path.to_path_buf(), false);
        }
    }

    pub fn insert(&mut self, id: String, display_name: String, path: PathBuf, is_in_folder: bool) {
        self.ids.insert(place(&path), id.clone());
        let location = Location {
            display_name,
            path,
            is_in_folder,
        };
        self.by_id.insert(id, location);
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn get(&self, id: &str) -> Option<&Location> {
        self.by_id.get(id)
    }

    pub fn id_at(&self, path: &Path) -> Option<&str> {
        self.ids.get(&place(path)).map(String::as_str)
    }

    /// The id of the only hand-in of the folder that has this display name or file name.
    pub fn id_named(&self, name: &str) -> Option<&str> {
        let has_name = |at: &Location| {
            at.display_name == name || at.path.file_name().is_some_and(|file| file == name)
        };
        let mut named = self.listed().filter(|(_, at)| has_name(at));
        named
            .next()
            .filter(|_| named.next().is_none())
            .map(|(id, _)| id)
    }

    /// The paths of the hand-ins that lie outside the folder.
    pub fn typed_paths(&self) -> impl Iterator<Item = &Path> {
        let typed = self.by_id.values().filter(|at| !at.is_in_folder);
        typed.map(|at| at.path.as_path())
    }

    /// The hand-ins of the folder, in the order of their ids.
    pub fn listed(&self) -> impl Iterator<Item = (&str, &Location)> {
        let all = self.by_id.iter().map(|(id, at)| (id.as_str(), at));
        all.filter(|(_, at)| at.is_in_folder)
    }
}

/// Whether `id` is the plain id of some hand-in other than the one whose plain id is `own`.
fn is_wanted_by_another(id: &String, own: &String, id_uses: &HashMap<&String, usize>) -> bool {
    let own_uses = usize::from(id == own);
    id_uses.get(id).is_some_and(|&uses| uses > own_uses)
}

/// Counts how often each name occurs.
fn uses(names: &[String]) -> HashMap<&String, usize> {
    let mut uses = HashMap::new();
    for name in names {
        *uses.entry(name).or_default() += 1;
    }
    uses
}

/// A path in a form that is the same for every spelling of it. A link at its end is a hand-in of its own.
pub fn place(path: &Path) -> PathBuf {
    let place = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => {
            (Path::new(".").join(folder).canonicalize()).map(|folder| folder.join(name))
        }
        _ => path.canonicalize(),
    };
    place.unwrap_or_else(|_| path.to_owned())
}

/// Whether the name's extension is that of an entry that is one file.
pub fn is_source_or_zip(name: &str) -> bool {
    language_of_file(name).is_some() || name.to_lowercase().ends_with(".zip")
}
