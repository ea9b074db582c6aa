//! Reads the names that users type: lists, paths, `@bots`, and parameters as in `mine.py:depth=3`.

use super::hand_ins::{is_source_or_zip, place};
use super::{ALL_BOTS, PlayerError, PlayerResolver, Result};
use cake_game::Spec;
use cake_game::wording::quoted;
use cake_proto::{Params, params};
use std::fmt::Display;
use std::path::Path;

/// Cuts lists of names at their commas, except in the path of a hand-in such as `Lovelace, Ada.zip`.
/// It looks at this machine's files, so it is not for names that arrive over a network.
pub fn split_names(texts: &[String]) -> Vec<String> {
    let names = texts.iter().flat_map(|text| {
        let is_path = Path::new(text).exists();
        text.split(move |character| character == ',' && !is_path)
    });
    names
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

impl PlayerResolver {
    /// Rewrites a name that stands in a file of `folder`, so that a path means the same from the
    /// working folder. Other names stay as they are.
    pub(crate) fn name_from_folder(&self, name: &str, folder: &Path) -> String {
        let (bare_name, params) = params::split(name);
        let is_no_path = bare_name == ALL_BOTS
            || bare_name.parse::<Spec>().is_ok()
            || self.known.contains_key(bare_name)
            || self.bot_names().iter().any(|bot| bot == bare_name);
        if is_no_path {
            return name.to_owned();
        }
        let exists_in = |folder: &Path| {
            let mut paths = [name, bare_name].into_iter().map(|it| folder.join(it));
            paths.any(|path| path.symlink_metadata().is_ok())
        };
        let moved = || folder.join(name).to_string_lossy().into_owned();
        if exists_in(folder) {
            return moved();
        }
        if let Some(id) = self.hand_ins.id_named(bare_name) {
            return format!("{id}{params}");
        }
        // The path is missing. It is moved all the same, so that no other file plays in its place.
        let is_path = bare_name.contains('/')
            || is_source_or_zip(bare_name)
            || is_module_path(bare_name)
            || exists_in(Path::new(""));
        if is_path { moved() } else { name.to_owned() }
    }

    /// For each name that was typed, the full names of the players that it stands for.
    pub(super) fn expand(&mut self, typed: &[String]) -> Result<Vec<Vec<String>>> {
        let split = typed.iter().map(|name| self.split_params(name.trim()));
        let (bare_names, params): (Vec<&str>, Vec<Params>) = split.collect::<Result<_>>()?;
        let mut groups = self.expand_bare(&bare_names)?;
        for (group, params) in groups.iter_mut().zip(params) {
            for name in group {
                name.push_str(&params.to_string());
            }
        }
        Ok(groups)
    }

    fn expand_bare(&mut self, names: &[&str]) -> Result<Vec<Vec<String>>> {
        let bots = self.bot_names();
        let is_taken = |name: &str| {
            let is_listed = bots.binary_search_by(|bot| bot.as_str().cmp(name)).is_ok();
            is_listed || self.known.contains_key(name)
        };
        let paths: Vec<Option<&Path>> = names
            .iter()
            .map(|name| self.as_path(name).filter(|_| !is_taken(name)))
            .collect();
        let typed_paths: Vec<&Path> = paths.iter().flatten().copied().collect();
        // A bot that was inherited with parameters keeps its id from files that lie elsewhere.
        let is_inherited = |id: &str| {
            let is_typed = |own: &String| {
                typed_paths
                    .iter()
                    .any(|path| place(path) == place(Path::new(own)))
            };
            self.known.values().any(|bot| {
                bot.player.as_ref().is_ok_and(|player| player.name == id)
                    && !bot.origin.path.as_ref().is_some_and(is_typed)
            })
        };
        self.hand_ins
            .add_paths(&typed_paths, |id| is_taken(id) || is_inherited(id));
        let expand = |(&name, path): (&&str, &Option<&Path>)| match (name, self.file()) {
            (ALL_BOTS, None) => Err(PlayerError::NoBotsFile),
            (ALL_BOTS, Some(file)) if bots.is_empty() => Err(PlayerError::NoBots(file.to_owned())),
            (ALL_BOTS, _) => Ok(bots.clone()),
            _ if is_taken(name) || name.parse::<Spec>().is_ok() => Ok(vec![name.to_owned()]),
            _ => {
                let id = path.and_then(|path| self.hand_ins.id_at(path));
                let id = id.or_else(|| self.hand_ins.id_named(name));
                Ok(vec![id.unwrap_or(name).to_owned()])
            }
        };
        names.iter().zip(&paths).map(expand).collect()
    }

    /// The name as a path, if it is that of a hand-in. A module that is given by its path is not
    /// one, as it keeps that path for its name.
    pub(super) fn as_path<'a>(&self, name: &'a str) -> Option<&'a Path> {
        let path = Path::new(name);
        let is_path = self.opens_paths
            && name != ALL_BOTS
            && name.parse::<Spec>().is_err()
            && path.symlink_metadata().is_ok()
            && (!is_module_path(name) || self.hand_ins.id_at(path).is_some());
        is_path.then_some(path)
    }

    /// Parts a typed name from its parameters. A path, or the name of a known bot, stays whole.
    pub(super) fn split_params<'a>(&self, typed: &'a str) -> Result<(&'a str, Params)> {
        let (name, ending) = params::split(typed);
        if ending.is_empty() || self.known.contains_key(typed) || self.as_path(typed).is_some() {
            return Ok((typed, Params::default()));
        }
        if name.parse::<Spec>().is_ok() {
            return Err(misspelt(
                typed,
                "a built-in strategy has no named parameters",
            ));
        }
        let params = Params::of(typed).map_err(|cause| misspelt(typed, cause))?;
        Ok((name.trim_end(), params))
    }
}

pub(super) fn is_module_path(name: &str) -> bool {
    name.to_lowercase().ends_with(".wasm")
}

pub(super) fn misspelt(name: &str, cause: impl Display) -> PlayerError {
    PlayerError::Misspelt {
        name: name.to_owned(),
        message: format!("strategy {}: {cause}", quoted(name)),
    }
}
