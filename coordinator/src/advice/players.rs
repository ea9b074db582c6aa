//! Errors and warnings about strategies and bots.

use crate::failure::Failure;
use crate::output::remark;
use cake_experiment::players::{ALL_BOTS, BrokenBot, PlayerError, PlayerResolver};

impl From<PlayerError> for Failure {
    fn from(error: PlayerError) -> Self {
        Failure::bad_input(format!("{error}{}", advice(&error)))
    }
}

/// What to append to the error's own words.
pub fn advice(error: &PlayerError) -> &'static str {
    match error {
        PlayerError::Unknown {
            bots_file: None, ..
        } => " (a bot of your own needs --bots FILE)",
        PlayerError::NoBotsFile => "; give --bots FILE",
        PlayerError::Broken(_) => {
            "\n`coordinator check-bot NAME` tells more; with --skip-broken, a grid runs without such bots"
        }
        _ => super::runs::for_cause(&error.to_string()),
    }
}

/// Warns of bots that the user may expect in the run, and that will not play.
pub fn warn_of_unplayed(resolver: &PlayerResolver) {
    for BrokenBot { name, cause } in resolver.broken() {
        remark(format!(
            "warning: going on without bot `{name}`, which cannot start: {cause}"
        ));
    }
    if let Some(file) = resolver.unused_file() {
        remark(format!(
            "warning: no bot of {} plays in this run; name them in --strategies, or all with {ALL_BOTS}",
            file.display()
        ));
    }
}
