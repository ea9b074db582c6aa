//! Cake Arena as a library: grids, scheduling, the store, statistics and reports.

pub mod dispatch;
mod error;
#[cfg(test)]
mod fuzz;
pub mod games;
pub mod grid;
pub mod input;
pub mod plan;
pub mod players;
pub mod record;
pub mod report;
pub mod reuse;
pub mod stats;
mod stop;
pub mod store;

pub use error::{Error, Result};
pub use stop::StopToken;
