//! From flags and grid files to a [`Plan`]. Flags lie over the user's grid, and that over the paper's.

pub mod file;
pub mod layer;
pub mod resolve;

pub use resolve::check_size;

const MOST_CELLS: usize = 100_000;
const MOST_GAMES: u64 = 1_000_000_000_000;

/// Why a grid cannot be played.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct GridError(String);

type Result<T, E = GridError> = std::result::Result<T, E>;

impl GridError {
    fn new(message: impl ToString) -> Self {
        GridError(message.to_string())
    }
}

impl From<crate::input::InputError> for GridError {
    fn from(error: crate::input::InputError) -> Self {
        GridError::new(error)
    }
}

impl From<crate::players::PlayerError> for GridError {
    fn from(error: crate::players::PlayerError) -> Self {
        GridError::new(error)
    }
}
