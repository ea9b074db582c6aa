//! Lists the files below a folder, and knows those that no bot is given.

use crate::bots::disk::{BotFilesError, MAX_SEARCHED, unreadable};
use crate::bots::entry::{is_clutter, is_litter};
use crate::bots::interpreters::Interpreter;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

/// All files in and below `root`, or only the source files of one interpreter.
///
/// A link is followed only if it stays within `root`. Otherwise a student's folder could bring any
/// file of the teacher's into its bundle.
pub fn files_below(
    root: &Path,
    sources_of: Option<&Interpreter>,
) -> Result<Vec<PathBuf>, BotFilesError> {
    let real_root = root
        .canonicalize()
        .map_err(|error| unreadable(root, &error))?;
    let mut files = Vec::new();
    let mut unvisited = vec![root.to_owned()];
    let mut searched = 0;
    while let Some(folder) = unvisited.pop() {
        let entries = match folder.read_dir() {
            Err(error) if error.kind() == ErrorKind::PermissionDenied && folder != root => continue,
            entries => entries.map_err(|error| unreadable(&folder, &error))?,
        };
        // Only the root can be one, as `python -m venv .` makes it.
        let is_in_environment = is_environment(&folder);
        for entry in entries {
            let entry = entry.map_err(|error| unreadable(&folder, &error))?;
            searched += 1;
            if searched > MAX_SEARCHED {
                return Err(BotFilesError::TooManyToSearch(root.to_owned()));
            }
            let path = entry.path();
            let is_left_out = match entry.file_name().to_str() {
                None => true,
                Some(name) if sources_of.is_some() || is_in_environment => {
                    is_clutter(name, is_in_environment)
                }
                Some(name) => is_litter(name),
            };
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            if is_left_out || (is_link && !may_follow(&path, &real_root)) {
                continue;
            }
            if path.is_dir() {
                if !is_environment(&path) {
                    unvisited.push(path);
                }
            } else if sources_of.is_none_or(|it| it.reads(&path))
                && path.is_file()
                && !is_private(&path)
            {
                files.push(path);
            }
        }
    }
    Ok(files)
}

/// Whether a link leads to something within `root`, and not back to a folder on its own path.
fn may_follow(link: &Path, root: &Path) -> bool {
    let Ok(target) = link.canonicalize() else {
        return false;
    };
    let is_target = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == target);
    target.starts_with(root) && !link.ancestors().skip(1).any(is_target)
}

/// Whether a folder is a virtual environment of Python or of conda.
pub fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists()
}

/// Whether a file is a store or one of its side files, or holds a league's secret or its links.
pub fn is_private(path: &Path) -> bool {
    const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_side_file = |ending: &&str| path.with_file_name(format!("{name}{ending}")).exists();
    // A store that is in use is not opened, as closing it would release this process's locks on it.
    SIDE_FILES.iter().any(|ending| name.ends_with(ending))
        || SIDE_FILES.iter().any(has_side_file)
        || name.ends_with(".secret")
        || (name.contains(".links") && name.ends_with(".csv"))
        || begins_privately(&beginning(path))
}

fn begins_privately(start: &[u8]) -> bool {
    // SQLite keeps the id of a file's application at this place.
    let is_store = start.starts_with(b"SQLite format 3\0") && start.get(68..72) == Some(b"CAKE");
    let line = start.trim_ascii();
    let is_secret = line.len() == 64 && line.iter().all(u8::is_ascii_hexdigit);
    is_store || is_secret
}

/// The first bytes of a regular file. There are none if it cannot be read.
pub fn beginning(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        // The cause is reported when the whole file is read.
        let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut bytes));
    }
    bytes
}
