//! All bots that this process may run: the commands of its own bots file, and the bundles, modules
//! and functions that it has been given. A job can only name one of these by its hash.

mod commands;
mod fingerprint;
mod history;
mod installed;
mod reading;
mod snapshot;
mod version;

pub use commands::DeclaredBot;
pub use fingerprint::Likeness;
pub use installed::Trust;
pub use reading::RegistryError;

use super::contestant::BotError;
use super::disk::BotFilesError;
use super::entry::{Content, Module};
use super::function::Function;
use super::launch::{Launch, StartError};
use super::streaks::Streaks;
use cake_proto::{Player, PlayerKind};
use commands::BotsFile;
use installed::{Installed, InstalledBundle};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a bot that would not start here is left to other workers.
const SUSPENSION: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct BotRegistry {
    bots_file: BotsFile,
    installed: Mutex<Installed>,
    /// The functions, by their players' hashes.
    functions: Mutex<BTreeMap<String, Arc<dyn Function>>>,
    /// The hashes of bots that did not start here, and since when.
    suspended: Mutex<BTreeMap<String, Instant>>,
    pub(super) streaks: Mutex<Streaks>,
}

impl BotRegistry {
    pub fn empty() -> Self {
        BotRegistry::default()
    }

    /// Reads a bots file. A bot whose own files are missing is no error here, as the others may
    /// still play.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, RegistryError> {
        Ok(BotRegistry {
            bots_file: BotsFile::open(path.as_ref())?,
            ..BotRegistry::default()
        })
    }

    /// Takes notice of changes to the bots file and to the bots' files. It blocks on the disk.
    pub fn refresh(&self) {
        self.bots_file.refresh(&self.suspended());
    }

    /// The hashes of the commands that can play here, in all their versions, sorted.
    pub fn hashes(&self) -> Vec<String> {
        self.bots_file.offered_hashes(&self.suspended())
    }

    /// The bots file, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.bots_file.path()
    }

    /// The names of all bots that the bots file declares, sorted.
    pub fn names(&self) -> Vec<String> {
        self.bots_file.names()
    }

    /// The bots file's bot of this name, if there is one. Its module plays only after
    /// [`add_content`](Self::add_content).
    pub fn player(&self, name: &str) -> Option<Result<DeclaredBot, BotFilesError>> {
        self.bots_file.bot(name)
    }

    /// A second mark of each command, by its name. It also covers the files that the bot seems to
    /// use and does not list. [`Likeness::of`] compares two. It blocks on the disk.
    pub fn fingerprints(&self) -> BTreeMap<String, String> {
        self.bots_file.fingerprints()
    }

    /// Lets jobs name a bundle or a module by its hash. This is quick, as a bundle is built when it
    /// is first started. A bundle that is here already keeps its build, and gets this `trust`.
    pub fn add_content(&self, content: Content, trust: Trust) {
        self.installed.lock().add(content, trust);
    }

    /// A bundle's folder goes with its last process.
    pub fn remove_content(&self, hash: &str) {
        let removed = self.installed.lock().remove(hash);
        // The lock is free by now, so nobody waits while the files are deleted.
        drop(removed);
    }

    pub fn content(&self, hash: &str) -> Option<Content> {
        self.installed.lock().content(hash)
    }

    /// `player` is one that [`function::player`](super::function::player) gave.
    pub fn add_function(&self, player: &Player, function: Arc<dyn Function>) {
        if let PlayerKind::Function { hash } = &player.kind {
            self.functions.lock().insert(hash.clone(), function);
        }
    }

    /// Checks that a command can be played here in the player's version, which may be its files
    /// without those that it has added to them. Other kinds of player have no versions.
    pub fn verify(&self, player: &Player) -> Result<(), BotError> {
        match &player.kind {
            PlayerKind::Command { hash, .. } => self.bots_file.verify(&player.name, hash),
            _ => Ok(()),
        }
    }

    /// A clause that says which of a command's `files` differ from the player's version.
    pub fn change(&self, player: &Player) -> Option<String> {
        match &player.kind {
            PlayerKind::Command { hash, .. } => self.bots_file.change(&player.name, hash),
            _ => None,
        }
    }

    /// The hashes of the commands and bundles that are not offered for now, sorted.
    pub fn suspended(&self) -> Vec<String> {
        let mut suspended = self.suspended.lock();
        suspended.retain(|_, since| since.elapsed() < SUSPENSION);
        suspended.keys().cloned().collect()
    }

    /// Stops offering a bot for a while.
    pub fn suspend(&self, hash: &str) {
        self.suspended
            .lock()
            .insert(hash.to_owned(), Instant::now());
    }

    pub(super) fn function(&self, name: &str, hash: &str) -> Result<Arc<dyn Function>, BotError> {
        self.functions.lock().get(hash).cloned().ok_or_else(|| {
            BotError::Missing(format!(
                "bot `{name}` is a function, which plays only in the program that defines it"
            ))
        })
    }

    pub(super) fn module(&self, name: &str, hash: &str) -> Result<Module, BotError> {
        let module = self.installed.lock().module(hash);
        module.ok_or_else(|| no_content(name, hash))
    }

    fn bundle(&self, name: &str, hash: &str) -> Result<InstalledBundle, BotError> {
        let bundle = self.installed.lock().bundle(hash);
        bundle.ok_or_else(|| no_content(name, hash))
    }

    /// Checks that the program was here when last seen. It does not touch the disk.
    pub(super) fn expect(&self, program: &ProgramId) -> Result<(), BotError> {
        let ProgramId { origin, name, hash } = program;
        match origin {
            Origin::Bundle => self.bundle(name, hash).map(drop),
            Origin::BotsFile => self.bots_file.version(name, hash).map(drop),
        }
    }

    /// How to start exactly this version. It is the same `Arc` for as long as that holds, so a
    /// process whose launch is no longer the one given may have read another version's files.
    pub(super) fn launch(&self, program: &ProgramId) -> Result<Arc<Launch>, StartError> {
        let ProgramId { origin, name, hash } = program;
        match origin {
            Origin::Bundle => self.bundle(name, hash)?.launch(),
            Origin::BotsFile => self.bots_file.launch(name, hash),
        }
    }
}

/// Names one version of a bot that runs as a process.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct ProgramId {
    pub origin: Origin,
    /// Two commands may have one hash, and only one of them the sandbox.
    pub name: String,
    pub hash: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Bundle,
    BotsFile,
}

fn no_content(name: &str, hash: &str) -> BotError {
    BotError::Missing(format!("the files of bot `{name}` ({hash}) are not here"))
}
