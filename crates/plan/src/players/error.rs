//! Why a name gives no player.

use super::ALL_BOTS;
use crate::plan::BrokenBot;
use crate::text::escape::printable;
use cake_runner::bots::entry::EntryError;
use cake_runner::bots::sandbox::SandboxError;
use cake_runner::bots::{BotError, BotFilesError, Exposed, RegistryError, StartError};
use std::fmt::Display;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum PlayerError {
    #[error(transparent)]
    BotsFile(#[from] RegistryError),
    /// A folder of hand-ins cannot be listed.
    #[error(transparent)]
    Folder(EntryError),
    /// A folder of hand-ins holds this bots file. Its commands may leave the sandbox, so it is not
    /// guessed that they were meant.
    #[error("{} is a bots file, and its folder was given as one of hand-ins", .0.display())]
    BotsFileInFolder(PathBuf),
    /// Source code or a zip was given where a bots file or a folder belongs.
    #[error("{} is neither a bots file nor a folder of hand-ins", .0.display())]
    HandInForBots(PathBuf),
    /// A built-in strategy has a wrong parameter, or a bot's name has a slip.
    #[error("{message}")]
    Misspelt { name: String, message: String },
    /// The name is neither a built-in strategy nor a bot of `bots_file`, which may be a folder.
    #[error("{message}{}", where_it_is_not(bots_file.as_deref()))]
    Unknown {
        name: String,
        message: String,
        bots_file: Option<PathBuf>,
    },
    /// `meant` is a path like it that does exist.
    #[error("there is no file or folder '{}'{}", printable(name), suggestion(meant.as_deref()))]
    NoSuchPath { name: String, meant: Option<String> },
    #[error("'{0}' is a built-in strategy, not a bot")]
    NotABot(String),
    #[error("{ALL_BOTS} needs a bots file or a folder of hand-ins")]
    NoBotsFile,
    #[error("{ALL_BOTS} is empty: {} {}", .0.display(), if .0.is_dir() { "holds no hand-in" } else { "declares no bot" })]
    NoBots(PathBuf),
    #[error("{ALL_BOTS} stands for {0} bots, and one player is needed here")]
    SeveralBots(usize),
    #[error("bots run in a sandbox, which cannot be enforced here: {0}")]
    NoSandbox(SandboxError),
    #[error(transparent)]
    Exposed(#[from] Exposed),
    #[error("{}", lines(.0))]
    Broken(Vec<BrokenBot>),
    /// This machine is at fault, so nothing is known of the bot.
    #[error("this machine cannot start bot `{name}`: {cause}")]
    Machine { name: String, cause: StartError },
    /// A function of a stored run has not been given again.
    #[error("`{0}` is a function of the program that began the run, and is needed again to go on")]
    NoFunction(String),
    #[error(transparent)]
    Bot(#[from] BotError),
}

fn where_it_is_not(bots_file: Option<&Path>) -> String {
    match bots_file {
        Some(file) => format!(" ({} has no such bot)", file.display()),
        None => String::new(),
    }
}

fn suggestion(meant: Option<&str>) -> String {
    match meant {
        Some(path) => format!("; did you mean '{}'?", printable(path)),
        None => String::new(),
    }
}

fn lines(errors: &[impl ToString]) -> String {
    let lines: Vec<String> = errors.iter().map(ToString::to_string).collect();
    lines.join("\n")
}

impl PlayerError {
    /// The name that is at fault, as it was typed.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Misspelt { name, .. }
            | Self::Unknown { name, .. }
            | Self::NoSuchPath { name, .. }
            | Self::Machine { name, .. }
            | Self::NotABot(name) => Some(name),
            Self::NoBotsFile | Self::NoBots(_) | Self::SeveralBots(_) => Some(ALL_BOTS),
            Self::Broken(bots) => bots.first().map(|bot| bot.name.as_str()),
            _ => None,
        }
    }
}

/// Why a bot cannot play: its files cannot be read, or it does not start. The text is shown to its
/// author, kept with a run and sent to a service, and is worded to follow the bot's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unplayable {
    #[error(transparent)]
    Entry(#[from] EntryError),
    #[error("{0}")]
    Other(String),
}

impl Unplayable {
    pub fn because(cause: impl Display) -> Self {
        Unplayable::Other(cause.to_string())
    }
}

impl From<BotFilesError> for Unplayable {
    fn from(cause: BotFilesError) -> Self {
        Unplayable::because(cause)
    }
}

/// A cause that another program has worded, as the command line does for a service.
impl From<&String> for Unplayable {
    fn from(cause: &String) -> Self {
        Unplayable::because(cause)
    }
}

impl From<&str> for Unplayable {
    fn from(cause: &str) -> Self {
        Unplayable::because(cause)
    }
}
