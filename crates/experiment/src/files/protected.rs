//! The files that no output may replace: a command's inputs, a store, and a league's secret.

use super::input::is_stdin;
use super::replacement::link_target;
use crate::error::{Result, RunsError};
use crate::store_choice::StoreChoice;
use cake_plan::players::PlayerResolver;
use cake_runner::bots::is_private;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Refuses an output that would replace one of `inputs`, or a file within one that is a folder.
/// The input `-` is the file that stdin comes from.
pub fn refuse_inputs(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let Some(replaced) = output.metadata().ok().filter(Metadata::is_file) else {
        return Ok(());
    };
    let real = output.canonicalize().unwrap_or_default();
    for input in inputs.iter().map(AsRef::as_ref) {
        let shown = input.display();
        match metadata_of(input) {
            Ok(read) if read.dev() == replaced.dev() && read.ino() == replaced.ino() => {
                return Err(refusal(output, "this command reads it"));
            }
            Ok(read)
                if read.is_dir() && input.canonicalize().is_ok_and(|it| real.starts_with(it)) =>
            {
                return Err(refusal(
                    output,
                    format!("this command reads it as a part of {shown}"),
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn metadata_of(input: &Path) -> io::Result<Metadata> {
    if is_stdin(input) {
        File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata()
    } else {
        input.metadata()
    }
}

/// A store that exists is recognised by its contents. This refuses one that is about to be made.
pub fn refuse_the_store(path: &Path, store: &StoreChoice) -> Result<()> {
    if store.path().is_ok_and(|store| is_same_path(path, &store)) {
        return Err(refusal(path, "it is the store"));
    }
    Ok(())
}

/// Recognises any database, secret or file of links, whether or not this command uses it.
pub(super) fn refuse_stores_and_secrets(path: &Path) -> Result<()> {
    // A secret's published hash has the form of a secret, and each marking writes it again.
    if is_private(path) && !path.ends_with("secret-hash.txt") {
        return Err(refusal(
            path,
            "it belongs to a store, or holds a league's secret or links",
        ));
    }
    if is_database(path) {
        return Err(refusal(path, "it is a database"));
    }
    Ok(())
}

/// Gives the files of the bots file with which a stored run goes on. `named` takes its place.
pub fn bots_files_of_run(store: &StoreChoice, run: &str, named: Option<&Path>) -> Vec<PathBuf> {
    let stored = || {
        let store = store.open().ok()?;
        let file = store.summary(&store.find(run).ok()?).ok()?.bots_file;
        file.map(PathBuf::from)
    };
    let file = named.map(Path::to_owned).or_else(stored);
    let bots = file.and_then(|file| PlayerResolver::with_bots(file).ok());
    bots.map_or_else(Vec::new, |bots| bots.input_paths())
}

/// Refuses to replace a file that holds anything.
pub fn refuse_existing(path: &Path) -> Result<()> {
    match path.metadata() {
        Ok(found) if found.is_file() && found.len() > 0 => Err(refusal(path, "it exists already")),
        _ => Ok(()),
    }
}

/// Compares two paths that need not exist.
pub fn is_same_path(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| {
        let path = link_target(path)?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    one == other || real(one).is_some_and(|one| Some(one) == real(other))
}

/// Only a regular file is read, as reading a pipe would take from it.
fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    let read = |mut file: File| file.read_exact(&mut start);
    path.is_file() && File::open(path).and_then(read).is_ok() && &start == b"SQLite format 3\0"
}

fn refusal(path: &Path, cause: impl std::fmt::Display) -> RunsError {
    RunsError::Unwritable {
        path: path.to_owned(),
        cause: io::Error::other(format!("{cause}; choose another name")),
    }
}
