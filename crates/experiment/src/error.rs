//! Why a call of `Runs` failed, in a form that each front end can word in its own way.

use crate::advice;
use cake_plan::estimate::EstimateError;
use cake_plan::grid::GridError;
use cake_plan::input::{InputError, OptionStyle};
use cake_plan::players::PlayerError;
use cake_report::games::ReplayError;
use cake_scheduler::Error;
use cake_store::StoreError;
use cake_store::record::Status;
use std::fmt::Display;
use std::io;
use std::path::PathBuf;

pub type Result<T, E = RunsError> = std::result::Result<T, E>;

/// The command line has an exit code for each kind, and Python has an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request is wrong, and nothing was started.
    BadInput,
    /// The run failed or was cancelled, or its result could not be written.
    Failed,
    /// The store, the broker or the service could not be used.
    Unavailable,
    /// The caller's stop token ended the call.
    Stopped,
}

/// Its `Display` has neither the key nor the advice. [`RunsError::message`] has all three.
#[derive(Debug, thiserror::Error)]
pub enum RunsError {
    #[error(transparent)]
    Library(#[from] Error),
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// A service refused the request.
    #[error("{}", .0.detail)]
    Refused(Box<Refusal>),
    /// One key of the request, or one flag, has a value that cannot be used.
    #[error("{message}")]
    AtKey { key: &'static str, message: String },
    /// The error lies in a grid file.
    #[error("{file}{}: {error}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    InGridFile {
        file: String,
        line: Option<usize>,
        error: Box<RunsError>,
    },
    /// Cakes could not be read. `origin` is the name of their file, or their flag.
    #[error("{origin}{} {error}", if error.line().is_some() { ',' } else { ':' })]
    Cakes { origin: String, error: InputError },
    #[error("run {run} {ending}")]
    Unfinished { run: String, ending: Ending },
    #[error("interrupted before the service had answered; the run goes on if it was accepted")]
    StoppedBeforeAnswer,
    #[error("run {run} is {}, so there is nothing to cancel", status.name())]
    NothingToCancel { run: String, status: Status },
    #[error("this program was built without the `cluster` feature, so it cannot use a broker")]
    NotBuilt,
    /// The writer that the caller gave has failed.
    #[error("cannot write: {0}")]
    Write(io::Error),
    /// The check before the work found that a file cannot be written.
    #[error("cannot write to {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot write to {}: {cause}", path.display())]
    WriteFile { path: PathBuf, cause: io::Error },
    /// No caller needs to tell this error from others of its kind.
    #[error("{message}")]
    Other { kind: ErrorKind, message: String },
}

/// What a service said of a request that it refused.
#[derive(Debug)]
pub struct Refusal {
    pub kind: ErrorKind,
    pub detail: String,
    pub key: Option<String>,
    pub player: Option<String>,
    pub advice: String,
}

/// How following a run ended, if the run did not become complete. It can be resumed in each case.
#[derive(Debug, thiserror::Error)]
pub enum Ending {
    #[error("failed: {0}")]
    Failed(String),
    #[error("was cancelled")]
    Cancelled,
    #[error("was interrupted, and what it had recorded is kept")]
    Interrupted,
    /// The service let go of the run before its end.
    #[error("was interrupted")]
    Dropped,
    /// The caller stopped waiting for a run that a service plays.
    #[error("goes on at {link}")]
    GoesOn { link: String },
    #[error("stopped: {0}")]
    Broke(Box<RunsError>),
    /// The service no longer tells how far the run is.
    #[error("cannot be followed: {0}")]
    OutOfSight(Box<RunsError>),
}

impl RunsError {
    pub fn bad_input(message: impl Display) -> Self {
        Self::of_kind(ErrorKind::BadInput, message)
    }

    pub fn of_kind(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        RunsError::Other { kind, message }
    }

    pub fn at_key(key: &'static str, message: impl Display) -> Self {
        let message = message.to_string();
        RunsError::AtKey { key, message }
    }

    /// Refuses a key that has a meaning only for runs on this machine.
    pub fn not_for_a_service(key: &'static str) -> Self {
        Self::at_key(
            key,
            "it is not for a service, which --server or CAKE_SERVER names; --server '' works here instead",
        )
    }

    /// Refuses to export a run that lacks games, unless the user has asked for an `unfinished` one.
    pub fn check_export(run: &str, status: Status, unfinished: bool) -> Result<()> {
        if unfinished || status == Status::Complete {
            return Ok(());
        }
        let status = status.name();
        Err(RunsError::at_key(
            "unfinished",
            format!(
                "run {run} is {status} and lacks some of its games; give this option to export those that it has"
            ),
        ))
    }

