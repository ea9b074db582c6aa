//! Turns the library's errors into exit codes, and adds which flag or command helps.

pub mod input;
pub mod players;
pub mod runs;
pub mod store;
