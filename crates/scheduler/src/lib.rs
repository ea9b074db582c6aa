//! Plays stored runs, on this process's threads or on RabbitMQ workers.
//!
//! Start with [`Run`], the loop between an [`Executor`] and the store. The executor holds the
//! `scheduler`, a state machine with two halves: `games` is one run's work, and `delivery` gets
//! the work of all runs to workers and back. The trait in `work` is all that they share.

// Without a broker nothing is lost or announced, so a part of the scheduler is never called.
#![cfg_attr(not(feature = "cluster"), allow(dead_code))]

mod backlog;
mod delivery;
mod error;
mod executor;
mod forecast;
mod games;
mod progress;
mod recasting;
mod run;
mod scheduler;
pub mod supervisor;
mod toolchains;
mod work;

pub use backlog::{BacklogMeter, FurtherDemand, PlayableBacklog};
#[cfg(feature = "cluster")]
pub use cake_proto::broker::{AddressError, Nodes};
pub use delivery::WorkerState;
pub use error::{Error, Result, TOOLCHAIN_IS_GONE};
pub use executor::{Executor, Overview, StrategyTime};
pub use forecast::{Forecast, WaitingGames, WorkerDemand};
pub use progress::{Progress, Wait};
pub use run::{Outcome, ResumeOptions, Run, RunOptions};
