//! Errors in grids and cakes.

use crate::failure::Failure;
use cake_experiment::grid::GridError;
use cake_experiment::input::InputError;

impl From<GridError> for Failure {
    fn from(error: GridError) -> Self {
        Failure::bad_input(error)
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Failure::bad_input(error)
    }
}
