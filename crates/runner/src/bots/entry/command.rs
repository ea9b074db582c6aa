//! A sandboxed command of a bots file, with its files, as one string of bytes. Stored runs hold
//! these, so the format can only be added to.
//!
//! The first field is the command's words, as a list in JSON. Then come the kind, the path and the
//! contents of each item, in the order of their paths.

use super::fields::{self, Fields};
use super::{EntryError, parts};
use crate::bots::hash::content_hash;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

pub(super) const MAGIC: &[u8] = b"cake command 1\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    File,
    Executable,
    /// A folder that is made even if no file lies in it.
    Folder,
}

impl ItemKind {
    const ALL: [ItemKind; 3] = [Self::File, Self::Executable, Self::Folder];

    fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Executable => "executable",
            Self::Folder => "folder",
        }
    }
}

/// A command and all the files that it can read. A clone shares the bytes.
///
/// It comes only from a bots file or from a store, and never from an upload or over the broker.
#[derive(Clone)]
pub struct CommandBundle {
    bytes: Arc<[u8]>,
    index: Arc<Index>,
}

struct Index {
    hash: String,
    program: String,
    arguments: Vec<String>,
    /// The items, by their relative paths with `/`.
    items: BTreeMap<String, (ItemKind, Range<usize>)>,
}

impl CommandBundle {
    /// Gives `None` if there are no words, or if a path leads out of the bundle.
    pub(crate) fn pack(
        words: &[String],
        items: &BTreeMap<&str, (ItemKind, Vec<u8>)>,
    ) -> Option<CommandBundle> {
        let words = serde_json::Value::from(words).to_string();
        let of_items = items.iter().flat_map(|(path, (kind, contents))| {
            [kind.name().as_bytes(), path.as_bytes(), contents]
        });
        let fields = std::iter::once(words.as_bytes()).chain(of_items);
        Self::from_bytes(fields::pack(MAGIC, fields)).ok()
    }

    pub(super) fn from_bytes(bytes: Arc<[u8]>) -> Result<CommandBundle, EntryError> {
        let index = Arc::new(parse(&bytes).ok_or(EntryError::BundleDamaged)?);
        Ok(CommandBundle { bytes, index })
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    /// The [`content_hash`] of its bytes.
    pub fn hash(&self) -> &str {
        &self.index.hash
    }

    /// The command's first word.
    pub fn program(&self) -> &str {
        &self.index.program
    }

    pub fn arguments(&self) -> &[String] {
        &self.index.arguments
    }

    /// The kind and the contents of the program, if it is one of the bundle's own files.
    pub(crate) fn own_program(&self) -> Option<(ItemKind, &[u8])> {
        let (kind, at) = self.index.items.get(self.program().strip_prefix("./")?)?;
        Some((*kind, &self.bytes[at.clone()]))
    }

    /// Whether its interpreter is found from the bots file's folder, as `.venv/bin/python` is.
    pub fn needs_its_folder(&self) -> bool {
        let program = self.program();
        program.contains('/') && !program.starts_with('/') && self.own_program().is_none()
    }

    /// The relative path and the contents of each file, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let items = self.index.items.iter();
        items
            .filter(|(_, (kind, _))| *kind != ItemKind::Folder)
            .map(|(path, (_, at))| (path.as_str(), &self.bytes[at.clone()]))
    }

    /// The top-level names that its Python files import.
    pub fn imports(&self) -> BTreeSet<String> {
        parts::python_imports(self.files())
    }

    /// Writes its files into an empty folder.
    pub fn unpack(&self, folder: &Path) -> io::Result<()> {
        for (path, (kind, at)) in &self.index.items {
            let path = folder.join(path);
            let mode = match kind {
                ItemKind::File => 0o600,
                ItemKind::Executable => 0o700,
                ItemKind::Folder => {
                    fs::create_dir_all(path)?;
                    continue;
                }
            };
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut options = File::options();
            let mut file = options.write(true).create_new(true).mode(mode).open(path)?;
            file.write_all(&self.bytes[at.clone()])?;
        }
        Ok(())
    }
}

fn parse(bytes: &[u8]) -> Option<Index> {
    let mut fields = Fields::after(MAGIC, bytes)?;
    let words: Vec<String> = serde_json::from_str(fields.text()?).ok()?;
    let (program, arguments) = words.split_first()?;
    let mut items = BTreeMap::new();
    while fields.has_more() {
        let kind = fields.text()?;
        let kind = ItemKind::ALL.into_iter().find(|it| it.name() == kind)?;
        let path = fields.text().filter(|path| stays_inside(path))?;
        items.insert(path.to_owned(), (kind, fields.range()?));
    }
    Some(Index {
        hash: content_hash(bytes),
        program: program.clone(),
        arguments: arguments.to_vec(),
        items,
    })
}

fn stays_inside(path: &str) -> bool {
    path.split('/').all(|part| !["", ".", ".."].contains(&part))
}

impl PartialEq for CommandBundle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bytes, &other.bytes) || self.bytes == other.bytes
    }
}

impl Eq for CommandBundle {}

impl std::fmt::Debug for CommandBundle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "CommandBundle({}, {:?})", self.hash(), self.program())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::entry::Content;
    use cake_proto::ContentKind;

    fn with_file(path: &str) -> Option<CommandBundle> {
        let items = [(path, (ItemKind::Executable, b"#!/bin/sh".to_vec()))];
        CommandBundle::pack(&["./a".to_owned()], &items.into())
    }

    #[test]
    fn the_format_is_pinned() {
        let expected = b"cake command 1\n\x07\0\0\0[\"./a\"]\x0a\0\0\0executable\x01\0\0\0a\x09\0\0\0#!/bin/sh";
        assert_eq!(&with_file("a").unwrap().bytes()[..], expected);
    }

    #[test]
    fn only_a_store_can_give_its_bytes() {
        let bundle = with_file("a").unwrap();
        let bytes = || bundle.bytes().clone();
        let stored = Content::of_kind(ContentKind::Bundle, bytes());
        assert_eq!(stored, Ok(Content::Command(bundle.clone())));
        assert!(Content::received(ContentKind::Bundle, bytes()).is_err());
        for name in ["a", "a.py", "a.zip"] {
            let uploaded = Content::from_upload(name, bytes());
            assert!(!matches!(uploaded, Ok(Content::Command(_))));
        }
    }

    #[test]
    fn damaged_bytes_and_paths_that_lead_out_are_refused() {
        for path in ["../a", "/a", "a/../../b", ""] {
            assert_eq!(with_file(path), None);
        }
        let whole = with_file("a").unwrap().bytes().clone();
        let readable = (0..whole.len()).filter(|&end| parse(&whole[..end]).is_some());
        // The words alone are a whole bundle, with no files.
        assert_eq!(readable.count(), 1);
    }
}
