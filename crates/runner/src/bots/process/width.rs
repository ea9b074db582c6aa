//! How many games a bot that interleaves them is given at once.
//!
//! A line has the limits of one move, however many turns it holds. So no move in a line that passes
//! can have broken them, and a line that does not pass is played again, game by game.

use cake_proto::BotLimits;
use std::time::Duration;

const GROWTH: f64 = 16.0;
/// Of the bot's time for all the games together, after which its batch can be stopped.
const LONGEST: Duration = Duration::from_millis(500);
/// More games than these are worth it only while they take less than [`QUICK`] together. A slower
/// bot would lose more in the processor's caches than it saves in round trips.
const MANY_GAMES: usize = 256;
const QUICK: Duration = Duration::from_millis(2);

#[derive(Default)]
pub struct Width {
    games: usize,
    /// The size of the cakes that `games` was measured on.
    slices: usize,
}

/// How long the bot has taken to answer the lines of the games under way.
#[derive(Clone, Copy, Default)]
pub struct LineTimes {
    pub total: Duration,
    pub longest: Duration,
}

impl Width {
    pub fn games(&self, slices: usize) -> usize {
        if slices > 2 * self.slices {
            1
        } else {
            self.games.max(1)
        }
    }

    /// After `games` were played at once, without a fault.
    pub fn after(games: usize, slices: usize, took: LineTimes, limits: &BotLimits) -> Width {
        let limit = Duration::from_millis(limits.move_cpu_millis.min(limits.move_wall_millis));
        let room = (limit / 4)
            .div_duration_f64(took.longest)
            .min(LONGEST.div_duration_f64(took.total));
        let scaled = |factor: f64| (games as f64 * factor) as usize;
        let worthwhile = scaled(QUICK.div_duration_f64(took.total)).max(MANY_GAMES);
        let games = scaled(room.min(GROWTH)).min(worthwhile);
        Width { games, slices }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::limits::PROCESS_DEFAULTS;

    fn after(games: usize, total: u64, longest: u64) -> Width {
        let [total, longest] = [total, longest].map(Duration::from_millis);
        Width::after(games, 32, LineTimes { total, longest }, &PROCESS_DEFAULTS)
    }

    #[test]
    fn it_grows_as_far_as_the_limits_leave_room() {
        assert_eq!(Width::default().games(1), 1);
        assert_eq!(after(1, 0, 0).games(32), 16);
        assert_eq!(after(20, 1, 1).games(32), 256);
        assert_eq!(after(256, 1, 1).games(32), 512);
        assert_eq!(after(20, 1, 1).games(65), 1);
        assert_eq!(after(20, 250, 20).games(32), 40);
        assert_eq!(after(20, 500, 500).games(32), 10);
        assert_eq!(after(1, 9_000, 900).games(32), 1);
    }
}
