//! One module for each subcommand.

pub mod export;
pub mod play;
pub mod replay;
pub mod solve;
pub mod strategies;
