//! A clock that leaves out the time in which this process was stopped, as by Ctrl-Z.

use std::time::{Duration, Instant};

/// Whoever waits for a bot or a compiler ticks far more often than this, unless it is stopped.
const LONGEST_TICK: Duration = Duration::from_millis(250);

pub struct Stopwatch {
    total: Duration,
    last_tick: Instant,
}

impl Stopwatch {
    pub fn start(now: Instant) -> Stopwatch {
        Stopwatch {
            total: Duration::ZERO,
            last_tick: now,
        }
    }

    /// Leaves out the time since the last tick.
    pub fn go_on(&mut self, now: Instant) {
        self.last_tick = now;
    }

    /// Adds the time since the last tick. Returns `false` if most of it was not watched.
    pub fn tick(&mut self, now: Instant) -> bool {
        let elapsed = now - std::mem::replace(&mut self.last_tick, now);
        // A part still counts, so that a limit is reached even if every tick is late.
        self.total += elapsed.min(LONGEST_TICK);
        elapsed <= LONGEST_TICK
    }

    pub fn total(&self) -> Duration {
        self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_of_any_length_counts_as_one_tick() {
        let began = Instant::now();
        let after = |millis| began + Duration::from_millis(millis);
        let mut stopwatch = Stopwatch::start(began);
        assert!(stopwatch.tick(after(50)));
        assert!(!stopwatch.tick(after(305_050)));
        stopwatch.go_on(after(400_000));
        assert!(stopwatch.tick(after(400_050)));
        assert_eq!(stopwatch.total(), Duration::from_millis(100) + LONGEST_TICK);
    }
}
