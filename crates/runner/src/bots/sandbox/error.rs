//! Why the sandbox cannot be enforced on a machine.

use super::ABI_CAP;
use crate::bots::limits::mebibytes;

/// The texts that variants hold are the system's own words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SandboxError {
    #[error("it needs Linux")]
    NeedsLinux,
    #[error(
        "the kernel has no Landlock; it came with Linux 5.13, but some newer kernels leave it out, such as those of RHEL 9.0 to 9.5 and of Raspberry Pi OS"
    )]
    NoLandlock,
    #[error("the kernel's Landlock is turned off; add it to the boot parameter `lsm=`")]
    LandlockOff,
    #[error("Landlock is refused, perhaps by a container's seccomp profile: {0}")]
    LandlockRefused(String),
    #[error("Landlock fails: {0}")]
    LandlockFails(String),
    #[error("Landlock has no effect")]
    LandlockHasNoEffect,
    #[error("{ABI_CAP} is 0")]
    CappedAtZero,
    #[error("it has no list of system calls for {0}")]
    UnknownArchitecture(&'static str),
    #[error("its seccomp filter is faulty: {0}")]
    FaultyFilter(String),
    #[error("seccomp fails: {0}")]
    SeccompFails(String),
    #[error("cannot start a thread: {0}")]
    NoThread(String),
    #[error("its trial failed")]
    TrialPanicked,
}

/// A hard limit of this process is below what the sandbox promises. Only root could raise it.
#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum LowLimit {
    #[error(
        "the hard limit on {what} (`ulimit -H{option}`) is {}, and the sandbox needs {}",
        mebibytes(*.most),
        mebibytes(*.needed)
    )]
    Bytes {
        what: &'static str,
        option: char,
        most: u64,
        needed: u64,
    },
    #[error(
        "the hard limit on open files (`ulimit -Hn`) is {most}, and the sandbox needs {needed}"
    )]
    OpenFiles { most: u64, needed: u64 },
}
