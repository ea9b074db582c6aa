//! Cake Arena's coordinator: runs grids of games on threads or RabbitMQ workers, and reports on them.
//!
//! The command line is the product. This library is its inside, and promises nothing to other crates.
#![doc(hidden)]

pub mod cli;
pub mod commands;
mod dispatch;
mod drive;
pub mod failure;
#[cfg(test)]
mod fuzz;
pub mod games;
pub mod grid;
pub mod input;
pub mod metrics;
pub mod output;
pub mod plan;
pub mod record;
pub mod report;
mod reuse;
pub mod roster;
pub mod stats;
pub mod store;
