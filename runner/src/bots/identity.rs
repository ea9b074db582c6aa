//! The hash that identifies a bot. Stored runs hold it, so it can never change.

use super::file::Program;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashMap};
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

const MAX_FILES: usize = 100_000;

pub fn of_module(module: &[u8]) -> String {
    short(&Sha256::digest(module))
}

fn short(digest: &[u8]) -> String {
    digest[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Inode, size and time of the last change of any kind, which unlike `mtime` cannot be set back.
type Stamp = (u64, u64, i64, i64);

/// Hashes programs, reading only the files that have changed since it last did.
#[derive(Default)]
pub struct Hasher {
    known: HashMap<PathBuf, (Stamp, [u8; 32])>,
}

impl Hasher {
    pub fn of_program(&mut self, folder: &Path, program: &Program) -> Result<String, String> {
        let mut files = BTreeMap::new();
        for name in program
            .files
            .clone()
            .unwrap_or_else(|| named_files(folder, &program.command))
        {
            let name: PathBuf = Path::new(&name)
                .components()
                .filter(|part| *part != Component::CurDir)
                .collect();
            collect(folder, name, &mut Vec::new(), &mut files)?;
        }
        let mut hash = Sha256::new();
        let mut add = |part: &[u8]| {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        };
        add(&(program.command.len() as u64).to_le_bytes());
        program.command.iter().for_each(|word| add(word.as_bytes()));
        for (name, found) in &files {
            add(name.as_os_str().as_encoded_bytes());
            add(&self
                .of_file(folder.join(name), found)
                .map_err(|error| unreadable(name, &error))?);
        }
        Ok(short(&hash.finalize()))
    }

    fn of_file(&mut self, path: PathBuf, found: &Metadata) -> io::Result<[u8; 32]> {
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

/// The words of a command that are files, and the module after `-m`.
fn named_files(folder: &Path, command: &[String]) -> Vec<String> {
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

/// `above` holds the folders that are being walked, so that a link back to one is not followed.
fn collect(
    folder: &Path,
    name: PathBuf,
    above: &mut Vec<(u64, u64)>,
    files: &mut BTreeMap<PathBuf, Metadata>,
) -> Result<(), String> {
    let path = folder.join(&name);
    let found = path.metadata().map_err(|error| unreadable(&name, &error))?;
    if found.is_file() {
        files.insert(name, found);
    } else if found.is_dir() && !above.contains(&(found.dev(), found.ino())) {
        above.push((found.dev(), found.ino()));
        for entry in path.read_dir().map_err(|error| unreadable(&name, &error))? {
            let entry = entry.map_err(|error| unreadable(&name, &error))?;
            if !is_ignored(&entry.file_name().to_string_lossy()) && entry.path().exists() {
                collect(folder, name.join(entry.file_name()), above, files)?;
            }
        }
        above.pop();
    }
    if files.len() > MAX_FILES {
        return Err(format!("its `files` hold more than {MAX_FILES} files"));
    }
    Ok(())
}

/// What interpreters, editors and file managers leave in a folder.
fn is_ignored(name: &str) -> bool {
    name.starts_with(['.', '#'])
        || name.ends_with('~')
        || ["__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

fn unreadable(name: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", name.display())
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
        };
        Hasher::default()
            .of_program(folder.path(), &program)
            .unwrap()
    }

    const COMMAND: &[&str] = &["python3", "a.py"];

    #[test]
    fn the_hash_is_pinned() {
        assert_eq!(
            hash(COMMAND, None, &[("a.py", "one")]),
            "9bcab535437c58b5ab156b2fa147cf0c"
        );
        assert_eq!(of_module(b""), "e3b0c44298fc1c149afbf4c8996fb924");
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
