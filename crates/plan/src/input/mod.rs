//! Files and numbers as people save and type them.

mod cakes;
mod layout;
mod list;
mod number;
mod table;
mod value;
mod workbook;

pub use cake_runner::text::{Encoding, NotText};
pub(crate) use cakes::deserialize_cakes;
pub use cakes::{Limits, Reading, Warning, check_file_size, parse_cake, read_cakes};
pub use layout::Layout;
pub use list::CakeList;
pub use table::{Row, Table, column_letters};
pub use value::{ValueError, count};
pub(crate) use value::{choice, variant};
pub use workbook::WorkbookError;

use cake_game::wording::grouped;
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
    NotText(#[from] NotText),
    #[error(transparent)]
    Workbook(#[from] WorkbookError),
    #[error(
        "line {line}: a quote opens a cell and does not close at its end; close it, or remove it"
    )]
    UnclosedQuote { line: usize },
    #[error("line {line}: it is past the limit of {} cells in a row", grouped(table::MOST_CELLS_IN_ROW as u64))]
    RowTooLong { line: usize },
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
            Self::Invalid { line, .. }
            | Self::CakesInColumns { line }
            | Self::UnclosedQuote { line }
            | Self::RowTooLong { line } => Some(*line),
            _ => None,
        }
    }
}

/// Reads UTF-8, or what a byte-order mark says. The text has `\n` for every line end.
pub fn read_utf8(source: impl Read, limit_mib: u64) -> Result<String> {
    Ok(cake_runner::text::decode(read_bytes(source, limit_mib)?)?)
}

/// The text, and the name of its encoding.
pub fn read_text(source: impl Read, limit_mib: u64) -> Result<(String, &'static str)> {
    Ok((read_utf8(source, limit_mib)?, "UTF-8"))
}

/// Reads all of `source`, unless it is past the limit.
pub fn read_bytes(source: impl Read, limit_mib: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let limit = limit_mib << 20;
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(InputError::TooLarge { limit_mib });
    }
    Ok(bytes)
}
