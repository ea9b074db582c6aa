//! What a confined process may use.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::path::PathBuf;

/// What any runtime needs. Not /usr, /etc or /proc as a whole: people keep their own files in the
/// first two, and the last shows other processes.
pub const SYSTEM_FILES: &[&str] = &[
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

/// This is Linux's usual size. A shell's `ulimit -s` lowers the hard limit too, so more cannot be promised.
const STACK_BYTES: u64 = 8 << 20;

pub struct Policy {
    pub role: Role,
    /// Files and folders that it may read and execute, besides the system's libraries.
    pub readable: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its memory is measured from outside, against this limit.
    Bot { memory_bytes: u64 },
    /// It may start processes, and reads no input.
    Compiler,
}

pub struct Limits {
    /// For each process: the private memory that it may ask for, used or not.
    pub data_bytes: u64,
    pub stack_bytes: u64,
    pub threads: u64,
    pub open_files: u64,
    pub file_bytes: u64,
    /// What it may add to its scratch folder.
    pub scratch_bytes: u64,
    pub scratch_files: u64,
}

impl Role {
    pub const fn limits(self) -> Limits {
        match self {
            Role::Bot { memory_bytes } => Limits {
                // Only bounds what happens between two measurements. Stacks and a JVM's heap are
                // mostly unused.
                data_bytes: memory_bytes.saturating_mul(2).saturating_add(1 << 30),
                stack_bytes: STACK_BYTES,
                threads: 64,
                open_files: 128,
                file_bytes: 16 << 20,
                scratch_bytes: 32 << 20,
                scratch_files: 1_000,
            },
            Role::Compiler => Limits {
                data_bytes: 1 << 30,
                stack_bytes: STACK_BYTES,
                threads: 64,
                open_files: 2_048,
                file_bytes: 64 << 20,
                scratch_bytes: 128 << 20,
                scratch_files: 10_000,
            },
        }
    }
}
