//! The thread's CPU clock, which stands still while other work has the core.

use rustix::time::{ClockId, clock_gettime};
use std::sync::LazyLock;

/// A read is a system call, and costs as much as a hundred cheap moves.
pub fn thread_cpu_nanos() -> u64 {
    let now = clock_gettime(ClockId::ThreadCPUTime);
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

/// The least that passes between two reads with nothing in between.
static READ_NANOS: LazyLock<u64> = LazyLock::new(|| {
    let reads: [u64; 16] = std::array::from_fn(|_| thread_cpu_nanos());
    reads
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .min()
        .unwrap_or(0)
});

/// Times consecutive intervals of one thread's work, less the cost of reading the clock.
pub struct Stopwatch {
    read_nanos: u64,
    last: u64,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch {
            read_nanos: *READ_NANOS,
            last: thread_cpu_nanos(),
        }
    }

    /// Nanoseconds since the last lap, or the start.
    pub fn lap(&mut self) -> u64 {
        let before = std::mem::replace(&mut self.last, thread_cpu_nanos());
        (self.last - before).saturating_sub(self.read_nanos)
    }
}
