//! Copies of programs' files, from which a version starts in the sandbox or after its files have
//! changed. They are kept in memory, where no bot reaches them and no killed process leaves them.

use crate::bots::disk::{BotFilesError, unreadable};
use crate::bots::file::Program;
use crate::bots::hash::{self, Listing};
use crate::bots::launch::{Launch, StartError};
use crate::bots::limits::mebibytes;
use crate::bots::sandbox::TempFolder;
use crate::bots::toolchain;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Weak};

/// The most bytes and files that one version may have.
const MAX_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 10_000;
/// The most bytes that all versions of all bots may have together.
const MAX_TOTAL_BYTES: u64 = 256 << 20;
/// The most links that are made in each folder around a copy.
const MAX_LINKS: usize = 10_000;

/// The contents of the files of all snapshots, each once, by its digest.
#[derive(Default)]
pub struct Snapshots(HashMap<[u8; 32], Weak<Vec<u8>>>);

/// All paths are absolute, and hold no `..`.
pub struct Snapshot {
    /// The folder of the bots file.
    folder: PathBuf,
    command: Vec<Word>,
    files: BTreeMap<PathBuf, (Arc<Vec<u8>>, Permissions)>,
    folders: BTreeSet<PathBuf>,
}

enum Word {
    Text(String),
    /// An absolute path into the copied files.
    Path(PathBuf),
}

/// Why a version's files are not copied.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(transparent)]
    Unreadable(#[from] BotFilesError),
    #[error("{} has changed", .0.display())]
    Changed(PathBuf),
    #[error("its command holds the absolute path {}", .0.display())]
    AbsolutePath(PathBuf),
    #[error(
        "its `files` hold more than {} or {MAX_FILES} files",
        mebibytes(MAX_BYTES)
    )]
    TooLarge,
}

impl Snapshots {
    pub fn take(
        &mut self,
        folder: &Path,
        program: &Program,
        listing: &Listing,
    ) -> Result<Snapshot, SnapshotError> {
        self.check_room(listing)?;
        let real_folder = folder
            .canonicalize()
            .map_err(|error| unreadable(folder, &error))?;
        let place =
            |name: &Path| normalize(&real_folder.join(name.strip_prefix(folder).unwrap_or(name)));
        let folders: BTreeSet<PathBuf> = listing.folders.iter().map(|name| place(name)).collect();
        let mut copied: Vec<PathBuf> = listing.files.keys().map(|name| place(name)).collect();
        copied.extend(
            folders
                .iter()
                .cloned()
                .chain([real_folder.clone(), folder.to_owned()]),
        );
        copied.retain(|path| path.parent().is_some());
        let word = |text: &String| {
            let path = place(Path::new(text));
            if text.starts_with('/')
                && path.exists()
                && copied.iter().any(|own| path.starts_with(own))
            {
                return Ok(Word::Path(path));
            }
            // Within a longer word, such as a shell's script, it would lead out of the copy.
            let is_within = |own: &&PathBuf| {
                let mut places = text.match_indices(own.to_str().unwrap_or("\0"));
                places.any(|(at, _)| text[..at].ends_with([' ', ':', '=', '\'', '"']) || at == 0)
            };
            match copied.iter().find(is_within) {
                Some(path) => Err(SnapshotError::AbsolutePath(path.clone())),
                None => Ok(Word::Text(text.clone())),
            }
        };
        let command = program.command.iter().map(word).collect::<Result<_, _>>()?;
        let mut files = BTreeMap::new();
        for (name, listed) in &listing.files {
            let contents = match self.0.get(&listed.digest).and_then(Weak::upgrade) {
                Some(contents) => contents,
                None => {
                    let mut bytes = Vec::with_capacity(listed.metadata.len() as usize);
                    File::open(folder.join(name))
                        .and_then(|file| file.take(listed.metadata.len()).read_to_end(&mut bytes))
                        .map_err(|error| unreadable(name, &error))?;
                    if Sha256::digest(&bytes)[..] != listed.digest {
                        return Err(SnapshotError::Changed(name.clone()));
                    }
                    Arc::new(bytes)
                }
            };
            self.0.insert(listed.digest, Arc::downgrade(&contents));
            files.insert(place(name), (contents, listed.metadata.permissions()));
        }
        Ok(Snapshot {
            command,
            folder: real_folder,
            files,
            folders,
        })
    }

