//! Reads a bots file and the files that it names, and says why that fails.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Why the files of a bot cannot be read. It is worded to follow the bot's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BotFilesError {
    #[error("cannot read {}: {cause}", .path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("{} is larger than {} MiB, the limit for {what}", .path.display(), .most_bytes >> 20)]
    TooLarge {
        path: PathBuf,
        most_bytes: u64,
        what: &'static str,
    },
    #[error("its `files` hold more than {0} files")]
    TooManyFiles(usize),
    #[error("its `wasm` is empty; give the module's path")]
    NoModulePath,
}

pub fn unreadable(path: &Path, error: &io::Error) -> BotFilesError {
    BotFilesError::Unreadable {
        path: path.to_owned(),
        cause: error.to_string(),
    }
}

/// `what` names the kind of file, for the error if it is too large.
pub fn read_at_most(
    path: &Path,
    most_bytes: u64,
    what: &'static str,
) -> Result<Vec<u8>, BotFilesError> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    if bytes.len() as u64 > most_bytes {
        return Err(BotFilesError::TooLarge {
            path: path.to_owned(),
            most_bytes,
            what,
        });
    }
    Ok(bytes)
}
