//! Why the store could not do what was asked.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    #[error("there is no run {run} in {}", path.display())]
    NoSuchRun { run: String, path: PathBuf },
    #[error("run {run} is being driven by another process")]
    Locked { run: String },
    #[error("there is no home directory to keep the store in")]
    NoHome,
    /// A stop token ended a wait for another process.
    #[error("stopped while waiting for the store")]
    Stopped,
    #[error("cannot use the store {}: {cause}", path.display())]
    Unusable { path: PathBuf, cause: String },
}

pub(super) type Result<T, E = StoreError> = std::result::Result<T, E>;
