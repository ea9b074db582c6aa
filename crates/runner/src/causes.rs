//! The words by which some causes of a failed batch can be recognised.
//!
//! A cause travels from a worker, and is stored, as text. Whoever shows it looks for these words
//! to add advice, so the messages are built from them.

pub const NEEDS_BOTS_FILE: &str = "needs the bots file that declares it";
pub const ENGINES_DISAGREE: &str = "the engines disagree on game";
