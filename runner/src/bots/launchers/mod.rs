//! The programs that play a `choose` function. Each takes the entry's main file as its argument.
#![allow(dead_code)]

pub const PYTHON: &str = include_str!("launcher.py");
pub const JAVASCRIPT: &str = include_str!("launcher.cjs");
