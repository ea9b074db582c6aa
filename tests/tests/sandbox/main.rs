//! The sandbox, and the toolchains that run in it.
#![cfg(target_os = "linux")]

mod compilers;
mod folders;
mod installations;
mod languages;
mod last_words;
mod limits;
mod machine;
mod refusals;
mod starting;
mod support;
