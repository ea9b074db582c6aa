//! The vector engine: one game in each SIMD lane.

use crate::Spec;

/// The kernel that plays a strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Greedy,
    Dfs,
    Random,
    Parity,
    Lookahead(usize),
    Table(Expects),
}

/// The opponent for whom a table is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expects {
    Helper,
    Adversary,
    Greedy,
}

/// Whether the vector engine plays this pair on cakes of this size.
pub fn has_vector_form(first: &Spec, second: &Spec, slices: usize) -> bool {
    first.form().is_some() && second.form().is_some() && slices <= 4096
}
