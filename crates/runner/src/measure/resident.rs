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
    /// This process's peak resident memory.
    pub fn bytes(&mut self) -> u64 {
        self.last.take_if(|(read, _)| read.elapsed() > FRESH);
        self.last
            .get_or_insert_with(|| (Instant::now(), own_peak_bytes()))
            .1
    }
}

/// On Linux, `getrusage` would count the parent's memory before `exec` too.
#[cfg(target_os = "linux")]
fn own_peak_bytes() -> u64 {
    peak_resident_bytes(Path::new("/proc/self"))
}

#[cfg(not(target_os = "linux"))]
#[allow(unsafe_code)]
fn own_peak_bytes() -> u64 {
    // SAFETY: `rusage` is plain data, and the call writes to nothing else.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let unit = if cfg!(target_vendor = "apple") {
        1
    } else {
        1024
    };
    usage.ru_maxrss as u64 * unit
}

/// Of the process with this folder in Linux's /proc; 0 where the system does not say.
#[cfg(target_os = "linux")]
pub fn peak_resident_bytes(process: &Path) -> u64 {
    use procfs::FromBufRead;
    // Decoded here, as `procfs` refuses a process whose name is not UTF-8.
    let status = std::fs::read(process.join("status")).unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    procfs::process::Status::from_buf_read(status.as_bytes())
        .map_or(0, |status| status.vmhwm.unwrap_or(0) * 1024)
}

/// Always 0, as this system has no /proc.
#[cfg(not(target_os = "linux"))]
pub fn peak_resident_bytes(_process: &Path) -> u64 {
    0
}
