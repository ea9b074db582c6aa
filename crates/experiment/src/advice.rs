//! What a user can do about an error or a wait. Each text is appended to the error's own words.
//!
//! The command line, Python and the service's answers all give the same advice.

use cake_plan::grid::GridError;
use cake_plan::players::{BrokenBot, PlayerError};
use cake_runner::causes::{ENGINES_DISAGREE, NEEDS_BOTS_FILE};
use cake_scheduler::{Error, TOOLCHAIN_IS_GONE, Wait};
use cake_store::StoreError;

const PLAY_AGAIN: &str =
    "; bring it back, or resume with --play-again, which plays all games of such a bot again";

/// A worker's causes arrive as text, so each is known by a part of its words.
const CAUSES: [(&str, &str); 3] = [
    (TOOLCHAIN_IS_GONE, PLAY_AGAIN),
    (NEEDS_BOTS_FILE, "; give --bots FILE"),
    (ENGINES_DISAGREE, "; --engine plain avoids this fault"),
];

pub(crate) fn for_error(error: &Error) -> String {
    match error {
        Error::Grid(GridError::Player { error, .. }) | Error::Player(error) => {
            for_player(error).to_owned()
        }
        Error::Store(error) => for_store(error),
        Error::ToolchainGone(_) => PLAY_AGAIN.to_owned(),
        Error::NoEngine(_) => "; --engine auto takes its best".to_owned(),
        _ => String::new(),
    }
}

/// Gives the advice for the cause of a run's failure.
pub fn for_cause(cause: &str) -> &'static str {
    let found = CAUSES
        .iter()
        .find(|(part, _)| cause.contains(part) && !cause.contains(" --"));
    found.map_or("", |(_, advice)| advice)
}

/// Words a wait together with its advice. A lost broker gives `None`, as the link has logged that.
pub fn for_wait(wait: &Wait) -> Option<String> {
    let advice = match wait {
        Wait::BrokerLost => return None,
        Wait::NoWorker => "waiting for one (start it with `worker --broker URL`)",
        Wait::MissingBots(_) => "waiting for one whose --bots file has the same files",
        Wait::MissingLanguages(_) => {
            "waiting for one that has the toolchain and was started with --accept-bots"
        }
        Wait::ToolchainGone(_) => {
            "waiting for a worker that has it (or resume with --play-again, which plays all games of such a bot again)"
        }
        Wait::BrokerAlarm(_) => "waiting until its alarm clears",
        Wait::Machine(_) => "waiting until that is put right",
        _ => "waiting for one",
    };
    Some(format!("{wait}; {advice}"))
}

fn for_store(error: &StoreError) -> String {
    let advice = match error {
        StoreError::NoSuchRun { .. } => "`coordinator runs` lists what is there",
        StoreError::Locked { run } => &format!("`coordinator cancel {run}` stops it"),
        StoreError::OtherKind { .. } => "its report has the commands that go further",
        StoreError::NoHome => "name one with --db",
        StoreError::Folder { .. } => "--db names a file",
        StoreError::Foreign { .. } | StoreError::ReadOnly { .. } => "name another with --db",
        StoreError::NewerFormat { .. } => "upgrade the coordinator",
        StoreError::Full { .. } => "what was recorded is kept, so make room and try again",
        StoreError::Damaged { .. } => {
            "restore it from a copy, or remove the damaged run with `coordinator delete`"
        }
        _ => return String::new(),
    };
    format!("; {advice}")
}

fn for_player(error: &PlayerError) -> &'static str {
    match error {
        PlayerError::Unknown {
            bots_file: None, ..
        } => " (name a bot of your own by its path, or give --bots)",
        PlayerError::NoBotsFile => "; give --bots FOLDER or --bots FILE",
        PlayerError::BotsFileInFolder(_) => {
            "; give --bots that file to run its commands, or take it out of the folder"
        }
        PlayerError::HandInForBots(_) => {
            "; name one bot by its path, as a strategy, and unpack a zip of several"
        }
        PlayerError::NoSandbox(_) => {
            "; if you trust these bots with all that you can do on this machine, give --trust-bots, or set `sandbox = false` in their bots file"
        }
        PlayerError::Broken(bots) if matches!(&bots[..], [bot] if lacks_a_file(bot)) => {
            "\nA bot that is given as a file has that file alone; if it needs those beside it, give their folder. With --skip-broken, a grid runs without such bots"
        }
        PlayerError::Broken(_) => {
            "\n`coordinator check-bot NAME` tells more; with --skip-broken, a grid runs without such bots"
        }
        _ => for_cause(&error.to_string()),
    }
}

fn lacks_a_file(bot: &BrokenBot) -> bool {
    const SIGNS: [&str; 3] = ["needs the package", "Cannot find module", "No such file"];
    bot.display_name.is_some() && SIGNS.iter().any(|sign| bot.cause.contains(sign))
}
