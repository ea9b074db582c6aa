//! The files of bots, as bytes with a hash. Most of this reads entries: bots that are a file, a
//! folder or a zip, and need no bots file.

mod archive;
mod bundle;
mod clutter;
mod command;
mod content;
mod error;
mod fields;
mod files;
mod folder;
mod hand_in;
mod id;
mod language;
mod main_file;
mod module;
mod parts;
mod source;
mod supplied;
#[cfg(test)]
mod tests;
mod tidy;

pub use archive::unpack_download;
pub use bundle::Bundle;
pub use clutter::is_document;
pub(super) use clutter::{is_clutter, is_litter};
pub use command::CommandBundle;
pub(super) use command::ItemKind;
pub use content::Content;
pub use error::EntryError;
pub use folder::hand_ins;
pub use hand_in::HandInFiles;
pub use id::{display_name, id_of, with_suffix};
pub use language::language_of_file;
pub use module::Module;

/// How an entry is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// It speaks the protocol itself.
    Program,
    /// It defines `choose(turn)`, which a launcher calls.
    Function,
}
