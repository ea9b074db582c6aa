//! The entries that this process may start: each unpacked and built once.
#![allow(unused_variables)]

use super::entry::{Bundle, Language};
use super::launch::Launch;
use std::sync::Arc;

/// Whether an entry may run where the sandbox cannot be enforced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    #[default]
    SandboxOnly,
    /// In the sandbox if there is one.
    Trusted,
}

#[derive(Default)]
pub struct Entries;

impl Entries {
    /// Quick: the entry is unpacked and built when it is first started.
    pub fn add(&self, bundle: Bundle, trust: Trust) {}

    /// Its folder goes with its last process.
    pub fn remove(&self, hash: &str) {}

    pub fn contains(&self, hash: &str) -> bool {
        false
    }

    /// `None` if there is no such entry. A failed build is remembered.
    pub(super) fn launch(
        &self,
        hash: &str,
    ) -> Option<Result<Arc<Launch>, super::launch::StartError>> {
        None
    }
}

/// Those whose toolchain is on this machine.
pub fn usable_languages() -> Vec<Language> {
    Vec::new()
}
