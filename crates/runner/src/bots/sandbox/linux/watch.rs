//! The limits that the kernel cannot enforce for one process of a user: threads and scratch space.

use super::super::policy::Limits;
use super::super::{Role, Scratch};
use crate::bots::limits::mebibytes;
use cake_game::wording::grouped;
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A look at the files costs more than many moves. It waits until their file system has grown by
/// this much, or, as others free room meanwhile, for this many calls.
const NOTABLE_BYTES: u64 = 1 << 20;
const NOTABLE_FILES: u64 = 64;
const MAX_CALLS_BETWEEN_LOOKS: u32 = 32;
/// In any exit, the main thread may be the first to end.
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

pub struct Confined {
    /// Its folder in /proc.
    process: PathBuf,
    role: Role,
    limits: Limits,
    /// The most that the file system has had free since the last look.
    free: Space,
    calls_until_look: u32,
    hidden_since: Option<Instant>,
}

#[derive(Clone, Copy, Default)]
struct Space {
    bytes: u64,
    files: u64,
}

impl Confined {
    pub(super) fn new(pid: i32, role: Role) -> Confined {
        Confined {
            process: format!("/proc/{pid}").into(),
            role,
            limits: role.limits(),
            free: Space::default(),
            calls_until_look: 0,
            hidden_since: None,
        }
    }

    /// The limit that it has passed, worded to follow its name.
    pub fn violation(&mut self, scratch: &Scratch) -> Option<String> {
        self.check_threads().or_else(|| {
            let is_due = self.is_look_due(scratch.path());
            is_due.then(|| self.check_scratch(scratch))?
        })
    }

    fn check_threads(&mut self) -> Option<String> {
        // A folder has two links, and one more for each folder in it.
        let links = fs::metadata(self.process.join("task")).ok()?.nlink();
        let threads = links.saturating_sub(2);
        let most = self.limits.threads;
        if threads > most {
            return Some(format!("had more than {most} threads"));
        }
        // /proc then shows neither its memory nor its files.
        let is_hidden = self.role != Role::Compiler && threads > 1 && self.has_ended_main_thread();
        self.hidden_since = is_hidden.then(|| self.hidden_since.unwrap_or_else(Instant::now));
        (self.hidden_since?.elapsed() > TIME_TO_EXIT)
            .then(|| "ended its main thread while others ran".to_owned())
    }

    fn has_ended_main_thread(&self) -> bool {
        fs::read(self.process.join("statm")).is_ok_and(|sizes| sizes.starts_with(b"0 "))
            && (self
                .process
                .join("task")
                .read_dir()
                .into_iter()
                .flatten()
                .flatten())
            .any(|thread| fs::read_link(thread.path().join("exe")).is_ok())
    }

    fn is_look_due(&mut self, folder: &Path) -> bool {
        let Ok(system) = rustix::fs::statvfs(folder) else {
            return true;
        };
        let bytes = system.f_bfree.saturating_mul(system.f_frsize);
        let files = system.f_ffree;
        self.free.bytes = self.free.bytes.max(bytes);
        self.free.files = self.free.files.max(files);
        let is_due = self.calls_until_look == 0
            || self.free.bytes - bytes > NOTABLE_BYTES
            || self.free.files - files > NOTABLE_FILES;
        if is_due {
            (self.free, self.calls_until_look) = (Space { bytes, files }, MAX_CALLS_BETWEEN_LOOKS);
        }
        self.calls_until_look -= 1;
        is_due
    }

    fn check_scratch(&self, scratch: &Scratch) -> Option<String> {
        let bytes = self.limits.scratch_bytes;
        let files = self.limits.scratch_files;
        let most_files = files + scratch.given_files;
        let Some(used) = space_used(scratch.path(), most_files) else {
            return Some("nested folders too deeply in its scratch space".to_owned());
        };
        if used.files > most_files {
            let files = grouped(files);
            return Some(format!("made more than {files} files in its scratch space"));
        }
        let total = used.bytes + self.deleted_bytes(scratch.path());
        (total > bytes + scratch.given_bytes)
            .then(|| format!("wrote more than {} to its scratch space", mebibytes(bytes)))
    }

    /// A deleted file keeps its room while it is open or mapped. /proc does not tell the size of
    /// one that is only mapped, so that counts as the largest allowed.
    fn deleted_bytes(&self, folder: &Path) -> u64 {
        let mut by_inode = BTreeMap::new();
        let maps = fs::read(self.process.join("maps")).unwrap_or_default();
        let folder = folder.to_string_lossy();
        for line in String::from_utf8_lossy(&maps).lines() {
            if line.ends_with(" (deleted)")
                && line.contains(&*folder)
                && let Some(Ok(inode)) = line.split_whitespace().nth(4).map(str::parse)
            {
                by_inode.insert(inode, self.limits.file_bytes);
            }
        }
        for open in self
            .process
            .join("fd")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
        {
            if let Ok(file) = fs::metadata(open.path())
                && file.is_file()
                && file.nlink() == 0
            {
                by_inode.insert(file.ino(), file.len());
            }
        }
        by_inode.values().sum()
    }
}

/// Stops counting after `most_files`. `None` if a path is too long to follow.
fn space_used(folder: &Path, most_files: u64) -> Option<Space> {
    let mut used = Space::default();
    let mut unvisited = vec![folder.to_owned()];
    while let Some(folder) = unvisited.pop() {
        let entries = match folder.read_dir() {
            Err(error) if error.kind() == ErrorKind::InvalidFilename => return None,
            entries => entries.into_iter().flatten().flatten(),
        };
        for entry in entries {
            used.files += 1;
            match entry.metadata() {
                _ if used.files > most_files => return Some(used),
                Ok(item) if item.is_dir() => unvisited.push(entry.path()),
                Ok(item) if item.is_file() => used.bytes += item.len(),
                _ => {}
            }
        }
    }
    Some(used)
}
