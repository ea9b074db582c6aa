//! The files that a confined process may open: its Landlock rules.

use super::{SandboxError, checked};
use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, make_bitflags,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

/// The newest version whose rights these rules have been tested with.
const NEWEST_ABI: u8 = 9;

/// What any runtime needs. Not /usr, /etc or /proc as a whole: people keep their own files in the
/// first two, and the last shows other processes.
const SYSTEM: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
];

const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | ReadDir | Execute});
/// No execution, and no links, pipes, sockets or devices.
const WRITE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{
    ReadFile | ReadDir | WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer
});

/// Asks the kernel itself. The crate would report success with nothing enforced.
pub fn check_kernel() -> Result<(), SandboxError> {
    const GET_VERSION: u32 = 1;
    let no_rules = std::ptr::null::<u8>();
    // SAFETY: with this flag it reads no memory.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            no_rules,
            0usize,
            GET_VERSION,
        )
    };
    let Err(error) = checked(version) else {
        return Ok(());
    };
    Err(match error.raw_os_error() {
        Some(libc::ENOSYS) => SandboxError::NoLandlock,
        Some(libc::EOPNOTSUPP) => SandboxError::LandlockOff,
        _ => SandboxError::LandlockRefused(error.to_string()),
    })
}

/// A path that does not exist is left out, and so are the rights that the kernel does not know.
pub fn ruleset(readable: &[PathBuf], scratch: Option<&Path>) -> io::Result<OwnedFd> {
    let abi = ABI::from(i32::from(super::super::abi_cap().clamp(1, NEWEST_ABI)));
    let mut ruleset = handling_all(abi)
        .and_then(Ruleset::create)
        .map_err(io::Error::other)?;
    let system = SYSTEM.iter().map(Path::new);
    let read = system.chain(readable.iter().map(PathBuf::as_path));
    let write = scratch.into_iter().chain([Path::new("/dev/null")]);
    for (path, rights) in (read.map(|path| (path, READ))).chain(write.map(|path| (path, WRITE))) {
        let file = match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::LOOP) => continue,
            file => file?,
        };
        let rule = PathBeneath::new(file, rights & AccessFs::from_all(abi));
        ruleset = ruleset.add_rule(rule).map_err(io::Error::other)?;
    }
    Option::from(ruleset).ok_or_else(|| io::Error::other("the kernel made no ruleset"))
}

/// Sockets and signals are seccomp's to refuse. Newer kernels refuse them here as well.
fn handling_all(abi: ABI) -> Result<Ruleset, RulesetError> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    if abi >= ABI::V4 {
        ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
    }
    if abi >= ABI::V6 {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    Ok(ruleset)
}

/// Async-signal-safe, which the crate's own call does not promise.
pub fn restrict(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: it takes no pointer.
    let result = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
    checked(result).map(drop)
}
