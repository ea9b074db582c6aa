//! The bundles and modules that this process has been given. A bundle is unpacked and built once.

use crate::bots::entry::{Bundle, Content, Module};
use crate::bots::launch::{Launch, StartError, require_sandbox};
use crate::bots::toolchain;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;

/// Whether a bundle may run where the sandbox cannot be enforced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    #[default]
    SandboxOnly,
    /// It may, but it still runs in the sandbox if there is one.
    Trusted,
}

/// Content is kept under the hash of its own bytes, whatever a job claims.
#[derive(Default)]
pub struct Installed {
    bundles: HashMap<String, InstalledBundle>,
    modules: HashMap<String, Module>,
}

/// Clones share the build.
#[derive(Clone)]
pub struct InstalledBundle {
    bundle: Bundle,
    trust: Trust,
    /// It is locked while the bundle is built.
    build: Arc<Mutex<Option<BuildOutcome>>>,
}

type BuildOutcome = Result<Arc<Launch>, StartError>;

impl Installed {
    pub fn add(&mut self, content: Content, trust: Trust) {
        let hash = content.hash().to_owned();
        match content {
            Content::Bundle(bundle) => {
                let unbuilt = InstalledBundle {
                    bundle,
                    trust,
                    build: Arc::default(),
                };
                self.bundles.entry(hash).or_insert(unbuilt).trust = trust;
            }
            Content::Module(module) => {
                self.modules.entry(hash).or_insert(module);
            }
        }
    }

    /// Returns a bundle, whose files are deleted when it is dropped.
    pub fn remove(&mut self, hash: &str) -> Option<InstalledBundle> {
        self.modules.remove(hash);
        self.bundles.remove(hash)
    }

    pub fn bundle(&self, hash: &str) -> Option<InstalledBundle> {
        self.bundles.get(hash).cloned()
    }

    pub fn module(&self, hash: &str) -> Option<Module> {
        self.modules.get(hash).cloned()
    }

    pub fn content(&self, hash: &str) -> Option<Content> {
        match self.bundle(hash) {
            Some(installed) => Some(Content::Bundle(installed.bundle)),
            None => self.module(hash).map(Content::Module),
        }
    }
}

impl InstalledBundle {
    /// Builds it the first time. A failed build is remembered, unless the machine was at fault.
    pub fn launch(&self) -> BuildOutcome {
        if self.trust == Trust::SandboxOnly {
            require_sandbox()?;
        }
        let mut build = self.build.lock();
        if let Some(outcome) = &*build {
            return outcome.clone();
        }
        let outcome = toolchain::build(&self.bundle).map(|frozen| Arc::new(Launch::Frozen(frozen)));
        if !matches!(outcome, Err(StartError::Machine(_))) {
            *build = Some(outcome.clone());
        }
        outcome
    }
}
