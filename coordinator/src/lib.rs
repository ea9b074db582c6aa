//! Cake Arena's coordinator: the command line and the service of `cake-experiment`.

mod advice;
#[cfg(feature = "service")]
mod api;
mod args;
pub mod cli;
mod commands;
pub mod embedded;
mod failure;
mod help;
mod metrics;
mod output;
mod progress;
#[cfg(feature = "service")]
mod remote;
#[cfg(feature = "service")]
mod service;
mod signals;
