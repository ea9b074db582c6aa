//! From flags and grid files to a [`Plan`]. Flags lie over the user's grid, and that over the paper's.

mod args;
pub(crate) mod file;
mod layer;
pub(crate) mod resolve;
#[cfg(test)]
mod tests;

pub use args::GridArgs;
pub use resolve::check_size;

const MOST_CELLS: usize = 100_000;
const MOST_GAMES: u64 = 1_000_000_000_000;
