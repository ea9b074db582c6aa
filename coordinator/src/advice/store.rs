//! Errors of the store.

use crate::failure::Failure;
use cake_experiment::games::ReplayError;
use cake_experiment::store::StoreError;

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        match &error {
            StoreError::NoSuchRun { .. } => {
                Failure::bad_input(format!("{error}; `coordinator runs` lists what is there"))
            }
            StoreError::Locked { run } => {
                Failure::bad_input(format!("{error}; `coordinator cancel {run}` stops it"))
            }
            StoreError::NoHome => Failure::unavailable(format!("{error}; name one with --db")),
            _ => Failure::unavailable(error),
        }
    }
}

impl From<ReplayError> for Failure {
    fn from(error: ReplayError) -> Self {
        Failure::unavailable(error)
    }
}
