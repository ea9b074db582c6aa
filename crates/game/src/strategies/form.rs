//! How a strategy names the kernel of the vector engine that plays it.

use crate::Turns;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Greedy,
    Dfs,
    Random,
    Parity,
    Lookahead(usize),
    Table(Expects),
}

impl Form {
    /// Whether the kernel can play in this order of turns.
    pub fn allows(self, turns: Turns) -> bool {
        turns.alternate() || matches!(self, Form::Greedy | Form::Random | Form::Table(_))
    }
}

/// How a table assumes that the opponent plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expects {
    Helper,
    Adversary,
    Greedy,
}
