//! Why a request or a grid cannot be played.

use super::{MOST_CELLS, TuningNameError};
use crate::input::InputError;
use crate::players::{BrokenBot, PlayerError};
use cake_game::wording::{grouped, quoted};
use cake_runner::bots::ModuleError;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum GridError {
    /// A grid file is too large, or no text.
    #[error(transparent)]
    Unreadable(InputError),
    /// A line of a grid file is not TOML, or has an unknown key or a wrong value.
    #[error("line {line}: {message}")]
    File { line: usize, message: String },
    #[error("it sets nothing; a grid has lines such as slices = [31, 32]")]
    EmptyFile,
    /// A request's JSON has an unknown key or a wrong value, or a flag has a wrong text.
    #[error("{cause}")]
    Malformed {
        key: Option<String>,
        cause: serde_json::Error,
    },
    #[error("give only one of `duel`, `worst` and `tune`")]
    SeveralKindsOfRun,
    /// A value of the grid, or of a duel's test, is outside its limits.
    #[error("{message}")]
    Value { key: &'static str, message: String },
    /// A key cannot be used with another that is set, or without one that is not.
    #[error("{message}")]
    Conflict {
        key: &'static str,
        message: &'static str,
    },
    /// See [`Grid::unread_cakes`](super::Grid::unread_cakes).
    #[error("`cakes` names the file {}, which has not been read; give the cakes themselves", .0.display())]
    UnreadCakes(PathBuf),
    #[error(transparent)]
    Cakes(InputError),
    /// `key` is the seat that has the name, unless it is a duel's.
    #[error("{error}")]
    Player {
        key: Option<&'static str>,
        error: PlayerError,
    },
    /// A built-in strategy cannot play cakes so large, or has no meaning under the rules.
    #[error(transparent)]
    UnfitStrategy(cake_game::InputError),
    #[error("bot {} is refused: {cause}", quoted(name))]
    UnfitBot { name: String, cause: ModuleError },
    /// This holds the bots that were left out.
    #[error("no strategy is left for one of the seats{}", .0.iter().map(|bot| format!("\n{bot}")).collect::<String>())]
    EmptySeat(Vec<BrokenBot>),
    #[error(
        "{} cells are past the limit of {} in a grid; sweep fewer strategies, sizes, values or rules",
        grouped(*.0 as u64),
        grouped(MOST_CELLS as u64)
    )]
    TooManyCells(usize),
    #[error(
        "a duel is played on one kind of cake; give one size, one distribution and one shape, and one value of each rule"
    )]
    DuelOnSeveralKinds,
    #[error(
        "a search has one kind of cake; give one size, one distribution and one shape, and one value of each rule"
    )]
    SearchOnSeveralKinds,
    /// The name of a strategy to tune has no range, or a wrong one.
    #[error(transparent)]
    Ranges(#[from] TuningNameError),
}

impl GridError {
    pub(crate) fn conflict(key: &'static str, message: &'static str) -> Self {
        GridError::Conflict { key, message }
    }

    pub(crate) fn value(key: &'static str, message: impl ToString) -> Self {
        let message = message.to_string();
        GridError::Value { key, message }
    }

    /// The key that is at fault, if it is a single one. A key within `duel`, `worst` or `tune` is
    /// named alone, as its flag is.
    pub fn key(&self) -> Option<&str> {
        match self {
            GridError::Value { key, .. } | GridError::Conflict { key, .. } => Some(key),
            GridError::Malformed { key, .. } => key.as_deref(),
            GridError::UnreadCakes(_) | GridError::Cakes(_) => Some("cakes"),
            GridError::Player { key, .. } => *key,
            _ => None,
        }
    }
}

impl From<PlayerError> for GridError {
    fn from(error: PlayerError) -> Self {
        GridError::Player { key: None, error }
    }
}
