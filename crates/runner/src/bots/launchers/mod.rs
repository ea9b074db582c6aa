//! The programs that play a `choose` function. Each takes the entry's main file as its argument.

pub const PYTHON: &str = include_str!("launcher.py");
pub const JAVASCRIPT: &str = include_str!("launcher.cjs");
