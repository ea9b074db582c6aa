//! The folder that a marking writes, and the secret that is kept beside it.

use crate::failure::{Failure, Result};
use cake_experiment::files::{OutputFile, refuse_inputs};
use cake_league::{GENERATOR, Secret};
use std::collections::HashSet;
use std::fs::{self, DirBuilder, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

pub const MARKS: &str = "marks.csv";
pub const STANDINGS: &str = "standings.html";
pub const FEEDBACK: &str = "feedback";
const SECRET_HASH: &str = "secret-hash.txt";
/// Only its owner may list or enter a folder of this mode.
const OWNER_ONLY: u32 = 0o700;

pub struct OutputFolder {
    /// The path as the user typed it.
    pub path: PathBuf,
    resolved: PathBuf,
    /// The folder of hand-ins, and the rules file if there is one.
    inputs: Vec<PathBuf>,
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
    pub fn new(path: &Path, hand_ins: &Path, rules: Option<&Path>) -> Result<Self> {
        let inputs = [hand_ins].into_iter().chain(rules);
        let folder = OutputFolder {
            path: path.to_owned(),
            resolved: resolved(path),
            inputs: inputs.map(Path::to_owned).collect(),
        };
        let refusal = if folder.resolved.starts_with(resolved(hand_ins)) {
            "is within the folder of hand-ins, and would be taken for one; name another"
        } else if resolved(hand_ins) == resolved(&path.join(FEEDBACK)) {
            "would get its feedback in the folder of hand-ins; name another"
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

    /// Refuses a file that tells the final's cakes, which `what` names, if it lies in this folder.
    pub fn refuse_within(&self, what: &str, file: &Path) -> Result<()> {
        if !resolved(file).starts_with(&self.resolved) {
            return Ok(());
        }
        Err(Failure::bad_input(format!(
            "{what} {} is within {}, whose files are handed out; keep it elsewhere",
            file.display(),
            self.path.display()
        )))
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
    pub fn prepare<'a>(&self, entries: impl Iterator<Item = &'a str>) -> Result<()> {
        self.create()?;
        let names = [MARKS, STANDINGS, SECRET_HASH].map(str::to_owned);
        for name in names.into_iter().chain(entries.map(page_of)) {
            self.file(&name)?;
        }
        Ok(())
    }

    fn create(&self) -> Result<()> {
        let feedback = self.path.join(FEEDBACK);
        let created = DirBuilder::new()
            .recursive(true)
            .mode(OWNER_ONLY)
            .create(&feedback);
        created.map_err(|error| {
            Failure::bad_input(format!("cannot write to {}: {error}", self.path.display()))
        })?;
        // It may have been there already. A file system without permissions refuses this.
        _ = fs::set_permissions(&feedback, Permissions::from_mode(OWNER_ONLY));
        Ok(())
    }

    /// The secret in `file`. A new one is made only at the usual place, and for a new marking.
    pub fn secret(&self, file: &Path, is_named: bool) -> Result<Secret> {
        let shown = file.display();
        let folder = self.path.display();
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
                self.create()?;
                Secret::load_or_create(file)?
            }
        };
        if earlier.is_some_and(|hash| hash.trim() != secret.hash()) {
            return Err(Failure::bad_input(format!(
                "{folder} was marked under another secret than {shown}; name that one with --secret, \
                 or give another --output to mark on other cakes"
            )));
        }
        Ok(secret)
    }

    fn file(&self, name: &str) -> Result<OutputFile> {
        let path = self.path.join(name);
        refuse_inputs(&path, &self.inputs)?;
        Ok(OutputFile::checked(&path)?)
    }

    /// Checks the file again, as a marking may take hours.
    fn file_after_games(&self, name: &str) -> Result<OutputFile> {
        self.file(name).map_err(Failure::failed)
    }

    pub fn write_hash(&self, secret: &Secret) -> Result<()> {
        let file = self.file_after_games(SECRET_HASH)?;
        Ok(file.write(&(secret.hash() + "\n"))?)
    }

    pub fn write_standings(&self, page: &str) -> Result<()> {
        Ok(self.file_after_games(STANDINGS)?.write(page)?)
    }

    pub fn write_marks(&self, table: &str) -> Result<()> {
        Ok(self.file_after_games(MARKS)?.private().write(table)?)
    }

    /// Each item is an entry's id and its page. The page of an entry that the earlier marks have, and
    /// that has gone since, is removed. So call this before [`Self::write_marks`].
    pub fn write_feedback<'a>(&self, pages: impl Iterator<Item = (&'a str, String)>) -> Result<()> {
        let mut written = HashSet::new();
        for (entry, page) in pages {
            let file = self.file_after_games(&page_of(entry))?;
            file.private().write(&page)?;
            written.insert(entry);
        }
        let earlier = fs::read_to_string(self.path.join(MARKS)).unwrap_or_default();
        // Each row begins with an entry's id, which never needs quotes.
        for (entry, _) in earlier.lines().filter_map(|row| row.split_once(',')) {
            let file = self.path.join(page_of(entry));
            let is_ours = || fs::read_to_string(&file).is_ok_and(|page| page.contains(GENERATOR));
            if !written.contains(entry) && !entry.contains('/') && is_ours() {
                fs::remove_file(&file).map_err(|error| {
                    Failure::failed(format!("cannot remove {}: {error}", file.display()))
                })?;
            }
        }
        Ok(())
    }
}

fn page_of(entry: &str) -> String {
    format!("{FEEDBACK}/{entry}.html")
}
