//! Cake Arena's coordinator: runs grids of games on threads or RabbitMQ workers, and reports on them.
//!
//! The command line is the product; the library only keeps `main` short.

pub mod cli;
mod commands;
mod dispatch;
mod drive;
mod failure;
#[cfg(test)]
mod fuzz;
mod games;
mod grid;
mod input;
mod metrics;
mod output;
mod plan;
mod record;
mod report;
mod reuse;
mod roster;
mod stats;
mod store;
