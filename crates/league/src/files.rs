//! Opens the files that a teacher keeps: the rules, the secrets and the list of people.

use crate::people::{self, PeopleError, Person, read_people};
use crate::rules::{LiveRules, Rules, RulesError};
use crate::secret::{Secret, SecretError};
use cake_plan::input::{InputError, read_bytes};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// What is wrong with one of a league's files. Each message names the file.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{}{} {cause}", path.display(), if cause.line().is_some() { "," } else { ":" })]
    Rules {
        path: PathBuf,
        cause: Box<RulesError>,
    },
    #[error("{}: {cause}", path.display())]
    Secret { path: PathBuf, cause: SecretError },
    #[error("there is no secret {}; `coordinator league secret FILE` makes one", path.display())]
    NoSecret { path: PathBuf },
    #[error("{}: {cause}", path.display())]
    People { path: PathBuf, cause: PeopleError },
}

impl Rules {
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let file = File::open(path).map_err(|error| RulesError::Unreadable(error.into()));
        file.and_then(Rules::read)
            .map_err(|cause| FileError::Rules {
                path: path.to_owned(),
                cause: Box::new(cause),
            })
    }
}

impl Secret {
    /// This makes no new secret, as a slip in the file's name must not mark a class on other cakes.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        match path.exists() {
            true => read_secret(path).map_err(in_secret_file(path)),
            false => Err(FileError::NoSecret {
                path: path.to_owned(),
            }),
        }
    }

    /// Loads the secret of a league's cakes. If there is no such file, it makes one and logs that.
    pub fn load_or_create(path: &Path) -> Result<Self, FileError> {
        let is_new = path.symlink_metadata().is_err();
        let secret = read_or_create_secret(path)?;
        if is_new {
            let path = path.display();
            tracing::info!("made the secret {path}; keep it to yourself until the marks are final");
        }
        Ok(secret)
    }

    /// Loads or makes the secret of a league's aliases, which is never published.
    pub fn of_aliases(path: &Path) -> Result<Self, FileError> {
        read_or_create_secret(path)
    }
}

fn read_or_create_secret(path: &Path) -> Result<Secret, FileError> {
    let secret = match path.symlink_metadata() {
        Ok(_) => read_secret(path),
        Err(_) => create_secret(path),
    };
    secret.map_err(in_secret_file(path))
}

fn read_secret(path: &Path) -> Result<Secret, SecretError> {
    Secret::read(File::open(path).map_err(InputError::from)?)
}

/// Only its owner can read the new file. No file is replaced.
fn create_secret(path: &Path) -> Result<Secret, SecretError> {
    let secret = Secret::generate()?;
    let mut options = File::options();
    let opened = options.write(true).create_new(true).mode(0o600).open(path);
    let mut file = opened.map_err(SecretError::Unwritable)?;
    let written = file.write_all(secret.reveal().as_bytes());
    if let Err(error) = written.and_then(|()| file.sync_all()) {
        // The failure to write is the error that is worth telling.
        _ = fs::remove_file(path);
        return Err(SecretError::Unwritable(error));
    }
    Ok(secret)
}

fn in_secret_file(path: &Path) -> impl Fn(SecretError) -> FileError {
    move |cause| FileError::Secret {
        path: path.to_owned(),
        cause,
    }
}

pub(crate) fn load_people(path: &Path, rules: &LiveRules) -> Result<Vec<Person>, FileError> {
    let read = || {
        let file = File::open(path).map_err(InputError::from)?;
        read_people(&read_bytes(file, people::LIMIT_MIB)?, rules)
    };
    read().map_err(|cause| FileError::People {
        path: path.to_owned(),
        cause,
    })
}
