//! The keeper: a small process between the worker and one bot, which ends the bot and all that it
//! started when the worker lets go of the bot's stdin, as even a worker killed with -9 does.
//!
//! The keeper is this very program, started again with [`COMMAND_VARIABLE`] set. It takes over
//! before `main`, so that every program that links this library can host bots.

use super::usage::children_of;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitOptions, getpid, getrlimit, kill_process,
    kill_process_group, setrlimit, wait,
};
use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Holds the bot's command as a JSON array.
const COMMAND_VARIABLE: &str = "CAKE_BOT_KEEPER";

/// Starts a keeper, and in it the bot. The child's three pipes are the bot's. It exits as a shell
/// would: with the bot's code, 128 and the bot's signal, or 127 if the bot could not be run.
pub fn spawn(folder: &Path, command: &[String]) -> io::Result<Child> {
    allow_open_files();
    // Unlike its path, this link holds when the program is upgraded while it runs.
    let ourselves = Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists());
    Command::new(ourselves.map_or_else(std::env::current_exe, Ok)?)
        .arg0("cake-bot-keeper")
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, value)| is_inherited(name, value)))
        // Python would trust a cached file after an edit within the same second.
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env(COMMAND_VARIABLE, serde_json::to_string(command)?)
        .current_dir(folder)
        // Signals for the worker's group, Ctrl-C among them, must not look like a bot's crash.
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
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

// SAFETY: the loader calls each entry of this section as a C function, which this is. It uses no
// part of the standard library that waits for `main`.
#[allow(unsafe_code)]
#[used]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = keep_if_asked;

extern "C" fn keep_if_asked() {
    let asked = std::env::var(COMMAND_VARIABLE).ok();
    let command: Option<Vec<String>> = asked.and_then(|json| serde_json::from_str(&json).ok());
    let Some((program, arguments)) = command.as_ref().and_then(|command| command.split_first())
    else {
        return;
    };
    let code = keep(program, arguments).unwrap_or_else(|error| {
        let _ = writeln!(
            io::stderr(),
            "cannot run `{program}`: {error}{}",
            advice(program, &error)
        );
        127
    });
    end_descendants();
    std::process::exit(code);
}

fn advice(program: &str, error: &io::Error) -> String {
    match (error.kind(), Path::new(program).is_file()) {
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

fn keep(program: &str, arguments: &[String]) -> io::Result<i32> {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env_remove(COMMAND_VARIABLE)
        .process_group(0);
    #[cfg(target_os = "linux")]
    bind_to_keeper(&mut command)?;
    let bot = Pid::from_child(&command.spawn()?);
    // So that the worker sees the end of the bot's output when the bot closes it.
    rustix::stdio::dup2_stdout(std::fs::File::open("/dev/null")?)?;
    std::thread::Builder::new().spawn(move || {
        // Only the hang-up ends this wait, and the bot's input stays unread.
        let stdin = io::stdin();
        while poll(&mut [PollFd::new(&stdin, PollFlags::HUP)], None) == Err(Errno::INTR) {}
        let _ = kill_process(bot, Signal::KILL);
    })?;
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((ended, status))) if ended == bot => {
                let _ = kill_process_group(bot, Signal::KILL);
                return Ok(status
                    .exit_status()
                    .unwrap_or(128 + status.terminating_signal().unwrap_or(0)));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// The bot's orphans fall to the keeper, whatever session they have moved to, and the bot dies
/// with the keeper.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn bind_to_keeper(command: &mut Command) -> io::Result<()> {
    use rustix::process::{set_child_subreaper, set_parent_process_death_signal};
    rustix::thread::set_name(c"cake-bot-keeper")?;
    set_child_subreaper(Some(getpid()))?;
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
    Ok(())
}

/// Each child that dies leaves its own children to the keeper, until none is left. One that
/// cannot be killed, such as another user's, is given up after some seconds.
fn end_descendants() {
    for _ in 0..5_000 {
        for child in children_of(getpid()) {
            let _ = kill_process(child, Signal::KILL);
        }
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(_) => return,
            }
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}
