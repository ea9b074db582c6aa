//! The folder that a marking writes, and the secret and the record that are kept beside it.

use super::ledger::{Ledger, read_json};
use super::record::Record;
use crate::failure::{Failure, Result};
use cake_experiment::files::OutputFile;
use cake_league::Secret;
use cake_plan::text::escape::{json_line, printable};
use std::fs::{self, DirBuilder, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

pub const MARKS: &str = "marks.csv";
pub const STANDINGS: &str = "standings.html";
pub const FEEDBACK: &str = "feedback";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
pub const GRADEBOOK: &str = "gradebook.csv";
pub const SECRET_HASH: &str = "secret-hash.txt";
const IF_IN_THE_WAY: &str = "Move it away, or give another --output. To correct a mark, give --adjust FILE, \
    which later markings keep";
/// Only its owner may list or enter a folder of this mode.
const OWNER_ONLY: u32 = 0o700;

pub struct OutputFolder {
    /// The path as the user typed it.
    pub path: PathBuf,
    resolved: PathBuf,
    pub ledger: Ledger,
}

/// Makes a path absolute, and follows its links as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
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
    pub fn new(path: &Path, hand_ins: &Path, other_inputs: &[&Path]) -> Result<Self> {
        let inputs = other_inputs.iter().copied().chain([hand_ins]);
        let folder = OutputFolder {
            path: path.to_owned(),
            resolved: resolved(path),
            ledger: Ledger::open(path, inputs.map(Path::to_owned).collect(), IF_IN_THE_WAY)?,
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
    pub fn prepare(&self, names: impl IntoIterator<Item = String>) -> Result<()> {
        self.create()?;
        names
            .into_iter()
            .try_for_each(|name| self.ledger.check(&name, None).map(drop))
    }

    /// Gives `new` the adjustments of the earlier marking. It refuses another assignment than that one.
    pub fn continue_record(&self, new: &mut Record, is_secret_named: bool) -> Result<()> {
        let file = self.beside("record");
        let Some(earlier) = read_json::<Record>(&file)? else {
            return Ok(());
        };
        let Some(difference) = new.difference_from(&earlier) else {
            new.adjustments = earlier.adjustments;
            return Ok(());
        };
        // Nothing would be replaced, and the user has chosen the cakes.
        if is_secret_named && !self.path.join(MARKS).exists() {
            return Ok(());
        }
        Err(Failure::bad_input(printable(&format!(
            "{} and its secret belong to the marking of {}, which was another assignment: {difference}. \
             Give another --output, which gets new cakes. If this is the same assignment, remove {}, \
             and give its --adjust file again",
            self.path.display(),
            earlier.source,
            file.display()
        ))))
    }

    pub fn write_record(&self, record: &Record) -> Result<()> {
        let file = OutputFile::checked(&self.beside("record"))?.private();
        Ok(file.write(&json_line(record))?)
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
}

pub fn page_of(entry: &str) -> String {
    format!("{FEEDBACK}/{entry}.html")
}
