//! Why a league's games could not be played.

use cake_plan::players::PlayerError;
use cake_report::games::ReplayError;
use cake_store::StoreError;

/// After any of these, the same call goes on from what was recorded.
#[derive(Debug, thiserror::Error)]
pub enum LeagueError {
    /// The stop token was stopped.
    #[error("it was interrupted")]
    Stopped,
    #[error("its run {run} was cancelled")]
    Cancelled { run: String },
    #[error("its run {run} failed: {cause}")]
    Failed { run: String, cause: String },
    #[error(transparent)]
    Replay(#[from] ReplayError),
    #[error(transparent)]
    Run(cake_scheduler::Error),
}

pub type Result<T, E = LeagueError> = std::result::Result<T, E>;

impl From<cake_scheduler::Error> for LeagueError {
    fn from(error: cake_scheduler::Error) -> Self {
        match error {
            cake_scheduler::Error::Store(StoreError::Stopped) => LeagueError::Stopped,
            error => LeagueError::Run(error),
        }
    }
}

impl From<StoreError> for LeagueError {
    fn from(error: StoreError) -> Self {
        cake_scheduler::Error::from(error).into()
    }
}

impl From<PlayerError> for LeagueError {
    fn from(error: PlayerError) -> Self {
        LeagueError::Run(error.into())
    }
}
