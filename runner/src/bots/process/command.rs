//! Starts a bot's command, under a supervisor.

use super::system::supervise;
use crate::bots::launch::{Launch, StartError};
use cake_proto::BotLimits;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// A started bot. The child is the supervisor, and its three pipes are the bot's.
pub struct Spawned {
    pub supervisor: Child,
}

impl Spawned {
    /// What the bot has done that only a look at its files shows, such as filling its scratch space.
    /// Called each time that the bot is measured, and worded to follow its name.
    pub fn violation(&self) -> Option<String> {
        None
    }
}

pub fn spawn(launch: &Launch, _limits: &BotLimits) -> Result<Spawned, StartError> {
    let folder = &launch.folder;
    let (program, arguments) = launch
        .command
        .split_first()
        .ok_or(StartError::Bot("has no command".into()))?;
    allow_open_files();
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, value)| is_inherited(name, value)))
        // Python would trust a cached file after an edit within the same second.
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .current_dir(folder)
        // Signals for the worker's group, Ctrl-C among them, must not look like a bot's crash.
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    supervise(&mut command).map_err(|error| StartError::Machine(error.to_string()))?;
    let supervisor = command.spawn().map_err(|error| {
        let advice = advice(folder, program, &error);
        StartError::Machine(format!("cannot run `{program}`: {error}{advice}"))
    })?;
    Ok(Spawned { supervisor })
}

/// A bot takes six files and each thread keeps dozens of bots, which passes the usual 1,024.
fn allow_open_files() {
    const ENOUGH: u64 = 1 << 16;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(ENOUGH, |most| most.min(ENOUGH));
    if current.is_some_and(|allowed| allowed < wanted) {
        let current = Some(wanted);
        // If this fails, a bot that then cannot start says why.
        let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

fn is_inherited(name: &OsStr, value: &OsStr) -> bool {
    let [name, value] = [name, value].map(|text| text.to_string_lossy().to_uppercase());
    // The last would hide a missing flush until the bot meets a worker without it.
    let withheld = [
        "AMQP",
        "RABBIT",
        "BROKER",
        "PASSWORD",
        "PASSWD",
        "SECRET",
        "PYTHONUNBUFFERED",
    ];
    !(name.starts_with("CAKE_")
        || withheld.iter().any(|word| name.contains(word))
        || value.contains("AMQP://")
        || value.contains("AMQPS://"))
}

fn advice(folder: &Path, program: &str, error: &io::Error) -> String {
    match (error.kind(), folder.join(program).is_file()) {
        (io::ErrorKind::PermissionDenied, true) => {
            "; make it executable with chmod +x, or name its interpreter first".to_owned()
        }
        (io::ErrorKind::NotFound, true) if !program.contains('/') => {
            format!("; write \"./{program}\" for the file beside the bots file")
        }
        (io::ErrorKind::NotFound, true) => {
            "; check its #! line, and that its lines do not end in CRLF".to_owned()
        }
        (io::ErrorKind::NotFound, false) if program.contains(' ') => {
            "; each word of `command` needs quotes of its own".to_owned()
        }
        _ => String::new(),
    }
}
