//! The files that no output may replace: a command's inputs, a store, and a league's secret.

use super::input::is_stdin;
use super::replacement::link_target;
use crate::error::{Result, RunsError};
use crate::store_choice::StoreChoice;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// SQLite keeps a part of a database in the files whose names have these endings.
const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];
/// A league's secret, and the key of its aliases, are one line of so many hexadecimal digits.
const SECRET_DIGITS: usize = 64;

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
    if store
        .path()
        .is_ok_and(|store| is_same_path(&database_of(path), &store))
    {
        return Err(refusal(path, "it is the store"));
    }
    Ok(())
}

/// Recognises any store or secret, whether or not this command uses it.
pub(super) fn refuse_stores_and_secrets(path: &Path) -> Result<()> {
    if beginning_of(&database_of(path)).starts_with(b"SQLite format 3\0") {
        return Err(refusal(path, "it is a database"));
    }
    let beginning = beginning_of(path);
    let line = beginning.trim_ascii();
    let is_key = line.len() == SECRET_DIGITS && line.iter().all(u8::is_ascii_hexdigit);
    // A secret's published hash has the same form, and is written again by each marking.
    if is_key && !path.ends_with("secret-hash.txt") {
        return Err(refusal(path, "it holds a league's secret"));
    }
    Ok(())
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

/// The database that `path` would be a side file of, or else `path` itself.
fn database_of(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    let database = SIDE_FILES
        .iter()
        .find_map(|ending| text.strip_suffix(ending));
    database.map_or_else(|| path.to_owned(), PathBuf::from)
}

/// It is empty for anything but a regular file, as reading a pipe would take from it.
fn beginning_of(path: &Path) -> Vec<u8> {
    let mut beginning = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut beginning));
    }
    beginning
}

fn refusal(path: &Path, cause: impl std::fmt::Display) -> RunsError {
    RunsError::Unwritable {
        path: path.to_owned(),
        cause: io::Error::other(format!("{cause}; choose another name")),
    }
}
