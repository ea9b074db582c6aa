//! Files and numbers as people save and type them.

pub mod cakes;
pub mod number;
pub mod text;

pub(crate) use cakes::deserialize_cakes;
pub use cakes::{Layout, Limits};
pub use number::count;

use cake_game::wording::quoted;

/// Why a file or a value cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(String);

type Result<T, E = InputError> = std::result::Result<T, E>;

impl InputError {
    fn new(message: impl ToString) -> Self {
        InputError(message.to_string())
    }
}
