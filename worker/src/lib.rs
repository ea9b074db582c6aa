//! Cake Arena's worker: plays batches of games and measures what they cost.

pub mod bots;
pub mod builtin;
pub mod fixture;
pub mod identity;
pub mod measure;
pub mod metrics;
