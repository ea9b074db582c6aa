//! Keeps a process bot that times out game after game from holding up a run.

use std::collections::HashMap;

/// Timeouts in a row after which games are skipped.
pub const STREAK: u32 = 5;
/// Each further timeout skips this many times more games than the one before.
const GROWTH: u64 = 16;
const MAX_KNOWN: usize = 100_000;

/// A bot may be too slow only for openings or for large cakes, so these count apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StreakKey {
    pub run: String,
    pub bot: String,
    pub seat: usize,
    /// The base 2 logarithm of the number of slices.
    pub size: u32,
}

#[derive(Default)]
pub struct Streaks(HashMap<StreakKey, Streak>);

#[derive(Default)]
struct Streak {
    timeouts: u32,
    to_skip: u64,
}

impl Streaks {
    /// Whether to skip the next game, which then counts as skipped.
    pub fn skips(&mut self, key: &StreakKey) -> bool {
        let streak = self.0.get_mut(key).filter(|streak| streak.to_skip > 0);
        streak.map(|streak| streak.to_skip -= 1).is_some()
    }

    pub fn contains(&self, key: &StreakKey) -> bool {
        self.0.contains_key(key)
    }

    pub fn record(&mut self, key: &StreakKey, timed_out: bool) {
        if !timed_out {
            self.0.remove(key);
            return;
        }
        if self.0.len() >= MAX_KNOWN {
            self.0.clear();
        }
        let streak = self.0.entry(key.clone()).or_default();
        streak.timeouts += 1;
        if streak.timeouts >= STREAK {
            streak.to_skip = GROWTH.saturating_pow(streak.timeouts - STREAK + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn games_played(games: u64, times_out: impl Fn(u64) -> bool) -> Vec<u64> {
        let key = StreakKey {
            run: "run".into(),
            bot: "bot".into(),
            seat: 0,
            size: 5,
        };
        let mut streaks = Streaks::default();
        let mut is_played = |game: u64| {
            let is_played = !streaks.skips(&key);
            if is_played {
                streaks.record(&key, times_out(game));
            }
            is_played
        };
        (0..games).filter(|&game| is_played(game)).collect()
    }

    #[test]
    fn a_bot_that_always_times_out_is_tried_ever_less_often() {
        assert_eq!(
            games_played(50_000, |_| true),
            [0, 1, 2, 3, 4, 21, 278, 4_375]
        );
    }

    #[test]
    fn one_answered_game_ends_a_streak() {
        assert_eq!(games_played(100, |game| game % 5 > 0).len(), 100);
        assert_eq!(games_played(100, |game| game < 5).len(), 100 - 16);
    }
}
