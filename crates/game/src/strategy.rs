//! What the referee asks of a player.

use crate::{GameRules, Position, Seat};

/// A player. One value plays many games, one after another.
pub trait Strategy: Send {
    /// Starts a game. Any randomness must come from `seed`.
    fn begin(&mut self, cake: &[i64], rules: GameRules, seed: u64);

    /// Picks one of `position.legal()`, of which there is at least one.
    fn choose(&mut self, position: &Position) -> usize;

    /// Positions visited since `begin`.
    fn positions(&self) -> u64 {
        0
    }

    /// Warns that `choose` will be asked, in any order, about all of `seat`'s positions that can
    /// follow this one, as `exploit` asks its victim. It never changes a choice.
    fn anticipate(&mut self, _position: &Position, _seat: Seat) {}
}
