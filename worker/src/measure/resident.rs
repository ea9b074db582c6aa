//! The process's peak resident memory.

use std::time::{Duration, Instant};

/// Asking the system costs more than a small batch does, so an answer is kept this long.
const FRESH: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct Resident {
    last: Option<(Instant, u64)>,
}

impl Resident {
    /// 0 where the system does not say.
    pub fn peak_bytes(&mut self) -> u64 {
        self.last.take_if(|(read, _)| read.elapsed() > FRESH);
        self.last.get_or_insert_with(|| (Instant::now(), read())).1
    }
}

/// `getrusage` would count the parent's memory before `exec` too.
fn read() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .split_whitespace()
            .next()?
            .parse::<u64>()
            .ok()
    });
    kibibytes.unwrap_or(0) * 1024
}
