//! The built-in strategies, each written as its definition reads. A new one is a file here, a line
//! in the registry and a row in `docs/strategies.md`.

mod arc_table;
mod dfs;
mod dp;
mod exploit;
mod form;
mod greedy;
mod lookahead;
mod mcts;
mod minimax;
mod noisy;
mod parity;
mod perfect;
mod random;
mod recipe;
mod spec;

pub(crate) use form::{Expects, Form};
use recipe::{Arguments, Recipe};
pub use spec::Spec;

use crate::{InputError, Strategy};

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
