//! Writes numbers and users' text for people to read.

pub mod escape;
pub mod units;
