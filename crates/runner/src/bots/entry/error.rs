//! Why a file, a folder or a zip is no bot.

use super::archive::{MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_FILES};
use super::files::{MAX_BYTES, MAX_FILES, MAX_PATH_BYTES, MAX_ZIP_BYTES, shown};
use super::folder::MAX_HAND_INS;
use crate::bots::limits::MAX_MODULE_BYTES;
use cake_game::wording::grouped;
use std::path::PathBuf;

/// It is worded to follow the bot's name. Most variants hold the path of the file at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EntryError {
    #[error("cannot read {}: {cause}", shown(.path))]
    Unreadable { path: String, cause: String },
    #[error("{} is a link; put a copy in its place", shown(.0))]
    Link(String),
    #[error("{} is a pipe, a socket or a device; remove it", shown(.0))]
    SpecialFile(String),
    #[error("it holds {} twice", shown(.0))]
    RepeatedPath(String),
    #[error("{} is no name for a file; rename it", shown(.0))]
    BadPath(String),
    #[error("{} is both a file and a folder", shown(.0))]
    FileAndFolder(String),
    #[error("the path {} is longer than {MAX_PATH_BYTES} bytes", shown(.0))]
    LongPath(String),
    #[error("with {} it is larger than {} MiB, the limit for an entry", shown(.0), MAX_BYTES >> 20)]
    TooLarge(String),
    #[error("it holds more than {} files, the limit for an entry", grouped(MAX_FILES as u64))]
    TooManyFiles,

    #[error("it is larger than {} MiB, the limit for a zip", MAX_ZIP_BYTES >> 20)]
    ZipTooLarge,
    #[error("its zip is damaged, or is no zip ({0})")]
    ZipDamaged(String),
    #[error("its zip is encrypted; make one without a password")]
    ZipEncrypted,
    #[error("its zip holds two files of one name")]
    ZipRepeatsName,
    #[error("the path {} is too long", shown(.0))]
    ZipPathTooLong(String),
    #[error("{} in its zip points outside it", shown(.0))]
    ZipPathLeadsOut(String),
    #[error(
        "it holds more than {} GiB or {} files, the limit for a zip of hand-ins; unpack it, and name the folder",
        MAX_DOWNLOAD_BYTES >> 30,
        grouped(MAX_DOWNLOAD_FILES as u64)
    )]
    DownloadTooLarge,
    #[error("cannot unpack {}: {cause}", shown(.path))]
    CannotUnpack { path: String, cause: String },

    /// The text says what each source file lacks.
    #[error("{0}")]
    NoBot(String),
    #[error(
        "any of {candidates} could be the bot; let only the right one have the name `mine`, with its extension, or remove the others"
    )]
    SeveralBots { candidates: String },
    #[error("{} is not the name of exactly one of its source files, which are {sources}", shown(.typed))]
    NoSuchMain { typed: String, sources: String },
    #[error("its module is larger than {} MiB, the limit for a WebAssembly bot", MAX_MODULE_BYTES >> 20)]
    ModuleTooLarge,
    #[error("it is a WebAssembly module, not an entry")]
    IsAModule,
    #[error("its bundle of files is damaged")]
    BundleDamaged,
    #[error("its bundle of files has no main file")]
    BundleWithoutMain,
    #[error("{} holds more than {} hand-ins", .0.display(), grouped(MAX_HAND_INS as u64))]
    TooManyHandIns(PathBuf),
}
