//! Lists a hand-in that is a folder, and a folder of hand-ins.

use super::EntryError;
use super::clutter::{MARKERS, is_clutter, is_litter, is_unused_file};
use super::files::{self, Container, MAX_FILES, check_count, check_regular, unreadable};
use super::source::Source;
use super::supplied::{is_support_file, is_support_name};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub const MAX_HAND_INS: usize = 10_000;
/// This bounds the walk of a folder that was named by mistake, such as a home folder.
const MAX_VISITED: usize = 20 * MAX_FILES;

/// Each thing in the folder that may be a hand-in, sorted.
pub fn hand_ins(folder: &Path) -> Result<Vec<PathBuf>, EntryError> {
    let failed = |error: io::Error| unreadable(folder, &error);
    let mut paths = Vec::new();
    for item in folder.read_dir().map_err(failed)? {
        let item = item.map_err(failed)?;
        let name = item.file_name();
        let name = name.to_string_lossy();
        if !is_litter(&name) && !is_support_file_at(&item.path(), &name) {
            paths.push(item.path());
        }
        if paths.len() > MAX_HAND_INS {
            return Err(EntryError::TooManyHandIns(folder.to_owned()));
        }
    }
    paths.sort();
    Ok(paths)
}

/// `new-bot` writes such a file beside a bot, for editors. One that holds a bot is a hand-in.
fn is_support_file_at(path: &Path, name: &str) -> bool {
    let holds_no_bot = |files: files::Files| {
        let mut sources = files
            .iter()
            .filter_map(|(path, code)| Source::new(path, code));
        sources.all(|source| is_support_file(&source))
    };
    is_support_name(name) && files::read(path, name).is_ok_and(holds_no_bot)
}

pub struct Folder<'a>(pub &'a Path);

impl Container for Folder<'_> {
    type Key = PathBuf;

    fn list(&mut self) -> Result<Vec<(String, PathBuf)>, EntryError> {
        let mut listed = Vec::new();
        let mut visited = 0;
        let mut folders = vec![(String::new(), self.0.to_owned())];
        while let Some((above, folder)) = folders.pop() {
            let failed = |error: io::Error| unreadable(&folder, &error);
            let has = |marker| folder.join(marker).symlink_metadata().is_ok();
            let is_marked = MARKERS.into_iter().any(has);
            for item in folder.read_dir().map_err(failed)? {
                let item = item.map_err(failed)?;
                visited += 1;
                if visited > MAX_VISITED {
                    check_count(visited)?;
                }
                // Some programs unpack a zip from Windows into files named `src\bot.py`.
                let name = item.file_name().to_string_lossy().replace('\\', "/");
                if name.split('/').any(|part| is_clutter(part, is_marked)) {
                    continue;
                }
                let path = format!("{above}{name}");
                let kind = item.file_type().map_err(failed)?;
                if kind.is_dir() {
                    folders.push((path + "/", item.path()));
                    continue;
                }
                check_regular(&path, kind)?;
                if !is_unused_file(&path) {
                    listed.push((path, item.path()));
                    check_count(listed.len())?;
                }
            }
        }
        listed.sort();
        Ok(listed)
    }

    fn open(&mut self, path: &PathBuf) -> io::Result<impl Read> {
        files::open(path)
    }
}

/// Files that make one hand-in, each with the name that its author gave it.
pub struct Loose<'a>(pub &'a [(String, PathBuf)]);

impl Container for Loose<'_> {
    type Key = PathBuf;

    fn list(&mut self) -> Result<Vec<(String, PathBuf)>, EntryError> {
        let mut listed = self.0.to_vec();
        listed.retain(|(name, _)| !is_litter(name) && !is_unused_file(name));
        check_count(listed.len())?;
        for (name, path) in &listed {
            let found = path.symlink_metadata();
            check_regular(
                name,
                found.map_err(|error| unreadable(path, &error))?.file_type(),
            )?;
        }
        listed.sort();
        Ok(listed)
    }

    fn open(&mut self, path: &PathBuf) -> io::Result<impl Read> {
        files::open(path)
    }
}