    fn check_room(&mut self, listing: &Listing) -> Result<(), SnapshotError> {
        self.0.retain(|_, contents| contents.strong_count() > 0);
        let held = self.0.values().filter_map(Weak::upgrade);
        let mut total: u64 = held.map(|contents| contents.len() as u64).sum();
        let mut own = 0;
        for file in listing.files.values() {
            own += file.metadata.len();
            if !self.0.contains_key(&file.digest) {
                total += file.metadata.len();
            }
        }
        if own > MAX_BYTES || listing.files.len() > MAX_FILES || total > MAX_TOTAL_BYTES {
            return Err(SnapshotError::TooLarge);
        }
        Ok(())
    }
}

impl Snapshot {
    /// The copy holds its files and nothing else.
    pub fn launch_sandboxed(&self) -> Result<Launch, StartError> {
        let mut paths = self.files.keys().chain(&self.folders);
        if let Some(path) = paths.find(|path| !path.starts_with(&self.folder)) {
            return Err(StartError::Bot(format!(
                "has `sandbox = true`, so its files must lie in the folder of the bots file, and {} does not",
                path.display()
            )));
        }
        let copy = self.write_out(&self.folder).map_err(|error| {
            StartError::Machine(format!("cannot copy the bot's files: {error}"))
        })?;
        let command = self.command(|path| moved(path, &self.folder, Path::new(".")));
        toolchain::freeze_command(Arc::new(copy), &command).map(Launch::Frozen)
    }

    /// Each process gets a copy of its own to write in. It lies in a likeness of the whole file
    /// system, made of links, so that every relative path outside its `files` leads where it did.
    pub fn launch_unconfined(self: &Arc<Self>) -> Launch {
        let snapshot = self.clone();
        Launch::per_process(move || {
            let root = Path::new("/");
            let copy = snapshot.write_out(root)?;
            let in_copy = |path: &Path| moved(path, root, copy.path());
            snapshot.link_the_rest(in_copy)?;
            let launch = Launch::unconfined(in_copy(&snapshot.folder), snapshot.command(in_copy));
            Ok((copy, launch))
        })
    }

    /// Writes the files into a new folder, which stands for `root`.
    fn write_out(&self, root: &Path) -> io::Result<TempFolder> {
        let copy = TempFolder::new()?;
        for folder in self
            .own_folders()
            .iter()
            .filter(|path| path.starts_with(root))
        {
            fs::create_dir_all(moved(folder, root, copy.path()))?;
        }
        for (path, (contents, permissions)) in &self.files {
            let path = moved(path, root, copy.path());
            fs::write(&path, &**contents)?;
            fs::set_permissions(&path, permissions.clone())?;
        }
        Ok(copy)
    }

    /// The folders that are no links in a copy.
    fn own_folders(&self) -> BTreeSet<&Path> {
        let parents = self.files.keys().filter_map(|path| path.parent());
        let folders = self
            .folders
            .iter()
            .chain([&self.folder])
            .map(PathBuf::as_path);
        parents.chain(folders).flat_map(Path::ancestors).collect()
    }

    fn link_the_rest(&self, in_copy: impl Fn(&Path) -> PathBuf) -> io::Result<()> {
        let is_named = |path: &Path| {
            let named = |word: &Word| match word {
                Word::Text(text) => self.folder.join(text) == path,
                Word::Path(named) => named == path,
            };
            self.command.iter().any(named)
        };
        for folder in self.own_folders() {
            for entry in folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .take(MAX_LINKS)
            {
                let name = entry.file_name();
                let path = entry.path();
                let is_hashed =
                    self.folders.contains(folder) && !hash::is_ignored(&name.to_string_lossy());
                let link = in_copy(&path);
                if is_hashed || name == "__pycache__" || link.exists() {
                    continue;
                }
                // Python and Node follow a link to their script, and import what lies beside its target.
                let is_small_file =
                    |found: fs::Metadata| found.is_file() && found.len() <= MAX_BYTES;
                if is_named(&path) && entry.metadata().is_ok_and(is_small_file) {
                    fs::copy(path, link)?;
                } else {
                    symlink(path, link)?;
                }
            }
        }
        Ok(())
    }

    fn command(&self, in_copy: impl Fn(&Path) -> PathBuf) -> Vec<String> {
        let word = |word: &Word| match word {
            Word::Text(text) => text.clone(),
            Word::Path(path) => in_copy(path).to_string_lossy().into_owned(),
        };
        self.command.iter().map(word).collect()
    }
}

/// `path` lies in `from`.
fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.join(
        path.components()
            .skip(from.components().count())
            .collect::<PathBuf>(),
    )
}

/// An absolute path without `..`, whatever links it passes.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(part);
        }
    }
    normal
}
