//! Why a name gives no player.

use super::ALL_BOTS;
use crate::text::escape::printable;
use cake_runner::bots::{BotError, RegistryError};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum PlayerError {
    #[error(transparent)]
    BotsFile(#[from] RegistryError),
    /// A folder of hand-ins cannot be listed.
    #[error("{0}")]
    Folder(String),
    /// A folder of hand-ins holds this bots file. Its commands run in no sandbox, so it is not guessed
    /// that they were meant.
    #[error("{} is a bots file, and its folder was given as one of hand-ins", .0.display())]
    BotsFileInFolder(PathBuf),
    /// Source code or a zip, where a bots file or a folder belongs.
    #[error("{} is neither a bots file nor a folder of hand-ins", .0.display())]
    HandInForBots(PathBuf),
    /// A built-in strategy with a wrong parameter, or a slip in a bot's name.
    #[error("{message}")]
    Misspelt { name: String, message: String },
    /// Neither a built-in strategy nor a bot of `bots_file`, which may be a folder.
    #[error("{message}{}", bots_file.as_ref().map(|file| format!(" ({} has no such bot)", file.display())).unwrap_or_default())]
    Unknown {
        name: String,
        message: String,
        bots_file: Option<PathBuf>,
    },
    /// `meant` is a path like it that does exist.
    #[error("there is no file or folder '{}'{}", printable(name), meant.as_ref().map(|path| format!("; did you mean '{}'?", printable(path))).unwrap_or_default())]
    NoSuchPath { name: String, meant: Option<String> },
    #[error("'{0}' is a built-in strategy, not a bot")]
    NotABot(String),
    #[error("{ALL_BOTS} needs a bots file or a folder of hand-ins")]
    NoBotsFile,
    #[error("{ALL_BOTS} is empty: {} {}", .0.display(), if .0.is_dir() { "holds no hand-in" } else { "declares no bot" })]
    NoBots(PathBuf),
    #[error("{ALL_BOTS} stands for {0} bots, and one player is needed here")]
    SeveralBots(usize),
    /// With the cause.
    #[error("entries run only in a sandbox, which cannot be enforced here: {0}")]
    NoSandbox(String),
    #[error("{}", lines(.0))]
    Broken(Vec<BrokenBot>),
    /// A function of a stored run has not been given again.
    #[error("`{0}` is a function of the program that began the run, and is needed again to go on")]
    NoFunction(String),
    /// Bots of a stored run that are not here as they were when it began.
    #[error("{}", lines(.0))]
    Changed(Vec<BotError>),
    #[error(transparent)]
    Bot(#[from] BotError),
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
            | Self::NotABot(name) => Some(name),
            Self::NoBotsFile | Self::NoBots(_) | Self::SeveralBots(_) => Some(ALL_BOTS),
            Self::Broken(bots) => bots.first().map(|bot| bot.name.as_str()),
            _ => None,
        }
    }
}

/// A bot that cannot start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("bot {} cannot start: {}", self.title(), self.indented_cause())]
pub struct BrokenBot {
    pub name: String,
    pub cause: String,
    /// Of a hand-in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
}

impl BrokenBot {
    /// For a terminal, where a compiler's lines must not pass for those of other bots.
    pub fn indented_cause(&self) -> String {
        let lines = self
            .cause
            .lines()
            .map(|line| printable(&line.replace('\t', " ")));
        lines.collect::<Vec<_>>().join("\n    ")
    }

    /// Its name in backticks, and its display name if that is another.
    pub fn title(&self) -> String {
        match self
            .display_name
            .as_ref()
            .filter(|shown| **shown != self.name)
        {
            Some(shown) => format!("`{}` ({})", self.name, printable(shown)),
            None => format!("`{}`", self.name),
        }
    }
}
