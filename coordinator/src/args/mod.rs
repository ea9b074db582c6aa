//! Flags that several commands share.

pub mod bots;
pub mod cakes;
pub mod grid;
#[cfg(test)]
mod grid_tests;
pub mod output;
pub mod place;
pub mod report;
pub mod rules;
pub mod run;
