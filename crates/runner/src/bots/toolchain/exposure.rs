//! Tells whether a private file lies where a confined bot or its compiler could read it.

use super::super::entry::Content;
use super::super::sandbox::SYSTEM_FILES;
use super::Runtime;
use super::program::installed_runtime;
use super::search::installed_beside;
use cake_proto::Language;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} lies in {}, from which bots can read their libraries; move it out of that folder",
    path.display(),
    folder.display()
)]
pub struct Exposed {
    pub path: PathBuf,
    pub folder: PathBuf,
}

/// Refuses the first of `paths` that a bot in one of `languages` could read. A path need not exist yet.
pub fn refuse_exposed<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
    languages: impl IntoIterator<Item = Language>,
) -> Result<(), Exposed> {
    let runtimes = languages.into_iter().filter_map(|it| super::of(it).ok());
    refuse_readable(paths, runtimes)
}

/// Does the same for these bots. `folder` is that of the bots file, where an interpreter may lie.
pub fn refuse_exposed_to<'a, 'b>(
    paths: impl IntoIterator<Item = &'a Path>,
    bots: impl IntoIterator<Item = &'b Content>,
    folder: Option<&Path>,
) -> Result<(), Exposed> {
    let mut languages = BTreeSet::new();
    let mut commands = Vec::new();
    for bot in bots {
        match bot {
            Content::Bundle(bundle) => _ = languages.insert(bundle.language()),
            Content::Command(command) => commands.push(command),
            Content::Module(_) => {}
        }
    }
    if languages.is_empty() && commands.is_empty() {
        return Ok(());
    }
    let of_entries = languages.into_iter().filter_map(|it| super::of(it).ok());
    let of_commands = commands
        .into_iter()
        .filter_map(|it| installed_runtime(it, folder));
    refuse_readable(paths, of_entries.chain(of_commands))
}

fn refuse_readable<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
    runtimes: impl Iterator<Item = Arc<Runtime>>,
) -> Result<(), Exposed> {
    let mut readable: BTreeSet<PathBuf> = SYSTEM_FILES.iter().map(PathBuf::from).collect();
    for runtime in runtimes {
        readable.extend(runtime.readable.iter().cloned());
        // How much of a virtual environment's `lib` is readable depends on how it was made.
        readable.extend(installed_beside(&runtime.program, &["lib", "lib64"]));
    }
    let readable: Vec<PathBuf> = readable
        .iter()
        .filter_map(|it| it.canonicalize().ok())
        .collect();
    for path in paths {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let real = absolute.ancestors().find_map(|it| it.canonicalize().ok());
        let real = real.unwrap_or_default();
        if let Some(folder) = readable.iter().find(|folder| real.starts_with(folder)) {
            return Err(Exposed {
                path: path.to_owned(),
                folder: folder.clone(),
            });
        }
    }
    Ok(())
}
