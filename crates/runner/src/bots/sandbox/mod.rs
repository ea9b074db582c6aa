//! Confines bots and compilers with Landlock, seccomp and resource limits.

mod error;
#[cfg(target_os = "linux")]
mod linux;
mod policy;
mod scratch;
mod temp;
#[cfg(not(target_os = "linux"))]
mod unsupported;

use error::LowLimit;
pub use error::SandboxError;
pub(super) use policy::{Policy, Role, SYSTEM_FILES};
pub(super) use scratch::{Contents, Scratch};
pub(super) use system::{Confined, confine};
pub(super) use temp::TempFolder;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use unsupported as system;

/// Our own Python package holds the solver, so every sandbox hides it.
pub(crate) const OWN_PACKAGE: &str = "cake_arena";

/// Why the sandbox cannot be enforced on this machine, if that is so. Only the first call does any work.
pub fn check() -> Result<(), SandboxError> {
    system::probe()?;
    match abi_cap() {
        0 => Err(SandboxError::CappedAtZero),
        _ => Ok(()),
    }
}

/// Sees that this process may give a confined one all that its role is promised.
pub(super) fn check_limits(role: Role) -> Result<(), LowLimit> {
    if is_enforceable() {
        system::check_limits(role)?;
    }
    Ok(())
}

/// Whether processes can be confined, whatever [`check`] has been told to say.
pub(super) fn is_enforceable() -> bool {
    system::probe().is_ok()
}

/// Tests set this variable to the newest version of Landlock to use. 0 makes [`check`] fail, yet unconfines nothing.
const ABI_CAP: &str = "CAKE_LANDLOCK_ABI";

fn abi_cap() -> u8 {
    let cap = std::env::var(ABI_CAP).ok();
    cap.and_then(|cap| cap.parse().ok()).unwrap_or(u8::MAX)
}
