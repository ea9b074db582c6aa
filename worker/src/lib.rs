//! Cake Arena's worker: plays batches of games and measures what they cost.

pub mod fixture;
pub mod metrics;
