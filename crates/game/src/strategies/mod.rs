//! The built-in strategies, each written as its definition reads. A new one is a file here, a line
//! in the registry and a row in `docs/strategies.md`.

mod arc_table;
mod dfs;
mod dp;
mod exploit;
mod greedy;
mod lookahead;
mod mcts;
mod minimax;
mod noisy;
mod parity;
mod perfect;
mod random;
mod recipe;

pub(crate) use recipe::{Arguments, Recipe};

use crate::{InputError, Position, Seat, Shape};

/// The paper's four come first.
static REGISTRY: &[Family] = &[
    greedy::FAMILY,
    dfs::FAMILY,
    dp::FAMILY,
    minimax::FAMILY,
    random::FAMILY,
    parity::FAMILY,
    lookahead::FAMILY,
    exploit::FAMILY,
    mcts::FAMILY,
    noisy::FAMILY,
    perfect::FAMILY,
];

pub fn registry() -> &'static [Family] {
    REGISTRY
}

/// A built-in strategy, before its arguments are known.
#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    /// Such as `lookahead:K`.
    pub syntax: &'static str,
    pub description: &'static str,
    /// A name that parses.
    pub example: &'static str,
    /// Whether the vector engine can play `example`.
    pub has_vector_form: bool,
    pub(crate) recipe: fn(&mut Arguments) -> Result<Recipe, InputError>,
}

/// A player. One value plays many games, one after another.
pub trait Strategy: Send {
    /// Starts a game. Any randomness must come from `seed`.
    fn begin(&mut self, cake: &[i64], shape: Shape, seed: u64);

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
