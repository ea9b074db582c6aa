//! Job in, reply out: plays batches of games, with built-in strategies or bots, and measures what
//! they cost.
//!
//! Start with [`runner::Runner`]. It cuts a job into [`matchup`]s, and gives each to [`builtin`], to
//! [`bots`] or to [`search`]. A [`pool::Pool`] has one runner on each of its threads.

pub mod bots;
pub mod builtin;
pub mod causes;
mod error;
pub mod identity;
mod interrupt;
pub mod matchup;
pub mod measure;
pub mod pool;
pub mod runner;
pub mod search;
pub mod text;
pub mod toml_file;

pub use error::JobError;
pub use interrupt::{AbandonFlag, Interrupt};
