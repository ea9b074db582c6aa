//! Stands in for the `linux` module. A bot's limits cannot be enforced here, so none is started.

use super::{NEEDS_LINUX, Usage};
use rustix::process::Pid;
use std::io;
use std::process::Command;

pub fn add_warden(_command: &mut Command) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, NEEDS_LINUX))
}

pub fn survive_large_files() {}

pub fn has_free_tasks(_wanted: u64) -> bool {
    true
}

pub fn kills_for_memory() -> Option<i64> {
    None
}

pub fn memory_bytes() -> u64 {
    0
}

/// It is never made, as [`add_warden`] fails first.
pub struct Meter;

impl Meter {
    pub fn new(_warden: Pid) -> Meter {
        Meter
    }

    pub fn read(&mut self) -> Usage {
        Usage::default()
    }
}

pub struct Affinity;

impl Affinity {
    pub fn new(_warden: Pid) -> Affinity {
        Affinity
    }

    pub fn allow_sharing() -> impl Sized {}

    pub fn free_this_thread() {}

    pub fn follow_this_thread(&mut self) {}

    pub fn release(&mut self) {}
}
