//! How fast a run has been of late.

use std::collections::VecDeque;
use std::time::Duration;

const WINDOW: Duration = Duration::from_secs(10);
/// No game for this long is a stall, unless the last pause between games was at least half of it.
const STALL: Duration = Duration::from_secs(1);

/// Works out the games a second over the last ten seconds.
pub struct Rate {
    /// The times at which the count of games rose, oldest first, each with that count.
    rises: VecDeque<(Duration, u64)>,
}

impl Rate {
    /// `done` is the count of games at time zero.
    pub fn new(done: u64) -> Self {
        Rate {
            rises: [(Duration::ZERO, done)].into(),
        }
    }

    /// Returns `None` before the first game, and in a stall.
    pub fn update(&mut self, done: u64, now: Duration) -> Option<f64> {
        if self.rises.back().is_none_or(|&(_, last)| done != last) {
            self.rises.push_back((now, done));
        }
        while self.rises.len() > 2 && now - self.rises[0].0 > WINDOW {
            self.rises.pop_front();
        }
        let &(first, done_at_first) = self.rises.front()?;
        let &(last_but_one, _) = self.rises.iter().nth_back(1)?;
        let &(last, _) = self.rises.back()?;
        let is_stalled = now - last > STALL.max(2 * (last - last_but_one));
        let games = done.saturating_sub(done_at_first);
        (!is_stalled).then(|| games as f64 / (last - first).as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stalled_run_has_no_rate() {
        let mut rate = Rate::new(0);
        let mut at = |millis, done| rate.update(done, Duration::from_millis(millis));
        assert_eq!(
            [at(50, 0), at(100, 1000), at(1000, 1000), at(1200, 1000)],
            [None, Some(10_000.0), Some(10_000.0), None]
        );
    }

    #[test]
    fn slow_games_are_no_stall() {
        let mut rate = Rate::new(0);
        let mut at = |seconds, done| rate.update(done, Duration::from_secs(seconds));
        assert_eq!(
            [at(20, 1), at(39, 1), at(61, 1)],
            [Some(0.05), Some(0.05), None]
        );
    }
}
