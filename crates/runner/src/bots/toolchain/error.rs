//! Why a toolchain cannot be used, and why a compiler failed.

use crate::bots::launch::StartError;
use crate::bots::limits::mebibytes;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum NoToolchain {
    #[error("there is no `{0}` on PATH")]
    NotOnPath(String),
    /// The first program that was found has this fault, and no later one works.
    #[error("{} {fault}", .program.display())]
    Unusable { program: PathBuf, fault: Unusable },
}

/// What is wrong with one program, worded to follow its path.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("cannot be found: {0}")]
    NotFound(io::Error),
    #[error("does not start: {0}")]
    DoesNotStart(io::Error),
    #[error("fails: {0}")]
    Fails(String),
    #[error("does not start: {0}")]
    DoesNotStartConfined(StartError),
    #[error("does not work in the sandbox: {0}")]
    FailsConfined(CompileFailure),
    #[error("does not say where it is")]
    NoHome,
    #[error("does not say where it is: {0}")]
    NoDescription(serde_json::Error),
    #[error("is not part of {}", .0.display())]
    OutsideItsJdk(PathBuf),
    #[error("does not say what it compiles for")]
    NoTarget,
    #[error("is ccache, with no compiler after it on PATH")]
    OnlyCcache,
}

/// Why a compiler that has started gives no program.
#[derive(Debug, thiserror::Error)]
pub enum CompileFailure {
    #[error("{lines}")]
    Errors {
        /// Its first errors, on one line.
        lines: String,
        /// The package whose lack they tell of.
        package: Option<String>,
    },
    #[error("the compiler was killed from outside")]
    Killed,
    #[error("the compiler needs more than {0:?} of CPU time")]
    CpuTime(Duration),
    #[error("the compiler took more than {0:?}")]
    WallTime(Duration),
    #[error("the compiler needs more than {} of memory", mebibytes(*.0))]
    Memory(u64),
    #[error("the compiler needs more than {} for a file", mebibytes(*.0))]
    FileSize(u64),
    /// The text says which other limit of the sandbox it passed.
    #[error("the compiler {0}")]
    Violation(String),
    #[error("the compiler was lost: {0}")]
    Lost(io::Error),
}
