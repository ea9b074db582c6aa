//! Reads the files of a hand-in, within the limits. Folders and zips go by the same rules.

use super::archive::Archive;
use super::folder::Folder;
use super::{EntryError, clutter, language_of_file};
use rustix::fs::{Mode, OFlags};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, FileType};
use std::io::{self, Cursor, Read};
use std::path::Path;

pub const MAX_BYTES: usize = 8 << 20;
pub const MAX_FILES: usize = 1000;
pub const MAX_PATH_BYTES: usize = 255;
/// This is more than `MAX_BYTES`, as a zip may hold a virtual environment or a repository too.
pub const MAX_ZIP_BYTES: usize = 64 << 20;

/// The contents of files, by their relative paths with `/`.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A folder or a zip.
pub trait Container {
    /// Finds a file in it.
    type Key;

    /// The path of each file that is no clutter.
    fn list(&mut self) -> Result<Vec<(String, Self::Key)>, EntryError>;

    fn open(&mut self, key: &Self::Key) -> io::Result<impl Read>;
}

/// `path` must be no link, and `name` is what its owner calls it.
pub fn read(path: &Path, name: &str) -> Result<Files, EntryError> {
    let failed = |error: io::Error| unreadable(path, &error);
    let found = path.symlink_metadata().map_err(failed)?;
    if found.is_dir() {
        return read_all(Folder(path), true);
    }
    check_regular(name, found.file_type())?;
    let file = open(path).map_err(failed)?;
    if extension(name) == "zip" {
        check_zip_size(found.len() as usize)?;
        return read_all(Archive::new(io::BufReader::new(file))?, true);
    }
    single(name, read_at_most(file, MAX_BYTES).map_err(failed)?)
}

/// Does what [`read`] does, with a file that is in memory.
pub fn from_memory(name: &str, contents: &[u8]) -> Result<Files, EntryError> {
    if extension(name) == "zip" {
        check_zip_size(contents.len())?;
        return read_all(Archive::new(Cursor::new(contents))?, true);
    }
    single(name, contents.to_vec())
}

fn single(name: &str, contents: Vec<u8>) -> Result<Files, EntryError> {
    if contents.len() > MAX_BYTES {
        return Err(too_large(name));
    }
    // Whatever a course's web site has named it, it is one file.
    let name = name.replace(|c: char| matches!(c, '/' | '\\') || c.is_control(), "_");
    Ok([(name.trim_start_matches('.').to_owned(), contents)].into())
}

pub fn read_all(mut container: impl Container, may_hold_zip: bool) -> Result<Files, EntryError> {
    let listed = container.list()?;
    let mut read = |(path, key): &(String, _), most| {
        (container.open(key))
            .and_then(|file| read_at_most(file, most))
            .map_err(|error| unreadable(Path::new(path), &error))
    };
    // Course web sites put each student's zip into a folder of its own.
    let is_code = |path: &str| language_of_file(path).is_some() || extension(path) == "wasm";
    let mut zips = listed.iter().filter(|(path, _)| extension(path) == "zip");
    if let (Some(zip), None, true) = (zips.next(), zips.next(), may_hold_zip)
        && !listed.iter().any(|(path, _)| is_code(path))
    {
        return read_inner_zip(read(zip, MAX_ZIP_BYTES)?);
    }
    let mut files = Files::new();
    let mut room = MAX_BYTES;
    for item in &listed {
        let path = &item.0;
        let contents = read(item, room)?;
        if clutter::is_executable(path, &contents) || clutter::is_kit(&contents) {
            continue;
        }
        room = (room.checked_sub(contents.len())).ok_or_else(|| too_large(path))?;
        insert(&mut files, path.clone(), contents)?;
    }
    Ok(files)
}

fn read_inner_zip(bytes: Vec<u8>) -> Result<Files, EntryError> {
    check_zip_size(bytes.len())?;
    read_all(Archive::new(Cursor::new(bytes))?, false)
}

pub fn insert(files: &mut Files, path: String, contents: Vec<u8>) -> Result<(), EntryError> {
    if files.contains_key(&path) {
        return Err(EntryError::RepeatedPath(path));
    }
    files.insert(path, contents);
    Ok(())
}

/// Gives one byte more, if there is more.
pub fn read_at_most(file: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Neither follows a link nor waits for a pipe, should one have taken the file's place.
pub fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

pub fn check_regular(path: &str, kind: FileType) -> Result<(), EntryError> {
    match kind.is_file() {
        true => Ok(()),
        false => Err(not_regular(path, kind.is_symlink())),
    }
}

pub fn not_regular(path: &str, is_link: bool) -> EntryError {
    if is_link {
        EntryError::Link(path.to_owned())
    } else {
        EntryError::SpecialFile(path.to_owned())
    }
}

/// Checks that files of these paths and sizes are within the limits, and can be written into one
/// folder and nowhere else.
pub fn check<'a>(files: impl Iterator<Item = (&'a str, usize)>) -> Result<(), EntryError> {
    let mut paths = BTreeSet::new();
    let mut room = MAX_BYTES;
    for (path, size) in files {
        let is_odd = |part: &str| part.is_empty() || part.starts_with('.');
        if path.len() > MAX_PATH_BYTES {
            return Err(EntryError::LongPath(path.to_owned()));
        }
        if path.split('/').any(is_odd) || path.contains(|c: char| c == '\\' || c.is_control()) {
            return Err(EntryError::BadPath(path.to_owned()));
        }
        room = room.checked_sub(size).ok_or_else(|| too_large(path))?;
        paths.insert(path);
        check_count(paths.len())?;
    }
    let mut folders =
        (paths.iter()).flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    match folders.find(|folder| paths.contains(folder)) {
        Some(both) => Err(EntryError::FileAndFolder(both.to_owned())),
        None => Ok(()),
    }
}

pub fn check_count(files: usize) -> Result<(), EntryError> {
    if files > MAX_FILES {
        return Err(EntryError::TooManyFiles);
    }
    Ok(())
}

fn check_zip_size(bytes: usize) -> Result<(), EntryError> {
    if bytes > MAX_ZIP_BYTES {
        return Err(EntryError::ZipTooLarge);
    }
    Ok(())
}

pub fn too_large(path: &str) -> EntryError {
    EntryError::TooLarge(path.to_owned())
}

pub fn unreadable(path: &Path, error: &io::Error) -> EntryError {
    EntryError::Unreadable {
        path: path.to_string_lossy().into_owned(),
        cause: error.to_string(),
    }
}

/// A path for a one-line message. Of a long one, the end says most.
pub fn shown(path: &str) -> String {
    const MOST_CHARS: usize = 80;
    let cut = path.chars().count().saturating_sub(MOST_CHARS);
    let end: String = path.chars().skip(cut).map(super::id::printable).collect();
    format!("`{}{end}`", if cut > 0 { "..." } else { "" })
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The file's name without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The file's extension in lower case. It is empty if there is none.
pub fn extension(path: &str) -> String {
    let extension = file_name(path).rsplit_once('.').unwrap_or_default().1;
    extension.to_ascii_lowercase()
}

pub fn is_header(path: &str) -> bool {
    matches!(&*extension(path), "h" | "hh" | "hpp")
}
