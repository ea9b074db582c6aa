//! A process's working folder. It begins with the bot's files, and is the one place to write in.

use super::TempFolder;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// A larger file is linked to, which keeps a start cheap and leaves that file read-only.
const MAX_COPIED_BYTES: u64 = 1 << 20;

/// What a frozen folder holds, listed once for all its processes.
#[derive(Default)]
pub struct Contents {
    folder: PathBuf,
    /// The paths are relative. A folder comes before what it holds.
    items: Vec<(PathBuf, Item)>,
    copied_bytes: u64,
}

enum Item {
    Folder,
    Copied,
    Linked,
}

impl Contents {
    /// `main` is copied whatever its size: an interpreter would follow the link, and look for the
    /// bot's other files there.
    pub fn of(folder: &Path, main: Option<&Path>) -> io::Result<Contents> {
        let mut contents = Contents {
            folder: folder.to_owned(),
            ..Contents::default()
        };
        let mut unlisted = vec![PathBuf::new()];
        while let Some(inner) = unlisted.pop() {
            for entry in folder.join(&inner).read_dir()? {
                let entry = entry?;
                let path = inner.join(entry.file_name());
                let metadata = entry.metadata()?;
                let item = if metadata.is_dir() {
                    unlisted.push(path.clone());
                    Item::Folder
                } else if metadata.len() <= MAX_COPIED_BYTES || Some(&*path) == main {
                    contents.copied_bytes += metadata.len();
                    Item::Copied
                } else {
                    Item::Linked
                };
                contents.items.push((path, item));
            }
        }
        Ok(contents)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Scratch {
    folder: TempFolder,
    /// What it began with, which does not count towards its limits.
    pub(super) given_files: u64,
    pub(super) given_bytes: u64,
}

impl Scratch {
    pub fn with(contents: &Contents) -> io::Result<Scratch> {
        let folder = TempFolder::new()?;
        for (path, item) in &contents.items {
            let from = contents.folder.join(path);
            let to = folder.path().join(path);
            match item {
                Item::Folder => fs::create_dir(to)?,
                Item::Copied => drop(fs::copy(from, to)?),
                Item::Linked => std::os::unix::fs::symlink(from, to)?,
            }
        }
        Ok(Scratch {
            folder,
            given_files: contents.items.len() as u64,
            given_bytes: contents.copied_bytes,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
