//! Files and numbers as people save and type them.

mod cakes;
mod layout;
mod list;
mod number;
mod value;

pub(crate) use cakes::deserialize_cakes;
pub use cakes::{Limits, Reading, Warning, check_file_size, parse_cake, read_cakes};
pub use layout::Layout;
pub use list::CakeList;
pub use value::{ValueError, count};
pub(crate) use value::{choice, variant};

use std::io::{self, Read};

/// Why a file cannot be read. It is worded to follow the file's name, and a colon unless it has a
/// [line](Self::line).
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it is larger than the limit of {limit_mib} MiB")]
    TooLarge { limit_mib: u64 },
    #[error("it {0}")]
    NotText(cake_runner::text::NotText),
    /// Something is wrong, ambiguous or past a limit. `column` counts cells, or in JSON bytes.
    #[error("line {line}, column {column}: {message}")]
    Invalid {
        line: usize,
        column: usize,
        message: String,
    },
    /// A cake that was given as numbers is past a limit. `index` counts from 0.
    #[error("cake {index}: {message}")]
    InvalidCake { index: usize, message: String },
    #[error("line {line}, column 1: the header has a cake in each column")]
    CakesInColumns { line: usize },
    #[error("it is JSON, which has a cake in each array and no other layout")]
    JsonInLayout,
    #[error("there is no cake in it; write one a row, such as 3,1,4")]
    NoCake,
    #[error("it takes one cake, such as 3,1,4")]
    SeveralCakes,
}

type Result<T, E = InputError> = std::result::Result<T, E>;

impl InputError {
    fn at(line: usize, column: usize, message: impl Into<String>) -> Self {
        InputError::Invalid {
            line,
            column,
            message: message.into(),
        }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Invalid { line, .. } | Self::CakesInColumns { line } => Some(*line),
            _ => None,
        }
    }
}

/// The text, with `\n` for every line end, and the name of its encoding.
pub fn read_text(source: impl Read, limit_mib: u64) -> Result<(String, &'static str)> {
    let mut bytes = Vec::new();
    let limit = limit_mib << 20;
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(InputError::TooLarge { limit_mib });
    }
    cake_runner::text::decode_with_encoding(&bytes).map_err(InputError::NotText)
}
