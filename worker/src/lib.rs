//! Cake Arena's worker: the queue loop and its metrics, and what both programs share of their
//! command lines. The playing itself is in [`cake_runner`].

pub mod arguments;
#[cfg(feature = "cluster")]
pub mod cli;
pub mod logging;
pub mod metrics;
mod reexports;
#[cfg(feature = "cluster")]
mod serve;

pub use reexports::*;
