//! Cake Arena's worker: plays batches of games and measures what they cost.

pub mod arguments;
pub mod bots;
pub mod builtin;
pub mod cli;
pub mod fixture;
pub mod identity;
pub mod logging;
pub mod measure;
pub mod metrics;
pub mod pool;
pub mod runner;
mod serve;
#[doc(hidden)]
pub mod text;
