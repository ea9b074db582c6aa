//! All that is needed to start a bot's process.

use super::sandbox::{self, Contents, TempFolder};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub enum Launch {
    /// The command runs with the user's own rights.
    Unconfined {
        folder: PathBuf,
        /// The command is never empty.
        command: Vec<String>,
    },
    Frozen(Frozen),
}

/// A program whose files never change. Each of its processes works in a scratch folder.
pub struct Frozen {
    /// The program may read all of this folder.
    pub home: Arc<TempFolder>,
    /// What a scratch folder begins with.
    pub contents: Contents,
    pub runtime: Arc<Runtime>,
    pub arguments: Vec<String>,
}

/// A program, with what it needs to run.
#[derive(Clone)]
pub struct Runtime {
    /// The path is absolute.
    pub program: PathBuf,
    /// The files and folders that it may read, besides the program and the system's libraries.
    pub readable: Vec<PathBuf>,
    pub environment: Vec<(&'static str, String)>,
    /// Its first arguments, given its limit of memory and its scratch folder.
    pub options: fn(u64, &Path) -> Vec<String>,
}

impl Runtime {
    pub fn new(program: PathBuf) -> Runtime {
        Runtime {
            program,
            readable: Vec::new(),
            environment: Vec::new(),
            options: |_, _| Vec::new(),
        }
    }
}

/// Why a bot does not start, in one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StartError {
    /// It would fail anywhere, as with a compile error.
    #[error("{0}")]
    Bot(String),
    /// This machine lacks a toolchain, the sandbox, files or memory.
    #[error("{0}")]
    Machine(String),
    /// It imports or includes a package of this name, which this machine lacks.
    #[error("needs the package `{0}`, which is not installed here")]
    MissingPackage(String),
}

impl StartError {
    pub(super) fn cannot_copy(error: io::Error) -> StartError {
        let folder = TempFolder::place();
        StartError::Machine(format!(
            "cannot write a bot's files to {}: {error}",
            folder.display()
        ))
    }
}

impl Launch {
    pub fn unconfined(folder: PathBuf, command: Vec<String>) -> Launch {
        Launch::Unconfined { folder, command }
    }

    /// Whether it starts a JVM that sizes its heap by the machine's memory, not by the bot's limit.
    pub fn is_java(&self) -> bool {
        let Launch::Unconfined { command, .. } = self else {
            return false;
        };
        let has_word = |test: fn(&str) -> bool| {
            let mut words = command.iter().flat_map(|word| word.split_whitespace());
            words.any(test)
        };
        has_word(|word| Path::new(word).ends_with("java"))
            && !has_word(|word| word.starts_with("-Xmx"))
    }
}

pub(super) fn require_sandbox() -> Result<(), StartError> {
    sandbox::check().map_err(|cause| {
        StartError::Machine(format!(
            "the sandbox cannot be enforced on this machine: {cause}"
        ))
    })
}
