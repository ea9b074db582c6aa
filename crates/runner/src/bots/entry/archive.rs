//! Lists a hand-in that is a zip, and unpacks a zip of hand-ins. No stated size is believed.

use super::EntryError;
use super::clutter::{MARKERS, is_clutter, is_unused_file};
use super::files::{Container, MAX_ZIP_BYTES, check_count, not_regular, unreadable};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use zip::{SUPPORTED_COMPRESSION_METHODS, ZipArchive};

// Unix's kinds of file, as zips record them.
const KIND: u32 = 0o170_000;
const REGULAR: u32 = 0o100_000;
const FOLDER: u32 = 0o040_000;
const LINK: u32 = 0o120_000;
/// Many programs record permissions alone.
const UNSTATED: u32 = 0;

pub const MAX_DOWNLOAD_BYTES: u64 = 2 << 30;
pub const MAX_DOWNLOAD_FILES: usize = 200_000;

pub struct Archive<R>(ZipArchive<R>);

impl<R: Read + Seek> Archive<R> {
    pub fn new(reader: R) -> Result<Self, EntryError> {
        let archive = ZipArchive::new(reader).map_err(damaged)?;
        if archive.has_duplicate_names() {
            return Err(EntryError::ZipRepeatsName);
        }
        Ok(Archive(archive))
    }

    /// The path and the kind of each member that is no folder.
    fn members(&self) -> Result<Vec<(String, u32, usize)>, EntryError> {
        let mut members = Vec::new();
        for index in 0..self.0.len() {
            let member = self.0.by_index_data(index).map_err(damaged)?;
            // macOS writes UTF-8 without saying so.
            let name = match std::str::from_utf8(member.name_raw()) {
                Ok(name) => name.into(),
                Err(_) => member.name().map_err(damaged)?,
            };
            let path = relative(&name)?;
            let kind = member.unix_mode().unwrap_or(UNSTATED) & KIND;
            if kind == FOLDER || name.ends_with(['/', '\\']) || path.is_empty() {
                continue;
            }
            if member.encrypted() {
                return Err(EntryError::ZipEncrypted);
            }
            members.push((path, kind, index));
        }
        Ok(members)
    }
}

/// Writes the files of a zip of hand-ins into an empty folder. A hand-in that is too large, or that
/// holds a link, is written so that reading it gives that cause, and costs the others nothing.
pub fn unpack_download(zip: &Path, folder: &Path) -> Result<(), EntryError> {
    let file = File::open(zip).map_err(|error| unreadable(zip, &error))?;
    let mut archive = Archive::new(BufReader::new(file))?;
    let members = archive.members()?;
    if members.len() > MAX_DOWNLOAD_FILES {
        return Err(EntryError::DownloadTooLarge);
    }
    let mut room = MAX_DOWNLOAD_BYTES;
    for (path, kind, index) in members {
        let target = folder.join(&path);
        let mut write = || {
            fs::create_dir_all(target.parent().unwrap_or(folder))?;
            if !matches!(kind, REGULAR | UNSTATED) {
                // This link points at itself, so no later member can be written through it.
                return std::os::unix::fs::symlink(&target, &target).map(|()| 0);
            }
            let mut contents = archive.open(&index)?.take(MAX_ZIP_BYTES as u64 + 1);
            io::copy(&mut contents, &mut File::create_new(&target)?)
        };
        let written = write().map_err(|error| EntryError::CannotUnpack {
            path,
            cause: error.to_string(),
        })?;
        room = (room.checked_sub(written)).ok_or(EntryError::DownloadTooLarge)?;
    }
    Ok(())
}

impl<R: Read + Seek> Container for Archive<R> {
    type Key = usize;

    fn list(&mut self) -> Result<Vec<(String, usize)>, EntryError> {
        let members = self.members()?;
        let marked: HashSet<&str> = (members.iter())
            .filter_map(|(path, ..)| MARKERS.iter().find_map(|marker| path.strip_suffix(marker)))
            .collect();
        let is_in_clutter = |path: &str| {
            let mut start = 0;
            path.split('/').any(|part| {
                let above = &path[..start];
                start += part.len() + 1;
                is_clutter(part, marked.contains(above))
            })
        };
        let mut listed = Vec::new();
        for (path, kind, index) in members.iter().filter(|(path, ..)| !is_in_clutter(path)) {
            if !matches!(*kind, REGULAR | UNSTATED) {
                return Err(not_regular(path, *kind == LINK));
            }
            if !is_unused_file(path) {
                listed.push((path.clone(), *index));
                check_count(listed.len())?;
            }
        }
        listed.sort();
        Ok(listed)
    }

    fn open(&mut self, index: &usize) -> io::Result<impl Read> {
        let method = self.0.by_index_data(*index)?.compression();
        if !SUPPORTED_COMPRESSION_METHODS.contains(&method) {
            let cause = "it is not compressed with Deflate; make an ordinary zip";
            return Err(io::Error::other(cause));
        }
        (self.0.by_index(*index).map(Member)).map_err(|error| io::Error::other(damaged(error)))
    }
}

/// Blames the zip for what goes wrong while a member is inflated.
struct Member<R>(R);

impl<R: Read> Read for Member<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.0.read(buffer)).map_err(|error| io::Error::other(damaged(error)))
    }
}

fn relative(name: &str) -> Result<String, EntryError> {
    /// Linux's `PATH_MAX`. Wrapping folders count here, and not towards an entry's own limit.
    const MOST_BYTES: usize = 4096;
    if name.len() > MOST_BYTES {
        return Err(EntryError::ZipPathTooLong(name.to_owned()));
    }
    let parts = || name.split(['/', '\\']);
    let has_drive = matches!(name.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    if has_drive
        || name.starts_with(['/', '\\']) && name.len() > 1
        || parts().any(|part| part == "..")
    {
        return Err(EntryError::ZipPathLeadsOut(name.to_owned()));
    }
    let parts: Vec<&str> = parts().filter(|part| !matches!(*part, "" | ".")).collect();
    Ok(parts.join("/"))
}

fn damaged(error: impl std::fmt::Display) -> EntryError {
    EntryError::ZipDamaged(error.to_string())
}