    pub fn kind(&self) -> ErrorKind {
        match self {
            RunsError::Library(error) => kind_of(error),
            RunsError::Replay(_) => ErrorKind::Unavailable,
            RunsError::Refused(refusal) => refusal.kind,
            RunsError::InGridFile { error, .. } => error.kind(),
            RunsError::Unfinished { ending, .. } => match ending {
                Ending::Failed(_) | Ending::Cancelled | Ending::Dropped => ErrorKind::Failed,
                Ending::Interrupted | Ending::GoesOn { .. } => ErrorKind::Stopped,
                Ending::Broke(error) | Ending::OutOfSight(error) => error.kind(),
            },
            RunsError::StoppedBeforeAnswer => ErrorKind::Stopped,
            RunsError::Write(_) | RunsError::WriteFile { .. } => ErrorKind::Failed,
            RunsError::AtKey { .. }
            | RunsError::Cakes { .. }
            | RunsError::NothingToCancel { .. }
            | RunsError::NotBuilt
            | RunsError::Unwritable { .. } => ErrorKind::BadInput,
            RunsError::Other { kind, .. } => *kind,
        }
    }

    /// The key of the request that is at fault, spelt as in a grid file.
    pub fn key(&self) -> Option<&str> {
        match self {
            RunsError::Library(Error::Grid(error)) => error.key(),
            RunsError::Refused(refusal) => refusal.key.as_deref(),
            RunsError::AtKey { key, .. } => Some(key),
            _ => None,
        }
    }

    /// The strategy or bot that is at fault.
    pub fn player(&self) -> Option<&str> {
        match self {
            RunsError::Library(
                Error::Player(error) | Error::Grid(GridError::Player { error, .. }),
            ) => error.name(),
            RunsError::Refused(refusal) => refusal.player.as_deref(),
            _ => None,
        }
    }

    /// What the user can do. It begins with its own punctuation, and is empty if nothing is known.
    /// It names the options of a file of cakes as a service's requests do.
    pub fn advice(&self) -> String {
        self.advice_in(OptionStyle::Json)
    }

    fn advice_in(&self, style: OptionStyle) -> String {
        match self {
            RunsError::Library(error) => advice::for_error(error),
            RunsError::Refused(refusal) => refusal.advice.clone(),
            RunsError::Cakes { error, .. } => error.advice(style),
            RunsError::InGridFile { error, .. }
            | RunsError::Unfinished {
                ending: Ending::Broke(error) | Ending::OutOfSight(error),
                ..
            } => error.advice_in(style),
            RunsError::Unfinished {
                ending: Ending::Failed(cause),
                ..
            } => advice::for_cause(cause).to_owned(),
            _ => String::new(),
        }
    }

    /// The whole message. It names keys in the front end's `style`.
    pub fn message(&self, style: OptionStyle) -> String {
        // Such an error has the player's name, and `strategies` may have filled the seat of its key.
        let is_about_player = self.player().is_some()
            || matches!(
                self,
                RunsError::Library(Error::Grid(GridError::Player { .. }))
            );
        let advice = self.advice_in(style);
        match self.key() {
            Some(key) if !is_about_player => format!("{}: {self}{advice}", style.key(key)),
            _ => format!("{self}{advice}"),
        }
    }
}

fn kind_of(error: &Error) -> ErrorKind {
    match error {
        Error::Store(
            StoreError::NoSuchRun { .. } | StoreError::Locked { .. } | StoreError::OtherKind { .. },
        ) => ErrorKind::BadInput,
        Error::Store(StoreError::Stopped) => ErrorKind::Stopped,
        Error::Store(StoreError::NotCopied { .. }) | Error::Estimate(EstimateError::Sample(_)) => {
            ErrorKind::Failed
        }
        Error::Grid(_)
        | Error::Player(_)
        | Error::NoEngine(_)
        | Error::FunctionElsewhere(_)
        | Error::ToolchainGone(_)
        | Error::Threads(_)
        | Error::Estimate(_) => ErrorKind::BadInput,
        _ => ErrorKind::Unavailable,
    }
}

impl From<StoreError> for RunsError {
    fn from(error: StoreError) -> Self {
        Error::from(error).into()
    }
}

impl From<PlayerError> for RunsError {
    fn from(error: PlayerError) -> Self {
        Error::from(error).into()
    }
}

impl From<GridError> for RunsError {
    fn from(error: GridError) -> Self {
        Error::from(error).into()
    }
}

impl From<EstimateError> for RunsError {
    fn from(error: EstimateError) -> Self {
        Error::from(error).into()
    }
}
