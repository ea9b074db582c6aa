//! Stands in for the `linux` module.

use super::{Policy, Scratch};
use std::io;
use std::process::{Child, Command};

const NEEDS_LINUX: &str = "it needs Linux";

pub fn probe() -> Result<(), String> {
    Err(NEEDS_LINUX.to_owned())
}

pub fn confine(_: Command, _: &Policy, _: &Scratch) -> io::Result<(Child, Confined)> {
    Err(io::Error::new(io::ErrorKind::Unsupported, NEEDS_LINUX))
}

pub enum Confined {}

impl Confined {
    pub fn pid(&self) -> i32 {
        match *self {}
    }

    pub fn violation(&mut self, _: &Scratch) -> Option<String> {
        match *self {}
    }
}
