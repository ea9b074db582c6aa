//! All bots that this process may run: the commands of its own bots file, and the bundles, modules
//! and functions that it has been given. A job can only name one of these by its hash.

mod commands;
mod installed;
mod reading;

pub use installed::Trust;
pub use reading::{DeclaredBot, RegistryError};

use super::contestant::BotError;
use super::disk::BotFilesError;
use super::entry::{Content, Module};
use super::function::Function;
use super::launch::{Launch, StartError};
use super::streaks::Streaks;
use super::toolchain::check_toolchain;
use cake_proto::{BundleKind, Player, PlayerKind, Toolchain};
use commands::BotsFile;
use installed::{Installed, InstalledBundle};
use parking_lot::Mutex;
use reading::Start;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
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
        self.bots_file.refresh();
    }

    /// The hashes of the commands that can play here, sorted. The first call reads their files,
    /// unless [`refresh`](Self::refresh) has.
    pub fn hashes(&self) -> Vec<String> {
        let suspended = self.suspended();
        let offered = self.bots_file.offered_hashes().into_iter();
        offered.filter(|hash| !suspended.contains(hash)).collect()
    }

    /// The bots file, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.bots_file.path()
    }

    /// The folder of the bots file, as an absolute path.
    pub fn folder(&self) -> Option<&Path> {
        self.bots_file.folder()
    }

    /// The bots file, and the files of its bots.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = self.bots_file.reading().paths();
        paths.extend(self.file().map(Path::to_owned));
        paths
    }

    /// The names of all bots that the bots file declares, sorted.
    pub fn names(&self) -> Vec<String> {
        self.bots_file.reading().declared.keys().cloned().collect()
    }

    /// The bots file's bot of this name, if there is one. Its module plays only after
    /// [`add_content`](Self::add_content).
    pub fn player(&self, name: &str) -> Option<Result<DeclaredBot, BotFilesError>> {
        self.bots_file.reading().bot(name)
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

    /// A module or a bundle that it has been given, or a bundle of its bots file.
    pub fn content(&self, hash: &str) -> Option<Content> {
        let module = self.installed.lock().module(hash).map(Content::Module);
        module.or_else(|| Some(self.bundle("", hash).ok()?.content().clone()))
    }

    /// `player` is one that [`function::player`](super::function::player) gave.
    pub fn add_function(&self, player: &Player, function: Arc<dyn Function>) {
        if let PlayerKind::Function { hash } = &player.kind {
            self.functions.lock().insert(hash.clone(), function);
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
        let given = self.installed.lock().bundle(hash);
        let bundle = given.or_else(|| self.bots_file.find(name, hash)?.bundle().cloned());
        bundle.ok_or_else(|| no_content(name, hash))
    }

    fn start(&self, program: &ProgramId) -> Result<Start, BotError> {
        let ProgramId {
            origin, name, hash, ..
        } = program;
        match origin {
            Origin::Bundle => self.bundle(name, hash).map(Start::Sandboxed),
            Origin::BotsFile => (self.bots_file.find(name, hash))
                .filter(|start| start.bundle().is_none())
                .ok_or_else(|| self.bots_file.lack(name, hash)),
        }
    }

    /// Checks that the program is here, and the toolchain that its run has recorded. It builds nothing.
    pub(super) fn expect(&self, program: &ProgramId) -> Result<(), BotError> {
        let start = self.start(program)?;
        let (Some(bundle), Some(wanted)) = (start.bundle(), &program.toolchain) else {
            return Ok(());
        };
        check_toolchain(bundle.content(), self.folder(), wanted)
            .map_err(|cause| BotError::Machine(cause.to_string()))
    }

    /// How to start the program. A bundle is built at the first call.
    pub(super) fn launch(&self, program: &ProgramId) -> Result<Arc<Launch>, StartError> {
        match self.start(program)? {
            Start::Sandboxed(bundle) => bundle.launch(self.folder()),
            Start::Unconfined(launch) => Ok(launch),
        }
    }
}

/// What to add to the cause of a failed start. It is empty unless the player is a sandboxed command.
pub fn start_advice(player: &Player, error: &StartError) -> &'static str {
    match (&player.kind, error) {
        (_, StartError::Machine(_)) => "",
        (
            PlayerKind::Bundle {
                kind: BundleKind::Command { .. },
                ..
            },
            _,
        ) => {
            "\nIt runs in the sandbox, from a copy of its files, and cannot start other programs. \
             If it needs more files, list them all under `files` in the bots file. \
             If you trust it with all that you can do, set `sandbox = false` there"
        }
        _ => "",
    }
}

/// Names one version of a bot that runs as a process.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct ProgramId {
    pub origin: Origin,
    pub name: String,
    pub hash: String,
    /// A process that was started with other packages may have loaded them.
    pub toolchain: Option<Toolchain>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// It is an entry or a sandboxed command.
    Bundle,
    /// It is a command that runs outside the sandbox.
    BotsFile,
}

fn no_content(name: &str, hash: &str) -> BotError {
    BotError::Missing(format!("the files of bot `{name}` ({hash}) are not here"))
}
