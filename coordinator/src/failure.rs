//! How a command fails: one line for the user, and an exit code for their script.

use crate::features::NotBuilt;
use cake_experiment::runs::{ErrorKind, RunsError};
use cake_plan::grid::GridError;
use cake_plan::input::OptionStyle;
use cake_plan::players::PlayerError;
use cake_report::games::ReplayError;
use cake_store::StoreError;
use std::{fmt, io};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Exit {
    /// The run failed or was cancelled.
    Failed = 1,
    /// Nothing was started.
    BadInput = 2,
    /// The broker, the store or the service could not be used.
    Unavailable = 3,
    Interrupted = 130,
    Terminated = 143,
    /// The reader of stdout went away, as `head` does. That is its right, so nothing is said.
    ClosedPipe = 0,
}

#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    pub fn new(exit: Exit, message: impl fmt::Display) -> Self {
        Failure {
            exit,
            message: message.to_string(),
        }
    }

    pub fn bad_input(message: impl fmt::Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(Exit::Failed, message)
    }

    /// Bad input that is the fault of one flag, which is named without its dashes.
    pub fn at_flag(flag: &str, message: impl fmt::Display) -> Self {
        Self::bad_input(format!("--{flag}: {message}"))
    }

    /// Appends a sentence or a command to the message.
    pub fn followed_by(mut self, advice: impl fmt::Display) -> Self {
        self.message += &advice.to_string();
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl From<NotBuilt> for Failure {
    fn from(missing: NotBuilt) -> Self {
        Failure::bad_input(missing)
    }
}

/// The key at fault is worded as a flag.
impl From<RunsError> for Failure {
    fn from(error: RunsError) -> Self {
        match &error {
            RunsError::NotBuilt => {
                let missing = NotBuilt::cluster("a broker (--broker or CAKE_BROKER)");
                return Failure::from(missing).followed_by("\nWith --threads N, it plays here.");
            }
            RunsError::WriteFile { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe => {
                return Failure::new(Exit::ClosedPipe, error);
            }
            _ => {}
        }
        let exit = match error.kind() {
            ErrorKind::BadInput => Exit::BadInput,
            ErrorKind::Failed => Exit::Failed,
            ErrorKind::Unavailable => Exit::Unavailable,
            ErrorKind::Stopped => Exit::Interrupted,
        };
        Failure::new(exit, error.message(OptionStyle::Flag))
    }
}

/// These errors get their exit code and their advice from [`RunsError`], as they do in a run.
macro_rules! from_library_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                RunsError::from(error).into()
            }
        }
    )*};
}

from_library_errors!(
    GridError,
    PlayerError,
    ReplayError,
    StoreError,
    cake_scheduler::Error
);
