//! What a bot is asked when it is measured.

use crate::bots::lockstep::forced_move;
use crate::measure::RecordedGame;
use cake_game::{Referee, Seat, seat_seed};

/// Recorded games, in which a bot is to make one seat's moves again. Its answers do not matter.
#[derive(Clone)]
pub struct ReplayRequest {
    pub games: Vec<RecordedGame>,
    pub seat: Seat,
    pub run_seed: u64,
    pub question: Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// The figures are the CPU nanoseconds of all moves, and those of the slowest stretch.
    Time {
        /// So many of the first games only warm the caches, and do not count.
        lead: usize,
        /// The most moves that are timed together.
        stretch: usize,
    },
    /// The figure is the most bytes that the algorithm held in the one game.
    Memory,
}

impl Question {
    /// The `lead` and the `stretch` that a launcher is given.
    pub fn lead_and_stretch(self) -> (usize, usize) {
        match self {
            Question::Time { lead, stretch } => (lead, stretch),
            Question::Memory => (0, 0),
        }
    }
}

impl ReplayRequest {
    pub fn seed(&self, game: &RecordedGame) -> u64 {
        seat_seed(self.run_seed, game.index, self.seat)
    }

    /// For each call of `choose` in a game: the count of the moves before it, and its two legal
    /// slices, which are -1 if all are legal.
    pub fn steps(&self, game: &RecordedGame) -> Vec<(i32, i32, i32)> {
        let mut referee = Referee::new(&game.cake, game.game.rules);
        let mut steps = Vec::new();
        for (made, &slice) in (0..).zip(&game.game.moves) {
            let position = referee.position();
            if position.turn() == self.seat && forced_move(&position).is_none() {
                steps.push(match position.is_free_opening() {
                    true => (made, -1, -1),
                    false => (made, position.left() as i32, position.right() as i32),
                });
            }
            if referee.take(slice).is_err() {
                break;
            }
        }
        steps
    }
}
