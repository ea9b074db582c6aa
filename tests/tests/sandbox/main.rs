//! The sandbox, and the toolchains that run in it.
#![cfg(target_os = "linux")]

mod compilers;
mod folders;
mod installations;
mod languages;
mod limits;
mod refusals;
mod starting;
mod support;
