//! A command's files as they lie on the disk at one moment, and how they are read.

use crate::bots::disk::{BotFilesError, MAX_COMMAND_BYTES, MAX_COMMAND_FILES, unreadable};
use crate::bots::entry::{CommandBundle, ItemKind};
use crate::bots::hash::content_hash;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// A file system's clock is coarse, so a newer file may change again and keep its time.
const TIME_TO_SETTLE: Duration = Duration::from_secs(3);

/// Two selections are equal if no file has been touched between them.
#[derive(PartialEq, Eq)]
pub struct Selection {
    /// The command, whose paths lead to the places below.
    pub(super) words: Vec<String>,
    /// The files and folders, by their places in a bundle.
    pub(super) items: BTreeMap<String, Item>,
}

#[derive(PartialEq, Eq)]
pub struct Item {
    path: PathBuf,
    kind: ItemKind,
    bytes: u64,
    inode: u64,
    /// The second of its last change of any kind, which unlike `mtime` cannot be set back.
    changed: i64,
}

impl Item {
    pub fn at(path: PathBuf) -> Result<Item, BotFilesError> {
        let found = path.metadata().map_err(|error| unreadable(&path, &error))?;
        let kind = if found.is_dir() {
            ItemKind::Folder
        } else if !found.is_file() {
            return Err(unreadable(
                &path,
                &io::Error::other("it is no regular file"),
            ));
        } else if found.mode() & 0o111 != 0 {
            ItemKind::Executable
        } else {
            ItemKind::File
        };
        // What happens in a folder shows in its files.
        let is_file = kind != ItemKind::Folder;
        Ok(Item {
            path,
            kind,
            bytes: if is_file { found.len() } else { 0 },
            inode: found.ino(),
            changed: if is_file { found.ctime() } else { 0 },
        })
    }

    /// Reads as many bytes as the file had when it was selected.
    fn copy_to(&self, out: &mut impl io::Write) -> Result<(), BotFilesError> {
        if self.kind != ItemKind::Folder {
            File::open(&self.path)
                .and_then(|file| io::copy(&mut file.take(self.bytes), out))
                .map_err(|error| unreadable(&self.path, &error))?;
        }
        Ok(())
    }
}

impl Selection {
    /// Where each of its files lies on the disk.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = self.items.values().filter(|it| it.kind != ItemKind::Folder);
        files.map(|file| file.path.as_path())
    }

    pub fn bundle(&self) -> Result<CommandBundle, BotFilesError> {
        let sizes = self.items.values().map(|item| item.bytes);
        if sizes.fold(0, u64::saturating_add) > MAX_COMMAND_BYTES
            || self.files().count() > MAX_COMMAND_FILES
        {
            return Err(BotFilesError::TooLargeForSandbox);
        }
        let mut items = BTreeMap::new();
        for (place, item) in &self.items {
            let mut contents = Vec::new();
            item.copy_to(&mut contents)?;
            items.insert(place.as_str(), (item.kind, contents));
        }
        CommandBundle::pack(&self.words, &items).ok_or(BotFilesError::Unpackable)
    }

    /// The hash of a command that runs outside the sandbox. Its files may have any size.
    pub fn unconfined_hash(&self) -> Result<String, BotFilesError> {
        let mut listing = serde_json::Value::from(self.words.as_slice()).to_string();
        for (place, item) in &self.items {
            let mut digest = Sha256::new();
            item.copy_to(&mut digest)?;
            listing.push_str(&format!("\0{place}\0{:x}", digest.finalize()));
        }
        Ok(content_hash(listing.as_bytes()))
    }

    /// Whether any change from now on is sure to give another selection.
    pub fn has_settled(&self) -> bool {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let now = now.unwrap_or_default().as_secs() as i64;
        let mut ages = self.items.values().map(|item| now.abs_diff(item.changed));
        ages.all(|age| age >= TIME_TO_SETTLE.as_secs())
    }
}
