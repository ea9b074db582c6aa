//! The bundles and modules that this process has been given. A bundle is unpacked and built once.

use crate::bots::entry::{Content, Module};
use crate::bots::launch::{Launch, StartError, require_sandbox};
use crate::bots::toolchain;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::Path;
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
    /// This is never a module.
    content: Content,
    trust: Trust,
    /// It is locked while the bundle is built.
    build: Arc<Mutex<Option<Build>>>,
}

struct Build {
    /// The name and version of the toolchain that made it.
    release: Option<String>,
    outcome: BuildOutcome,
}

type BuildOutcome = Result<Arc<Launch>, StartError>;

impl Installed {
    pub fn add(&mut self, content: Content, trust: Trust) {
        let hash = content.hash().to_owned();
        match content {
            Content::Bundle(_) | Content::Command(_) => {
                let unbuilt = InstalledBundle::new(content, trust);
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
}

impl InstalledBundle {
    pub fn new(content: Content, trust: Trust) -> Self {
        InstalledBundle {
            content,
            trust,
            build: Arc::default(),
        }
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    /// Builds it the first time, and after an upgrade of its toolchain. A failed build is remembered if
    /// the bot was at fault.
    /// `folder` is that of the bots file, if this process has one.
    pub fn launch(&self, folder: Option<&Path>) -> BuildOutcome {
        if self.trust == Trust::SandboxOnly {
            require_sandbox()?;
        }
        let toolchain = toolchain::whole_toolchain(&self.content, folder)?;
        let release = toolchain.map(|toolchain| toolchain.to_string());
        let mut build = self.build.lock();
        if let Some(build) = build.as_ref().filter(|build| build.release == release) {
            return build.outcome.clone();
        }
        let frozen = match &self.content {
            Content::Bundle(entry) => toolchain::build(entry),
            Content::Command(command) => toolchain::freeze_command(command, folder),
            Content::Module(_) => Err(StartError::Bot("is a module, not a program".to_owned())),
        };
        let outcome = frozen.map(|frozen| Arc::new(Launch::Frozen(frozen)));
        if matches!(outcome, Ok(_) | Err(StartError::Bot(_))) {
            *build = Some(Build {
                release,
                outcome: outcome.clone(),
            });
        }
        outcome
    }
}
