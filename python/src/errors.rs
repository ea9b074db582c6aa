//! Turns errors into the exceptions of `errors.py`.

use cake_experiment::input::OptionStyle;
use cake_experiment::runs::{ErrorKind, RunsError};
use pyo3::prelude::*;

pyo3::import_exception!(cake_arena.errors, InputError);
pyo3::import_exception!(cake_arena.errors, RunError);
pyo3::import_exception!(cake_arena.errors, UnavailableError);

pub fn refusal(cause: impl ToString) -> PyErr {
    InputError::new_err(cause.to_string())
}

pub fn parse<T: std::str::FromStr<Err: ToString>>(text: &str) -> PyResult<T> {
    text.parse().map_err(refusal)
}

/// The message names the key at fault as a keyword.
pub fn message_of(error: &RunsError) -> String {
    error.message(OptionStyle::Keyword)
}

pub fn exception_of(error: &RunsError) -> PyErr {
    let message = message_of(error);
    match error.kind() {
        ErrorKind::BadInput => InputError::new_err(message),
        ErrorKind::Unavailable => UnavailableError::new_err(message),
        ErrorKind::Failed | ErrorKind::Stopped => RunError::new_err(message),
    }
}
