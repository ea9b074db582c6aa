//! Cake Arena as a library: grids, scheduling, the store, statistics and reports.

mod error;
pub mod estimate;
mod executor;
#[cfg(test)]
mod fuzz;
pub mod games;
pub mod grid;
pub mod input;
pub mod plan;
pub mod players;
mod progress;
pub mod record;
pub mod report;
pub mod reuse;
mod run;
mod scheduler;
mod stats;
mod stop;
pub mod store;

pub use error::{Error, Result};
pub use executor::Executor;
#[cfg(feature = "cluster")]
pub use executor::Nodes;
pub use progress::{Progress, Wait};
pub use run::{Outcome, ResumeOptions, Run, RunOptions};
pub use stop::StopToken;
