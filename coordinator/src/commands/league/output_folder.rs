//! The folder that a marking writes, and the secret that is kept beside it.

use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_league::{GENERATOR, Secret};
use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

pub const MARKS: &str = "marks.csv";
pub const STANDINGS: &str = "standings.html";
pub const FEEDBACK: &str = "feedback";
const SECRET_HASH: &str = "secret-hash.txt";

pub struct OutputFolder {
    /// The path as the user typed it.
    pub path: PathBuf,
    resolved: PathBuf,
}

/// Makes a path absolute, and follows its links as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let mut place = PathBuf::new();
    for part in std::path::absolute(path)
        .as_deref()
        .unwrap_or(path)
        .components()
    {
        match part {
            Component::ParentDir => _ = place.pop(),
            part => place.push(part),
        }
        place = place.canonicalize().unwrap_or(place);
    }
    place
}

impl OutputFolder {
    /// Checks where the folder is, and writes nothing.
    pub fn new(path: &Path, hand_ins: &Path) -> Result<Self> {
        let folder = OutputFolder {
            path: path.to_owned(),
            resolved: resolved(path),
        };
        let refusal = if folder.resolved.starts_with(resolved(hand_ins)) {
            "is within the folder of hand-ins, and would be taken for one; name another"
        } else if path.exists() && !path.is_dir() {
            "is a file; name a folder"
        } else {
            return Ok(folder);
        };
        Err(Failure::bad_input(format!(
            "--output {} {refusal}",
            path.display()
        )))
    }

    pub fn holds(&self, file: &Path) -> bool {
        resolved(file).starts_with(&self.resolved)
    }

    /// Names a file that is not handed out, such as `results.secret` beside `results/`.
    pub fn beside(&self, ending: &str) -> PathBuf {
        let mut name = match self.path.file_name() {
            Some(name) => self.path.with_file_name(name).into_os_string(),
            None => self.resolved.clone().into_os_string(),
        };
        name.push(format!(".{ending}"));
        name.into()
    }

    /// Makes the folders, and checks that their files can be written before any game is played.
    pub fn prepare(&self) -> Result<()> {
        fs::create_dir_all(self.path.join(FEEDBACK)).map_err(|error| {
            Failure::bad_input(format!("cannot write to {}: {error}", self.path.display()))
        })?;
        let check = |name| Destination::checked(Some(&self.path.join(name))).map(drop);
        [MARKS, STANDINGS, SECRET_HASH]
            .into_iter()
            .try_for_each(check)
    }

    /// The secret in `file`. A new one is made only at the usual place, and for a new marking.
    pub fn secret(&self, file: &Path, is_named: bool) -> Result<Secret> {
        let shown = file.display();
        let folder = self.path.display();
        if self.holds(file) {
            return Err(Failure::bad_input(format!(
                "the secret {shown} is within {folder}, whose files are handed out; keep it elsewhere"
            )));
        }
        let earlier = match fs::read_to_string(self.path.join(SECRET_HASH)) {
            Ok(hash) => Some(hash),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            Err(error) => {
                return Err(Failure::bad_input(format!(
                    "cannot read {SECRET_HASH} in {folder}, which tells the secret of its marks: {error}"
                )));
            }
        };
        if !is_named && earlier.is_some() && !file.exists() {
            return Err(Failure::bad_input(format!(
                "{folder} was marked under a secret that is not at {shown}; name it with --secret, \
                 or give another --output to mark on new cakes"
            )));
        }
        let secret = match is_named {
            true => Secret::load(file)?,
            false => {
                self.prepare()?;
                Secret::load_or_create(file)?
            }
        };
        if earlier.is_some_and(|hash| hash.trim() != secret.hash()) {
            tracing::warn!("{folder} was marked under another secret, so the marks may change");
        }
        Ok(secret)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let destination = Destination::checked(Some(&self.path.join(name)));
        destination.map_err(Failure::failed)?.write(text)
    }

    pub fn write_hash(&self, secret: &Secret) -> Result<()> {
        self.write(SECRET_HASH, &(secret.hash() + "\n"))
    }

    /// Each item is an entry's id and its page. Our pages of entries that have gone are removed.
    pub fn write_feedback<'a>(&self, pages: impl Iterator<Item = (&'a str, String)>) -> Result<()> {
        let mut written = HashSet::new();
        for (entry, page) in pages {
            let name = format!("{FEEDBACK}/{entry}.html");
            self.write(&name, &page)?;
            written.insert(self.path.join(name));
        }
        let files = fs::read_dir(self.path.join(FEEDBACK)).into_iter().flatten();
        for file in files.flatten().map(|file| file.path()) {
            let is_ours = || fs::read_to_string(&file).is_ok_and(|page| page.contains(GENERATOR));
            if !written.contains(&file) && file.is_file() && is_ours() {
                fs::remove_file(&file).map_err(|error| {
                    Failure::failed(format!("cannot remove {}: {error}", file.display()))
                })?;
            }
        }
        Ok(())
    }
}
