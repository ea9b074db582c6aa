//! A process's peak resident memory.

use std::path::Path;
use std::time::{Duration, Instant};

/// Asking the system costs more than a small batch does, so an answer is kept this long.
const FRESH: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct PeakMemory {
    last: Option<(Instant, u64)>,
}

impl PeakMemory {
    /// Of this process.
    pub fn bytes(&mut self) -> u64 {
        self.last.take_if(|(read, _)| read.elapsed() > FRESH);
        self.last
            .get_or_insert_with(|| (Instant::now(), peak_resident_bytes(Path::new("/proc/self"))))
            .1
    }
}

/// Of the process with this folder in /proc; 0 where the system does not say. `getrusage` would count
/// the parent's memory before `exec` too.
pub fn peak_resident_bytes(process: &Path) -> u64 {
    // Lossily, as the process's name in it may be any bytes.
    let status = std::fs::read(process.join("status")).unwrap_or_default();
    let kibibytes = String::from_utf8_lossy(&status).lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .split_whitespace()
            .next()?
            .parse::<u64>()
            .ok()
    });
    kibibytes.unwrap_or(0) * 1024
}
