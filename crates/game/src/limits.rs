//! What the game accepts. Within these limits no sum or margin overflows an `i64`.

pub const MAX_SLICES: usize = 10_000_000;

/// A slice's value lies within plus and minus this.
pub const MAX_VALUE: i64 = 100_000_000_000;

/// The most slices for anything that values every arc of a cake, as `minimax` does.
pub const MAX_TABLE_SLICES: usize = 20_000;

/// A head start that is given as a number lies within plus and minus this. JSON carries it exactly.
pub const MAX_HEAD_START: i64 = 1_000_000_000_000_000;

/// Strategies in one name: `noisy:0.1:exploit:greedy` has three.
pub const MAX_NESTING: usize = 4;
