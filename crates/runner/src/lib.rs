//! Job in, reply out: plays batches of games, with built-in strategies or bots, and measures what
//! they cost.

mod abandon;
pub mod bots;
pub mod builtin;
pub mod identity;
pub mod matchup;
pub mod measure;
pub mod pool;
pub mod runner;
mod search;
#[doc(hidden)]
pub mod text;
