//! Reads the files of a hand-in, within the limits. Folders and zips go by the same rules.

use super::archive::Archive;
use super::folder::Folder;
use super::{Language, clutter};
use cake_game::wording::grouped;
use rustix::fs::{Mode, OFlags};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, FileType};
use std::io::{self, Cursor, Read};
use std::path::Path;

pub const MAX_BYTES: usize = 8 << 20;
pub const MAX_FILES: usize = 1000;
pub const MAX_PATH_BYTES: usize = 255;
/// More than `MAX_BYTES`, as a zip may hold a virtual environment or a repository too.
const MAX_ZIP_BYTES: usize = 64 << 20;

/// By relative path, with `/`.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A folder or a zip.
pub trait Container {
    /// Finds a file in it.
    type Key;

    /// The path of each file that is no clutter.
    fn list(&mut self) -> Result<Vec<(String, Self::Key)>, String>;

    fn open(&mut self, key: &Self::Key) -> io::Result<impl Read>;
}

/// `path` must be no link, and `name` is what its owner calls it.
pub fn read(path: &Path, name: &str) -> Result<Files, String> {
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

/// As [`read`], of a file that is in memory.
pub fn from_memory(name: &str, contents: &[u8]) -> Result<Files, String> {
    if extension(name) == "zip" {
        check_zip_size(contents.len())?;
        return read_all(Archive::new(Cursor::new(contents))?, true);
    }
    single(name, contents.to_vec())
}

fn single(name: &str, contents: Vec<u8>) -> Result<Files, String> {
    if contents.len() > MAX_BYTES {
        return Err(too_large(name));
    }
    // Whatever a course's web site has named it, it is one file.
    let name = name.replace(|c: char| matches!(c, '/' | '\\') || c.is_control(), "_");
    Ok([(name.trim_start_matches('.').to_owned(), contents)].into())
}

fn read_all(mut container: impl Container, may_hold_zip: bool) -> Result<Files, String> {
    let listed = container.list()?;
    let mut read = |(path, key): &(String, _), most| {
        (container.open(key))
            .and_then(|file| read_at_most(file, most))
            .map_err(|error| format!("cannot read {}: {error}", shown(path)))
    };
    // Course web sites put each student's zip into a folder of its own.
    let is_code = |path: &str| Language::of_file(path).is_some() || extension(path) == "wasm";
    let mut zips = listed.iter().filter(|(path, _)| extension(path) == "zip");
    if let (Some(zip), None, true) = (zips.next(), zips.next(), may_hold_zip)
        && !listed.iter().any(|(path, _)| is_code(path))
    {
        return read_inner_zip(read(zip, MAX_ZIP_BYTES)?);
    }
    let (mut files, mut room) = (Files::new(), MAX_BYTES);
    for item in &listed {
        let (path, contents) = (&item.0, read(item, room)?);
        if clutter::is_executable(path, &contents) {
            continue;
        }
        room = (room.checked_sub(contents.len())).ok_or_else(|| too_large(path))?;
        insert(&mut files, path.clone(), contents)?;
    }
    Ok(files)
}

fn read_inner_zip(bytes: Vec<u8>) -> Result<Files, String> {
    check_zip_size(bytes.len())?;
    read_all(Archive::new(Cursor::new(bytes))?, false)
}

pub fn insert(files: &mut Files, path: String, contents: Vec<u8>) -> Result<(), String> {
    if files.contains_key(&path) {
        return Err(format!("it holds {} twice", shown(&path)));
    }
    files.insert(path, contents);
    Ok(())
}

/// Gives one byte more, if there is more.
fn read_at_most(file: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Neither follows a link nor waits for a pipe, should one have taken the file's place.
pub fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

pub fn check_regular(path: &str, kind: FileType) -> Result<(), String> {
    match kind.is_file() {
        true => Ok(()),
        false => Err(not_regular(path, kind.is_symlink())),
    }
}

pub fn not_regular(path: &str, is_link: bool) -> String {
    let what = match is_link {
        true => "a link; put a copy in its place",
        false => "a pipe, a socket or a device; remove it",
    };
    format!("{} is {what}", shown(path))
}

/// Checks that files of these paths and sizes are within the limits, and can be written into one
/// folder and nowhere else.
pub fn check<'a>(files: impl Iterator<Item = (&'a str, usize)>) -> Result<(), String> {
    let (mut paths, mut room) = (BTreeSet::new(), MAX_BYTES);
    for (path, size) in files {
        let is_odd = |part: &str| part.is_empty() || part.starts_with('.');
        if path.len() > MAX_PATH_BYTES {
            return Err(too_long(path));
        }
        if path.split('/').any(is_odd) || path.contains(|c: char| c == '\\' || c.is_control()) {
            return Err(format!("{} is no name for a file; rename it", shown(path)));
        }
        room = room.checked_sub(size).ok_or_else(|| too_large(path))?;
        paths.insert(path);
        check_count(paths.len())?;
    }
    let mut folders =
        (paths.iter()).flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    match folders.find(|folder| paths.contains(folder)) {
        Some(both) => Err(format!("{} is both a file and a folder", shown(both))),
        None => Ok(()),
    }
}

pub fn check_count(files: usize) -> Result<(), String> {
    match files {
        ..=MAX_FILES => Ok(()),
        _ => Err(format!(
            "it holds more than {} files, the limit for an entry",
            grouped(MAX_FILES as u64)
        )),
    }
}

fn check_zip_size(bytes: usize) -> Result<(), String> {
    match bytes {
        ..=MAX_ZIP_BYTES => Ok(()),
        _ => Err(format!(
            "it is larger than {} MiB, the limit for a zip",
            MAX_ZIP_BYTES >> 20
        )),
    }
}

fn too_large(path: &str) -> String {
    format!(
        "with {} it is larger than {} MiB, the limit for an entry",
        shown(path),
        MAX_BYTES >> 20
    )
}

fn too_long(path: &str) -> String {
    format!(
        "the path {} is longer than {MAX_PATH_BYTES} bytes",
        shown(path)
    )
}

pub fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", shown(&path.to_string_lossy()))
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

/// In lower case; empty if there is none.
pub fn extension(path: &str) -> String {
    let extension = file_name(path).rsplit_once('.').unwrap_or_default().1;
    extension.to_ascii_lowercase()
}
