//! Cake Arena's coordinator: the command line of `cake-experiment`.

mod advice;
mod args;
pub mod cli;
mod commands;
mod failure;
mod metrics;
mod output;
mod progress;
mod signals;
