//! The hash that identifies a bot. Stored runs hold it, so it can never change.

use super::disk::{BotFilesError, unreadable};
use super::file::Program;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

const MAX_FILES: usize = 100_000;

/// The hash of a bundle or a module.
pub fn content_hash(bytes: &[u8]) -> String {
    short(&Sha256::digest(bytes))
}

pub fn short(digest: &[u8]) -> String {
    digest[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// A program's `files` at one moment, by their names in the bots file's folder.
#[derive(Clone, Default)]
pub struct Listing {
    pub files: BTreeMap<PathBuf, ListedFile>,
    /// The folders among them, which are no part of the hash.
    pub folders: BTreeSet<PathBuf>,
}

#[derive(Clone)]
pub struct ListedFile {
    pub digest: [u8; 32],
    pub metadata: Metadata,
}

impl Listing {
    pub fn hash(&self, command: &[String]) -> String {
        let mut hash = Sha256::new();
        let mut add = |part: &[u8]| {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        };
        add(&(command.len() as u64).to_le_bytes());
        command.iter().for_each(|word| add(word.as_bytes()));
        for (name, file) in &self.files {
            add(name.as_os_str().as_encoded_bytes());
            add(&file.digest);
        }
        short(&hash.finalize())
    }

    /// A file that only one of the two has, or that they have with other contents.
    pub fn difference<'a>(&'a self, other: &'a Listing) -> Option<&'a Path> {
        let digest = |listing: &Listing, name| listing.files.get(name).map(|file| file.digest);
        let mut names = self.files.keys().chain(other.files.keys());
        let name = names.find(|&name| digest(self, name) != digest(other, name))?;
        Some(name)
    }

    /// The file that changed last.
    pub fn newest(&self) -> Option<&Path> {
        let changed = |file: &ListedFile| (file.metadata.ctime(), file.metadata.ctime_nsec());
        let (name, _) = self.files.iter().max_by_key(|(_, file)| changed(file))?;
        Some(name)
    }
}

/// Inode, size and time of the last change of any kind, which unlike `mtime` cannot be set back.
type Stamp = (u64, u64, i64, i64);

/// Hashes files, reading only those that have changed since it last did.
#[derive(Default)]
pub struct Hasher {
    known: HashMap<PathBuf, (Stamp, [u8; 32])>,
}

impl Hasher {
    pub fn list(&mut self, folder: &Path, program: &Program) -> Result<Listing, BotFilesError> {
        let mut found = Found::default();
        for name in roots(folder, program) {
            found.collect(folder, name, &mut Vec::new())?;
        }
        let mut files = BTreeMap::new();
        for (name, metadata) in found.files {
            let digest = self
                .of_file(folder.join(&name), &metadata)
                .map_err(|error| unreadable(&name, &error))?;
            files.insert(name, ListedFile { digest, metadata });
        }
        let folders = found.folders;
        Ok(Listing { files, folders })
    }

    pub fn of_file(&mut self, path: PathBuf, found: &Metadata) -> io::Result<[u8; 32]> {
        let stamp = (found.ino(), found.len(), found.ctime(), found.ctime_nsec());
        if let Some(&(_, digest)) = self.known.get(&path).filter(|(known, _)| *known == stamp) {
            return Ok(digest);
        }
        // A file system's clock is coarse: a file written just now may change again under one stamp.
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let has_settled = (now.as_secs() as i64).abs_diff(found.ctime()) > 2;
        let mut hash = Sha256::new();
        io::copy(&mut File::open(&path)?, &mut hash)?;
        let digest = hash.finalize().into();
        if has_settled {
            self.known.insert(path, (stamp, digest));
        }
        Ok(digest)
    }
}

/// A program's `files`, or else their default.
pub fn roots(folder: &Path, program: &Program) -> Vec<PathBuf> {
    let names = (program.files.clone()).unwrap_or_else(|| named_files(folder, &program.command));
    let without_dots = |name: &String| {
        let parts = Path::new(name).components();
        parts.filter(|part| *part != Component::CurDir).collect()
    };
    names.iter().map(without_dots).collect()
}

/// The words of a command that are files, and the module after `-m`.
pub fn named_files(folder: &Path, command: &[String]) -> Vec<String> {
    let is_file = |word: &String| folder.join(word).is_file();
    let mut names: Vec<String> = command[1..]
        .iter()
        .filter(|word| is_file(word))
        .cloned()
        .collect();
    for pair in command.windows(2).filter(|pair| pair[0] == "-m") {
        let package = pair[1].split('.').next().unwrap_or_default();
        let forms = [format!("{package}.py"), package.to_owned()];
        names.extend(
            forms
                .into_iter()
                .find(|form| !form.is_empty() && folder.join(form).exists()),
        );
    }
    // An interpreter such as /usr/bin/python3 differs between machines, and is not the bot.
    let program = &command[0];
    let is_interpreter =
        program.starts_with('/') && !names.is_empty() && !Path::new(program).starts_with(folder);
    if program.contains('/') && !is_interpreter && is_file(program) {
        names.push(program.clone());
    }
    names
}

#[derive(Default)]
struct Found {
    files: BTreeMap<PathBuf, Metadata>,
    folders: BTreeSet<PathBuf>,
}

impl Found {
    /// `above` holds the folders that are being walked, so that a link back to one is not followed.
    fn collect(
        &mut self,
        folder: &Path,
        name: PathBuf,
        above: &mut Vec<(u64, u64)>,
    ) -> Result<(), BotFilesError> {
        let path = folder.join(&name);
        let found = path.metadata().map_err(|error| unreadable(&name, &error))?;
        if found.is_file() {
            self.files.insert(name, found);
        } else if found.is_dir() && !above.contains(&(found.dev(), found.ino())) {
            above.push((found.dev(), found.ino()));
            for entry in path.read_dir().map_err(|error| unreadable(&name, &error))? {
                let entry = entry.map_err(|error| unreadable(&name, &error))?;
                if !is_ignored(&entry.file_name().to_string_lossy()) && entry.path().exists() {
                    self.collect(folder, name.join(entry.file_name()), above)?;
                }
            }
            above.pop();
            self.folders.insert(name);
        }
        if self.files.len() > MAX_FILES {
            return Err(BotFilesError::TooManyFiles(MAX_FILES));
        }
        Ok(())
    }
}

/// What interpreters, editors and file managers leave in a folder.
pub fn is_ignored(name: &str) -> bool {
    name.starts_with(['.', '#'])
        || name.ends_with('~')
        || ["__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hash(command: &[&str], listed: Option<&[&str]>, files: &[(&str, &str)]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let owned = |words: &[&str]| words.iter().map(ToString::to_string).collect();
        let program = Program {
            command: owned(command),
            files: listed.map(owned),
            deterministic: false,
            sandbox: false,
        };
        let listing = Hasher::default().list(folder.path(), &program).unwrap();
        listing.hash(&program.command)
    }

    const COMMAND: &[&str] = &["python3", "a.py"];

    #[test]
    fn the_hash_is_pinned() {
        assert_eq!(
            hash(COMMAND, None, &[("a.py", "one")]),
            "9bcab535437c58b5ab156b2fa147cf0c"
        );
        assert_eq!(content_hash(b""), "e3b0c44298fc1c149afbf4c8996fb924");
    }

    #[test]
    fn contents_names_and_command_count_but_editor_files_and_spelling_do_not() {
        let listed = Some(&["a.py", "lib/"][..]);
        let files = [("a.py", "one"), ("lib/b.py", "two")];
        let original = hash(COMMAND, listed, &files);
        let ignored = [
            ("lib/__pycache__/b.pyc", ""),
            ("lib/.DS_Store", ""),
            ("lib/b.py~", ""),
            ("other", ""),
        ];
        assert_eq!(
            original,
            hash(
                COMMAND,
                Some(&["./lib", "a.py"]),
                &[&files[..], &ignored].concat()
            )
        );
        assert_ne!(
            original,
            hash(COMMAND, listed, &[files[0], ("lib/b.py", "three")])
        );
        assert_ne!(
            original,
            hash(COMMAND, listed, &[files[0], ("lib/c.py", "two")])
        );
        assert_ne!(
            original,
            hash(&["python3", "a.py", "--deep"], listed, &files)
        );
    }

    #[test]
    fn by_default_the_files_are_those_that_the_command_names() {
        for (command, file) in [
            (&["./a"][..], "a"),
            (&["/bin/sh", "a.sh"], "a.sh"),
            (&["python3", "-m", "a"], "a.py"),
        ] {
            let files = [(file, "one"), ("other", "")];
            assert_eq!(
                hash(command, None, &files),
                hash(command, Some(&[file]), &files)
            );
        }
    }
}
