//! Remembers what a command wrote into a folder, so that a rerun replaces nothing else.

use crate::failure::{Failure, Result};
use cake_experiment::files::{OutputFile, refuse_inputs};
use cake_plan::text::escape::json_line;
use cake_runner::bots::content_hash;
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

const LEDGER: &str = ".written.json";

/// The hashes that each file may have, by its relative path. While it is being replaced, it has two.
type Hashes = BTreeMap<String, BTreeSet<String>>;

pub struct NewFile {
    /// The path within the folder.
    pub name: String,
    pub contents: Vec<u8>,
    pub is_private: bool,
}

pub struct Ledger {
    folder: PathBuf,
    /// The files and folders that the command reads.
    inputs: Vec<PathBuf>,
    /// What to do about a file that is in the way, as the end of a message.
    advice: &'static str,
    hashes: Hashes,
}

impl NewFile {
    pub fn public(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        NewFile {
            name: name.into(),
            contents: contents.into(),
            is_private: false,
        }
    }

    /// Only its owner can read it.
    pub fn private(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        NewFile {
            is_private: true,
            ..Self::public(name, contents)
        }
    }
}

/// Reads a file that this program wrote for itself. It is `None` if there is none.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Failure::bad_input(format!("cannot read {}: {cause}", path.display()))
    };
    match fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| unreadable(&cause)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(unreadable(&error)),
    }
}

impl Ledger {
    pub fn open(folder: &Path, inputs: Vec<PathBuf>, advice: &'static str) -> Result<Self> {
        let mut hashes: Hashes = read_json(&folder.join(LEDGER))?.unwrap_or_default();
        hashes.retain(|name, _| {
            Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        });
        Ok(Ledger {
            folder: folder.to_owned(),
            inputs,
            advice,
            hashes,
        })
    }

    /// Checks that a file can be written, and that doing so loses nothing. `contents` are its new
    /// contents, if those are known yet.
    pub fn check(&self, name: &str, contents: Option<&[u8]>) -> Result<OutputFile> {
        let path = self.folder.join(name);
        refuse_inputs(&path, &self.inputs)?;
        let file = OutputFile::checked(&path)?;
        let is_the_same =
            || contents.is_some_and(|new| fs::read(&path).is_ok_and(|old| old == new));
        if !path.exists() || self.is_as_written(name) || is_the_same() {
            return Ok(file);
        }
        let cause = match self.hashes.contains_key(name) {
            true => "has been edited since this command wrote it",
            false => "is there already, and this command has no record of writing it",
        };
        Err(Failure::bad_input(format!(
            "{} {cause}, so it is not replaced. {}",
            path.display(),
            self.advice
        )))
    }

    /// Writes the files, and removes those of an earlier time that are now out of date, unless they
    /// have been edited.
    pub fn replace_all(&mut self, files: &[NewFile]) -> Result<()> {
        let names = BTreeSet::from_iter(files.iter().map(|file| &file.name));
        let stale = Vec::from_iter(
            self.hashes
                .keys()
                .filter(|name| !names.contains(name))
                .cloned(),
        );
        for file in files {
            self.check(&file.name, Some(&file.contents))?;
        }
        for name in stale {
            let path = self.folder.join(&name);
            if self.is_as_written(&name) && refuse_inputs(&path, &self.inputs).is_ok() {
                fs::remove_file(&path).map_err(|error| {
                    Failure::failed(format!("cannot remove {}: {error}", path.display()))
                })?;
            }
            if !path.exists() {
                self.hashes.remove(&name);
            }
        }
        self.write(files)
    }

    /// The new hashes are noted first, so that a command that is killed can be run again.
    pub fn write(&mut self, files: &[NewFile]) -> Result<()> {
        let outputs = files
            .iter()
            .map(|file| self.check(&file.name, Some(&file.contents)));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        for file in files {
            self.hashes
                .entry(file.name.clone())
                .or_default()
                .insert(content_hash(&file.contents));
        }
        self.save()?;
        for (file, output) in files.iter().zip(outputs) {
            let output = if file.is_private {
                output.private()
            } else {
                output
            };
            output.stream(|out| {
                out.write_all(&file.contents)
                    .map_err(|cause| output.failure(cause))
            })?;
            self.hashes
                .insert(file.name.clone(), [content_hash(&file.contents)].into());
        }
        self.save()
    }

    fn is_as_written(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        let known = self.hashes.get(name).filter(|_| path.is_file());
        known.is_some_and(|known| {
            fs::read(&path).is_ok_and(|bytes| known.contains(&content_hash(&bytes)))
        })
    }

    /// The ledger names the students, as their pages do.
    fn save(&self) -> Result<()> {
        let file = OutputFile::checked(&self.folder.join(LEDGER))?.private();
        Ok(file.write(&json_line(&self.hashes))?)
    }
}
