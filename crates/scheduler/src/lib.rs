//! Plays stored runs on threads or on RabbitMQ workers.

pub mod backlog;
mod error;
mod executor;
mod progress;
mod run;
pub mod scheduler;

pub use backlog::{BacklogMeter, PlayableBacklog};
pub use error::{Error, Result};
#[cfg(feature = "cluster")]
pub use executor::Nodes;
pub use executor::{Executor, Overview, StrategyTime};
pub use progress::{Progress, Wait};
pub use run::{Outcome, ResumeOptions, Run, RunOptions};
pub use scheduler::WorkerState;
