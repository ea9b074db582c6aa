//! How a strategy names the kernel of the vector engine that plays it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Greedy,
    Dfs,
    Random,
    Parity,
    Lookahead(usize),
    Table(Expects),
}

/// How a table assumes that the opponent plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expects {
    Helper,
    Adversary,
    Greedy,
}
