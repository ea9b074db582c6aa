//! Reads a bots file and the files that it names, and says why that fails.

use super::limits::mebibytes;
use cake_game::wording::grouped;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most bytes and files that a sandboxed command may have.
pub const MAX_COMMAND_BYTES: u64 = 64 << 20;
pub const MAX_COMMAND_FILES: usize = 10_000;
/// The most files and folders that are looked at below one folder.
pub const MAX_SEARCHED: usize = 100_000;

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
    #[error(
        "it has more than {} or {} files, the limit for the sandbox; list only what it needs under `files`, or set `sandbox = false` if you trust it",
        mebibytes(MAX_COMMAND_BYTES), grouped(MAX_COMMAND_FILES as u64)
    )]
    TooLargeForSandbox,
    #[error(
        "{} holds more than {} files and folders; list only what the bot needs under `files`",
        .0.display(), grouped(MAX_SEARCHED as u64)
    )]
    TooManyToSearch(PathBuf),
    #[error("{} is a store or a league's secret, which no sandboxed bot may read", .0.display())]
    Private(PathBuf),
    #[error(
        "{} lies outside the folder of the bots file, where a sandboxed bot cannot find it; move it into that folder, or set `sandbox = false` if you trust the bot",
        .0.display()
    )]
    OutsideFolder(PathBuf),
    #[error("its command and files cannot be made into a bundle")]
    Unpackable,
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
