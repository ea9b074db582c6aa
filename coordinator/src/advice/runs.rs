//! Errors and waits of a run.

use crate::failure::Failure;
use cake_experiment::{Error, Wait};

/// A worker's causes arrive as text: a part of each, and the flag that helps.
const CAUSES: [(&str, &str); 3] = [
    ("needs the bots file that declares it", "; give --bots FILE"),
    (
        "has changed: the run has version",
        "; or submit again with --reuse",
    ),
    (
        "the engines disagree on game",
        "; --engine plain avoids this fault",
    ),
];

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Grid(error) => error.into(),
            Error::Player(error) => error.into(),
            Error::Store(error) => error.into(),
            Error::NoEngine(_) => {
                Failure::bad_input(format!("{error}; --engine auto takes its best"))
            }
            Error::Threads(_) | Error::FunctionElsewhere(_) => Failure::bad_input(error),
            Error::Sample(_) => Failure::failed(error),
            _ => Failure::unavailable(error),
        }
    }
}

/// What to append to the cause of a failure.
pub fn for_cause(cause: &str) -> &'static str {
    let found = CAUSES
        .iter()
        .find(|(part, _)| cause.contains(part) && !cause.contains(" --"));
    found.map_or("", |(_, advice)| advice)
}

/// `None` for a wait that the link has logged already.
pub fn for_wait(wait: &Wait) -> Option<String> {
    let advice = match wait {
        Wait::BrokerLost => return None,
        Wait::NoWorker => "waiting for one (start it with `worker --broker URL`)",
        Wait::MissingBots(_) => "waiting for one whose --bots file has the same files",
        Wait::MissingLanguages(_) => {
            "waiting for one that has the toolchain and was started with --accept-bots"
        }
        Wait::OldWorkers => "waiting for one of this version",
        Wait::BrokerAlarm(_) => "waiting until its alarm clears",
        _ => "waiting for one",
    };
    Some(format!("{wait}; {advice}"))
}
