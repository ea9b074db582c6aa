//! Stands in for the `linux` module.

use super::{LowLimit, Policy, Role, SandboxError, Scratch};
use std::io;
use std::process::{Child, Command};

pub fn probe() -> Result<(), SandboxError> {
    Err(SandboxError::NeedsLinux)
}

pub fn check_limits(_: Role) -> Result<(), LowLimit> {
    Ok(())
}

pub fn confine(_: Command, _: &Policy, _: &Scratch) -> io::Result<(Child, Confined)> {
    Err(io::Error::new(
        io::ErrorKind::Unsupported,
        SandboxError::NeedsLinux,
    ))
}

pub enum Confined {}

impl Confined {
    pub fn violation(&mut self, _: &Scratch) -> Option<String> {
        match *self {}
    }
}
