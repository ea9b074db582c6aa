//! Reads a bots file from the disk.

use crate::bots::disk::{BotFilesError, read_at_most};
use crate::bots::file::{self, Declaration};
use crate::text::{self, NotText};
use crate::toml_file::TomlError;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Why a bots file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error(transparent)]
    Unreadable(#[from] BotFilesError),
    #[error("{} {problem}", .path.display())]
    NotText { path: PathBuf, problem: NotText },
    #[error("{}, {mistake}", .path.display())]
    Mistake {
        path: PathBuf,
        mistake: Box<TomlError>,
    },
}

pub fn read_declarations(path: &Path) -> Result<BTreeMap<String, Declaration>, RegistryError> {
    let bytes = read_at_most(path, file::MAX_BYTES, "a bots file")?;
    let text = text::decode(bytes).map_err(|problem| RegistryError::NotText {
        path: path.to_owned(),
        problem,
    })?;
    file::parse(&text).map_err(|mistake| RegistryError::Mistake {
        path: path.to_owned(),
        mistake: Box::new(mistake),
    })
}
