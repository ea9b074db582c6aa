//! Tells whether a private file lies where a confined bot or its compiler could read it.

use super::super::sandbox::SYSTEM_FILES;
use cake_proto::Language;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} lies in {}, which bots can read from their sandbox; move it out of that folder",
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
    let mut readable: Vec<PathBuf> = SYSTEM_FILES.iter().map(PathBuf::from).collect();
    for toolchain in languages.into_iter().filter_map(|it| super::of(it).ok()) {
        readable.extend(toolchain.readable.iter().cloned());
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
