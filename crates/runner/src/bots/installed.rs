//! The entries that this process may start: each unpacked and built once.

use super::entry::{Bundle, Language};
use super::launch::{Launch, StartError, require_sandbox};
use super::registry::lock;
use super::toolchain;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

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
pub struct Entries {
    by_hash: Mutex<HashMap<String, (Arc<Entry>, Trust)>>,
}

struct Entry {
    bundle: Bundle,
    /// Locked while it is built. An error is the entry's own.
    built: Mutex<Option<Result<Arc<Launch>, StartError>>>,
}

impl Entries {
    /// Quick: the entry is unpacked and built when it is first started. One that is here already
    /// keeps its build, and gets this `trust`.
    pub fn add(&self, bundle: Bundle, trust: Trust) {
        let mut by_hash = lock(&self.by_hash);
        let known = by_hash.entry(bundle.hash().to_owned()).or_insert_with(|| {
            let built = Mutex::default();
            (Arc::new(Entry { bundle, built }), trust)
        });
        known.1 = trust;
    }

    /// Its folder goes with its last process.
    pub fn remove(&self, hash: &str) {
        let removed = lock(&self.by_hash).remove(hash);
        // Nobody waits while its files are deleted.
        drop(removed);
    }

    pub fn contains(&self, hash: &str) -> bool {
        lock(&self.by_hash).contains_key(hash)
    }

    /// `None` if there is no such entry. A failed build is remembered, unless the machine was at fault.
    pub(super) fn launch(&self, hash: &str) -> Option<Result<Arc<Launch>, StartError>> {
        let (entry, trust) = lock(&self.by_hash).get(hash)?.clone();
        Some(entry.launch(trust))
    }
}

impl Entry {
    fn launch(&self, trust: Trust) -> Result<Arc<Launch>, StartError> {
        if trust == Trust::SandboxOnly {
            require_sandbox()?;
        }
        let mut built = lock(&self.built);
        if let Some(outcome) = &*built {
            return outcome.clone();
        }
        match toolchain::build(&self.bundle) {
            Err(error @ StartError::Machine(_)) => Err(error),
            outcome => built
                .insert(outcome.map(Launch::Frozen).map(Arc::new))
                .clone(),
        }
    }
}

/// Those whose toolchain is on this machine. The first call runs each toolchain once.
pub fn usable_languages() -> Vec<Language> {
    let all = Language::ALL.iter().copied();
    all.filter(|&language| toolchain::of(language).is_ok())
        .collect()
}
