//! Cake Arena's worker: the queue loop and its metrics, and what both programs share of their
//! command lines. The playing itself is in [`cake_runner`].

#[cfg(feature = "cluster")]
pub mod cli;
#[cfg(feature = "cluster")]
mod serve;
