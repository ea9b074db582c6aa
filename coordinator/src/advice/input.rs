//! Errors in grids and cakes.

use crate::failure::Failure;
use cake_experiment::grid::GridError;
use cake_experiment::input::{InputError, text};
use std::fmt::Display;
use std::path::Path;

/// An error of a grid that flags gave.
impl From<GridError> for Failure {
    fn from(error: GridError) -> Self {
        match error.key() {
            // A player's error has the name, and `--strategies` may have filled its seat.
            Some(key) if !matches!(error, GridError::Player { .. }) => Failure::at_flag(key, error),
            _ => Failure::bad_input(with_advice(&error)),
        }
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Failure::bad_input(error)
    }
}

impl Failure {
    pub fn at_flag(key: &str, message: impl Display) -> Failure {
        Failure::bad_input(format!("--{key}: {message}"))
    }

    /// An error of a grid file, at `line` unless it knows its own.
    pub fn in_grid_file(path: &Path, line: Option<usize>, error: GridError) -> Failure {
        let (file, message) = (text::name_of(path), with_advice(&error));
        match (&error, line) {
            (GridError::File { .. }, _) => Failure::bad_input(format!("{file}, {message}")),
            (GridError::EmptyFile, _) => Failure::bad_input(format!("{file}: {message}")),
            (_, Some(line)) => Failure::bad_input(format!("{file}, line {line}: {message}")),
            (_, None) => error.into(),
        }
    }
}

fn with_advice(error: &GridError) -> String {
    match error {
        GridError::Player { error, .. } => format!("{error}{}", super::players::advice(error)),
        _ => error.to_string(),
    }
}
