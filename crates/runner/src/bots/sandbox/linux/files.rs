//! The files that a confined process may open: its Landlock rules.

use super::super::SYSTEM_FILES;
use super::solver::without_solver;
use super::{SandboxError, checked};
use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CreateRulesetError, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, make_bitflags,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

/// The newest version whose rights these rules have been tested with.
const NEWEST_ABI: u8 = 9;

const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | ReadDir | Execute});
const LIST: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadDir});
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
    let (mut ruleset, abi) = newest_ruleset().map_err(io::Error::other)?;
    let system = SYSTEM_FILES.iter().map(Path::new);
    let allowed = without_solver(system.chain(readable.iter().map(PathBuf::as_path)));
    let read = allowed.readable.iter().map(|path| (path.as_path(), READ));
    let list = allowed.listable.iter().map(|path| (path.as_path(), LIST));
    let write = scratch.into_iter().chain([Path::new("/dev/null")]);
    for (path, rights) in read.chain(list).chain(write.map(|path| (path, WRITE))) {
        let file = match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::LOOP) => continue,
            file => file?,
        };
        let rule = PathBeneath::new(file, rights & AccessFs::from_all(abi));
        ruleset = ruleset.add_rule(rule).map_err(io::Error::other)?;
    }
    Option::from(ruleset).ok_or_else(|| io::Error::other("the kernel made no ruleset"))
}

/// An empty ruleset of the newest version that works. Some kernels of RHEL 9 report a version,
/// and then refuse a part of it.
fn newest_ruleset() -> Result<(RulesetCreated, ABI), RulesetError> {
    let mut version = super::super::abi_cap().clamp(1, NEWEST_ABI);
    loop {
        let abi = ABI::from(i32::from(version));
        match handling_all(abi)?.create() {
            Err(RulesetError::CreateRuleset(CreateRulesetError::CreateRulesetCall {
                source,
                ..
            })) if version > 1 && source.raw_os_error() == Some(libc::EINVAL) => version -= 1,
            created => return Ok((created?, abi)),
        }
    }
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
