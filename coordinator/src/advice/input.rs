//! Errors and warnings about grids and cakes.

use crate::args::cakes::name_of;
use crate::failure::Failure;
use cake_experiment::grid::GridError;
use cake_experiment::input::{InputError, Reading, Warning};
use cake_experiment::report::escape::printable;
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

impl Failure {
    pub fn at_flag(key: &str, message: impl Display) -> Failure {
        Failure::bad_input(format!("--{key}: {message}"))
    }

    /// `source` is a file's name or a flag.
    pub fn in_cakes(source: &str, error: InputError) -> Failure {
        let mark = if error.line().is_some() { ',' } else { ':' };
        let advice = match error {
            InputError::CakesInColumns { .. } => "; give --layout columns",
            InputError::JsonInLayout => "; leave out --layout",
            InputError::SeveralCakes => "; for several, use --cakes FILE",
            _ => "",
        };
        Failure::bad_input(format!("{source}{mark} {error}{advice}"))
    }

    /// An error of a grid file, at `line` unless it knows its own.
    pub fn in_grid_file(path: &Path, line: Option<usize>, error: GridError) -> Failure {
        let (file, message) = (name_of(path), with_advice(&error));
        match (&error, line) {
            (GridError::File { .. }, _) => Failure::bad_input(format!("{file}, {message}")),
            (GridError::EmptyFile | GridError::Unreadable(_), _) => {
                Failure::bad_input(format!("{file}: {message}"))
            }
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

/// Says what was read from a file of cakes, and what may have been meant otherwise.
pub fn describe(reading: &Reading) {
    let file = printable(&reading.list.file);
    tracing::info!("{file}: {}", reading.summary());
    for warning in &reading.warnings {
        let advice = match warning {
            Warning::FitsCounted => {
                "; if that is meant, give --layout counted, or else --layout rows"
            }
            Warning::OneSliceEach => "; if the column is one cake, give --layout columns",
            Warning::LongForm => ", or give --layout rows if it is right",
            Warning::Shape => "; --shape decides, and is ring by default",
            _ => "",
        };
        tracing::warn!("{file}: {warning}{advice}");
    }
}
