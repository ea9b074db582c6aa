//! The warden: a small process between the host and one bot. It kills the bot and all its
//! descendants when the host closes the bot's stdin, as even a host killed with -9 does, or sends
//! it SIGHUP. It pauses and resumes the bot on request. It exits as a shell would: with the bot's code, or 128 plus the bot's signal.
//!
//! It is a fork of the host that never calls `exec`, so any program can be the host, also one that
//! loaded this library at run time. The host's other threads may hold locks at the fork. So all
//! that runs after it must be async-signal-safe: no allocation, no lock and no panic.

#![allow(unsafe_code)]

use super::memory::HostMemory;
use crate::bots::spawn::pause::{PAUSE, RESUME};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, RawDir, open};
use rustix::io::Errno;
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, WaitOptions, getpid, kill_process, kill_process_group,
    set_child_subreaper, set_parent_process_death_signal, setpgid, wait, waitid,
};
use std::ffi::CStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// What `ps` shows. The kernel keeps 15 bytes of a name.
const NAME: &CStr = c"cake-warden";

/// Makes the child that `command` spawns the warden, and its child the program. A `pre_exec`
/// hook that is added later runs in the program's process alone. Spawn on this thread.
pub fn add_warden(command: &mut Command) -> io::Result<()> {
    let memory = HostMemory::survey().map_err(|error| {
        io::Error::other(format!(
            "/proc is needed to enforce a bot's limits: {error}"
        ))
    })?;
    // SAFETY: `fork_bot` is async-signal-safe.
    unsafe { command.pre_exec(move || fork_bot(&memory)) };
    Ok(())
}

/// Makes a write beyond the limit on a file's size fail with an error. Otherwise a signal would
/// end the host. Wardens and bots get that signal back.
pub fn survive_large_files() {
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Returns only in the bot's process, or with an error.
fn fork_bot(memory: &HostMemory) -> io::Result<()> {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the host's handlers have no use in either process.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // SAFETY: the action is plain data, and zero is the default handler.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        // Pausing the bot must not wake us.
        action.sa_flags = libc::SA_NOCLDSTOP;
        libc::sigaction(libc::SIGCHLD, &action, std::ptr::null_mut());
    }
    // The bot's orphans become our children, whatever session they have moved to.
    set_child_subreaper(Some(getpid()))?;
    let files = open_folder(c"/proc/self/fd")?;
    let signals = signal_file([Signal::CHILD, Signal::HUP, PAUSE, RESUME].map(Signal::as_raw))?;
    // SAFETY: this process has one thread.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            block_only([]);
            setpgid(None, None)?;
            Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
        }
        // SAFETY: a process id is positive.
        bot => run(
            unsafe { Pid::from_raw_unchecked(bot) },
            files,
            signals,
            memory,
        ),
    }
}

fn run(bot: Pid, files: OwnedFd, signals: OwnedFd, memory: &HostMemory) -> ! {
    let _ = rustix::thread::set_name(NAME);
    // Stdin shows when the host has gone, and the end of stderr tells the host that we have exited.
    // Any other file would keep a pipe, socket or lock of the host's open.
    let kept = [0, 2, files.as_raw_fd(), signals.as_raw_fd()];
    for_each_number(&files, |file| {
        if !kept.contains(&file) {
            // SAFETY: the file's owner never runs again in this process.
            unsafe { rustix::io::close(file) };
        }
    });
    drop(files);
    // SAFETY: what follows uses its own stack and system calls, and never returns.
    unsafe { memory.release(NAME) };
    let code = wait_for(bot, &signals);
    let _ = kill_process_group(bot, Signal::KILL);
    kill_descendants();
    // SAFETY: unlike `exit`, this runs none of the host's handlers.
    unsafe { libc::_exit(code) }
}

/// Returns the bot's exit code. Orphans are reaped meanwhile, which adds their CPU time to ours.
fn wait_for(bot: Pid, signals: &OwnedFd) -> i32 {
    let mut options = WaitOptions::NOHANG;
    loop {
        match wait(options) {
            Ok(Some((ended, status))) if ended == bot => {
                let signal = status.terminating_signal().unwrap_or(0);
                return status.exit_status().unwrap_or(128 + signal);
            }
            Ok(None) => match next_signal(signals) {
                Some(Signal::HUP) => {
                    let _ = kill_process(bot, Signal::KILL);
                    options = WaitOptions::empty();
                }
                Some(PAUSE) => _ = kill_process_group(bot, Signal::STOP),
                Some(RESUME) => _ = kill_process_group(bot, Signal::CONT),
                _ => {}
            },
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => return 127,
        }
    }
}

/// Sleeps until a signal comes, or the host has gone, which counts as SIGHUP. The bot's input stays unread.
fn next_signal(signals: &OwnedFd) -> Option<Signal> {
    let mut events = [
        PollFd::from_borrowed_fd(rustix::stdio::stdin(), PollFlags::HUP),
        PollFd::new(signals, PollFlags::IN),
    ];
    let _ = poll(&mut events, None);
    if !events[0].revents().is_empty() {
        return Some(Signal::HUP);
    }
    // The record begins with the signal's number.
    let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
    let _ = rustix::io::read(signals, &mut signal);
    Signal::from_named_raw(i32::from_ne_bytes(*signal.first_chunk()?))
}

/// Each child that dies leaves its own children to us, until none is left. One that cannot be
/// killed, such as another user's, is given up after some seconds.
fn kill_descendants() {
    const DELAY: Timespec = Timespec {
        tv_sec: 0,
        tv_nsec: 1_000_000,
    };
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    for _ in 0..5_000 {
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(_) => return,
            }
        }
        let Ok(processes) = open_folder(c"/proc") else {
            return;
        };
        for_each_number(&processes, |number| {
            // Only a child can be waited for.
            if let Some(process) = Pid::from_raw(number)
                && waitid(WaitId::Pid(process), peek).is_ok()
            {
                let _ = kill_process(process, Signal::KILL);
            }
        });
        let _ = rustix::thread::nanosleep(&DELAY);
    }
}

/// Blocks these signals, and returns a file from which they can be read.
fn signal_file<const N: usize>(signals: [i32; N]) -> io::Result<OwnedFd> {
    let flags = libc::SFD_CLOEXEC | libc::SFD_NONBLOCK;
    // SAFETY: the set is valid.
    match unsafe { libc::signalfd(-1, &block_only(signals), flags) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the file is new, and has no other owner.
        file => Ok(unsafe { OwnedFd::from_raw_fd(file) }),
    }
}

fn block_only<const N: usize>(signals: [i32; N]) -> libc::sigset_t {
    // SAFETY: the set is plain data, and `sigemptyset` makes it valid.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
        set
    }
}

fn open_folder(path: &CStr) -> Result<OwnedFd, Errno> {
    open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())
}

/// Visits the entries of a folder whose names are numbers. `procfs` would allocate.
fn for_each_number(folder: &OwnedFd, mut visit: impl FnMut(i32)) {
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut entries = RawDir::new(folder, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        if let Ok(Ok(number)) = entry.file_name().to_str().map(str::parse) {
            visit(number);
        }
    }
}
