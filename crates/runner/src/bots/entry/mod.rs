//! Entries: bots that are a file, a folder or a zip, and need no bots file.

mod archive;
mod bundle;
mod clutter;
mod files;
mod folder;
mod id;
mod language;
mod main_file;
mod source;
#[cfg(test)]
mod tests;
mod tidy;
mod tokens;

pub use bundle::{Bundle, MAX_BUNDLE_BYTES};
pub use folder::hand_ins;
pub use id::{display_name, id_of, with_suffix};
pub use language::Language;

use super::content_hash;
use super::limits::{MAX_MODULE_BYTES, PROCESS_DEFAULTS, WASM_DEFAULTS};
use cake_proto::Player;
use std::path::Path;
use std::sync::Arc;

/// How an entry is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// It speaks the protocol itself.
    Program,
    /// It defines `choose(turn)`, which a launcher calls.
    Function,
}

/// What a file, a folder or a zip turns out to hold. An error is worded to follow the bot's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HandIn {
    Entry(Bundle),
    /// WebAssembly.
    Module(Arc<[u8]>),
}

impl HandIn {
    /// Of a path that the user gave, which may be a link.
    pub fn read(path: &Path) -> Result<HandIn, String> {
        let target = (path.canonicalize()).map_err(|error| files::unreadable(path, &error))?;
        Self::read_as(&target, path.file_name().map_or(&target, Path::new))
    }

    /// Of a path that [`hand_ins`] gave, which must be no link.
    pub fn read_listed(path: &Path) -> Result<HandIn, String> {
        Self::read_as(path, path)
    }

    /// Of a file's name and contents, or of what [`Self::bytes`] gave.
    pub fn from_bytes(name: &str, contents: Arc<[u8]>) -> Result<HandIn, String> {
        if contents.starts_with(bundle::MAGIC) {
            return Bundle::from_bytes(contents).map(HandIn::Entry);
        }
        let name = match contents.starts_with(b"\0asm") {
            true => "module.wasm",
            false => name,
        };
        Self::of_files(files::from_memory(name, &contents)?, Path::new(name))
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        match self {
            HandIn::Entry(bundle) => bundle.bytes(),
            HandIn::Module(module) => module,
        }
    }

    fn read_as(path: &Path, named: &Path) -> Result<HandIn, String> {
        let name = named.file_name().unwrap_or_default().to_string_lossy();
        Self::of_files(files::read(path, &name)?, named)
    }

    fn of_files(files: files::Files, named: &Path) -> Result<HandIn, String> {
        let (files, mut names) = tidy::tidy(files)?;
        names.insert(0, display_name(named));
        let mut modules = files
            .iter()
            .filter(|(path, _)| files::extension(path) == "wasm");
        match (
            main_file::find(&files, &names),
            modules.next(),
            modules.next(),
        ) {
            (Ok((main, style)), ..) => Bundle::pack(&files, main, style).map(HandIn::Entry),
            (Err(_), Some((_, module)), None) if module.len() as u64 > MAX_MODULE_BYTES => {
                Err(format!(
                    "its module is larger than {} MiB, the limit for a WebAssembly bot",
                    MAX_MODULE_BYTES >> 20
                ))
            }
            (Err(_), Some((_, module)), None) => Ok(HandIn::Module(module[..].into())),
            (Err(cause), ..) => Err(cause),
        }
    }

    /// With the default limits.
    pub fn player(&self, name: &str) -> Player {
        let name = name.to_owned();
        match self {
            HandIn::Entry(bundle) => Player::Process {
                name,
                hash: bundle.hash().to_owned(),
                deterministic: false,
                limits: PROCESS_DEFAULTS,
            },
            HandIn::Module(module) => Player::Wasm {
                name,
                hash: content_hash(module),
                limits: WASM_DEFAULTS,
                module: module.clone(),
            },
        }
    }
}
