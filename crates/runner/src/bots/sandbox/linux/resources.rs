//! The limits that the kernel enforces for each confined process.

use super::super::{LowLimit, Role};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io;

/// Runtimes reserve far more addresses than they use. This bounds the page tables.
const SPARE_ADDRESSES: u64 = 32 << 30;
/// A JVM, which reserves most, starts with this many.
const FEWEST_SPARE_ADDRESSES: u64 = 4 << 30;
/// This is what a bot gets. A compiler that gets no more keeps fewer files open.
const FEWEST_OPEN_FILES: u64 = Role::Bot { memory_bytes: 0 }.limits().open_files;

/// Sees that this process's hard limits let it give a confined process what that is promised.
pub fn check_limits(role: Role) -> Result<(), LowLimit> {
    let limits = role.limits();
    let addresses = limits.data_bytes.saturating_add(FEWEST_SPARE_ADDRESSES);
    for (resource, needed, what, option) in [
        (Resource::Fsize, limits.file_bytes, "a file's size", 'f'),
        (Resource::Data, limits.data_bytes, "memory", 'd'),
        (Resource::As, addresses, "virtual memory", 'v'),
        (Resource::Stack, limits.stack_bytes, "the stack", 's'),
    ] {
        let most = hard_limit(resource);
        if most < needed {
            return Err(LowLimit::Bytes {
                what,
                option,
                most,
                needed,
            });
        }
    }
    match hard_limit(Resource::Nofile) {
        most @ ..FEWEST_OPEN_FILES => Err(LowLimit::OpenFiles {
            most,
            needed: FEWEST_OPEN_FILES,
        }),
        _ => Ok(()),
    }
}

/// Gives this process the role's limits, whatever soft limits it has inherited. It is async-signal-safe.
pub fn impose(role: Role) -> io::Result<()> {
    let limits = role.limits();
    let addresses = limits.data_bytes.saturating_add(SPARE_ADDRESSES);
    for (resource, most) in [
        (Resource::Data, limits.data_bytes),
        (Resource::As, addresses),
        (Resource::Stack, limits.stack_bytes),
        (Resource::Fsize, limits.file_bytes),
        (Resource::Nofile, limits.open_files),
        (Resource::Core, 0),
        (Resource::Memlock, 0),
        // Pending signals count against all the user's processes.
        (Resource::Sigpending, 1_024),
    ] {
        let most = Some(most.min(hard_limit(resource)));
        let current = most;
        let maximum = most;
        setrlimit(resource, Rlimit { current, maximum })?;
    }
    Ok(())
}

fn hard_limit(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(u64::MAX)
}
