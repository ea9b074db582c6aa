//! Puts a process into the sandbox. The host prepares all that needs memory; the rest happens
//! between `fork` and `exec`, where only async-signal-safe calls are allowed.

#![allow(unsafe_code)]

mod files;
mod resources;
mod solver;
mod syscalls;
mod watch;

pub use resources::check_limits;
pub use watch::Confined;

use super::{Policy, Role, SandboxError, Scratch};
use rustix::fs::{Mode, OFlags, fchmod};
use rustix::process::{getpid, umask};
use rustix::stdio;
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::OnceLock;
use syscalls::Filters;

/// Confines a thread of its own, and sees that the rules hold.
pub fn probe() -> Result<(), SandboxError> {
    static VERDICT: OnceLock<Result<(), SandboxError>> = OnceLock::new();
    if let Some(verdict) = VERDICT.get() {
        return verdict.clone();
    }
    let verdict = files::check_kernel().and_then(|()| Filters::new(Role::Compiler));
    let filters = match verdict {
        Ok(filters) => filters,
        Err(cause) => return VERDICT.get_or_init(|| Err(cause)).clone(),
    };
    // Not remembered if it fails, as the cause may be a passing lack of files or threads.
    let trial = std::thread::Builder::new().spawn(|| try_on_this_thread(filters));
    let trial = trial.map_err(|error| SandboxError::NoThread(error.to_string()))?;
    trial.join().map_err(|_| SandboxError::TrialPanicked)??;
    VERDICT.get_or_init(|| Ok(())).clone()
}

fn try_on_this_thread(mut filters: Filters) -> Result<(), SandboxError> {
    (files::ruleset(&[], None))
        .and_then(|ruleset| drop_privileges().and_then(|()| files::restrict(&ruleset)))
        .map_err(|error| SandboxError::LandlockFails(error.to_string()))?;
    if std::fs::read_dir("/").is_ok() {
        return Err(SandboxError::LandlockHasNoEffect);
    }
    (filters.install(getpid())).map_err(|error| SandboxError::SeccompFails(error.to_string()))
}

/// Spawns `command` in the sandbox. It has a warden, and its streams are pipes or files of its own.
pub fn confine(
    mut command: Command,
    policy: &Policy,
    scratch: &Scratch,
) -> io::Result<(Child, Confined)> {
    let (mut pid_reader, pid_writer) = io::pipe()?;
    let mut prepared = Prepared {
        role: policy.role,
        ruleset: files::ruleset(&policy.readable, Some(scratch.path()))?,
        filters: Filters::new(policy.role).map_err(io::Error::other)?,
        pid_writer: pid_writer.into(),
    };
    // SAFETY: `enter` is async-signal-safe.
    unsafe { command.pre_exec(move || prepared.enter()) };
    let warden = command.spawn()?;
    drop(command);
    let mut pid = [0; 4];
    // It is missing only if the process was killed from outside, as its pipes are about to show.
    let _ = pid_reader.read_exact(&mut pid);
    let confined = Confined::new(i32::from_ne_bytes(pid), policy.role);
    Ok((warden, confined))
}

struct Prepared {
    role: Role,
    ruleset: OwnedFd,
    filters: Filters,
    pid_writer: OwnedFd,
}

impl Prepared {
    fn enter(&mut self) -> io::Result<()> {
        let pid = getpid();
        rustix::io::write(&self.pid_writer, &pid.as_raw_pid().to_ne_bytes())?;
        prepare_streams(self.role)?;
        close_other_files_on_exec()?;
        umask(Mode::RWXG | Mode::RWXO);
        resources::impose(self.role)?;
        drop_privileges()?;
        files::restrict(&self.ruleset)?;
        self.filters.install(pid)
    }
}

fn prepare_streams(role: Role) -> io::Result<()> {
    if role == Role::Compiler {
        let nothing = rustix::fs::open(c"/dev/null", OFlags::CLOEXEC, Mode::empty())?;
        return Ok(stdio::dup2_stdin(nothing)?);
    }
    // Landlock lets a process open its pipes again through /proc. With the host's end of one, a bot
    // could hide the host's death from the warden, or take output that the host waits for.
    fchmod(stdio::stdin(), Mode::RUSR)?;
    fchmod(stdio::stdout(), Mode::WUSR)?;
    Ok(fchmod(stdio::stderr(), Mode::WUSR)?)
}

fn close_other_files_on_exec() -> io::Result<()> {
    let flags = libc::CLOSE_RANGE_CLOEXEC;
    // SAFETY: it takes no pointer, and closes nothing yet.
    checked(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, flags) }).map(drop)
}

/// With `no_new_privs`, not even root gets its capabilities back from `exec`.
fn drop_privileges() -> io::Result<()> {
    set_no_new_privs(true)?;
    let none = CapabilitySet::empty();
    let sets = CapabilitySets {
        effective: none,
        permitted: none,
        inheritable: none,
    };
    Ok(set_capabilities(None, sets)?)
}

fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(result),
    }
}
