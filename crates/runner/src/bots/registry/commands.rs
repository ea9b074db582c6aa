//! The bots of this process's own bots file, in the versions that it has seen. They are the only
//! commands that it will ever start.

use super::fingerprint;
use super::history::History;
use super::reading::{RegistryError, read_declarations};
use super::snapshot::Snapshots;
use super::version::Version;
use crate::bots::contestant::BotError;
use crate::bots::disk::{BotFilesError, unreadable};
use crate::bots::entry::Module;
use crate::bots::file::{Declaration, Program, Source};
use crate::bots::hash::Hasher;
use crate::bots::launch::{Launch, StartError};
use crate::bots::sandbox::{self, SandboxError};
use crate::bots::spawn::NEEDS_LINUX;
use crate::causes::{BOT_HAS_CHANGED, NEEDS_BOTS_FILE};
use cake_proto::{Player, PlayerKind};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// A bot of a bots file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredBot {
    pub player: Player,
    /// The module that the player names, if it is a WebAssembly bot.
    pub module: Option<Module>,
}

/// The default stands for no file, and declares no bots.
#[derive(Default)]
pub struct BotsFile {
    /// The path is absolute.
    file: Option<PathBuf>,
    /// It is never locked while files are read, as the other two are.
    known: Mutex<KnownBots>,
    hasher: Mutex<Hasher>,
    snapshots: Mutex<Snapshots>,
}

#[derive(Default)]
struct KnownBots {
    declared: BTreeMap<String, Declaration>,
    /// The versions of each command, by its name.
    histories: BTreeMap<String, History>,
    /// The bots that [`BotsFile::bot`] has given since the last start of any.
    asked_for: BTreeSet<String>,
    /// The hash that each bot was offered with, or why it was not, as last logged.
    logged: BTreeMap<String, Result<String, NotOffered>>,
    /// Why the file could not be read, as last logged.
    file_error: Option<RegistryError>,
}

/// Why a worker does not offer a command.
#[derive(PartialEq, thiserror::Error, Debug)]
enum NotOffered {
    #[error(transparent)]
    Files(BotFilesError),
    #[error("{NEEDS_LINUX}")]
    NeedsLinux,
    #[error(transparent)]
    NoSandbox(SandboxError),
}

impl BotsFile {
    pub fn open(path: &Path) -> Result<Self, RegistryError> {
        let declared = read_declarations(path)?;
        let file = std::path::absolute(path).map_err(|error| unreadable(path, &error))?;
        let bots_file = BotsFile {
            file: Some(file),
            ..BotsFile::default()
        };
        bots_file.rehash(Some(declared));
        Ok(bots_file)
    }

    pub fn refresh(&self, suspended: &[String]) {
        let Some(path) = &self.file else { return };
        let read = read_declarations(path);
        let file_error = read.as_ref().err().cloned();
        let earlier = std::mem::replace(&mut self.known.lock().file_error, file_error.clone());
        if let Some(error) = file_error.filter(|file_error| earlier.as_ref() != Some(file_error)) {
            tracing::warn!(
                error = error.to_string(),
                "the bots file is broken; keeping the bots that it had"
            );
        }
        self.rehash(read.ok());
        self.log_changes();
        // A run may name an offered version long after a bot has written among its files.
        for version in self.offered(suspended) {
            version.keep(&self.snapshots);
        }
    }

    fn log_changes(&self) {
        let known = &mut *self.known.lock();
        known
            .logged
            .retain(|bot, _| known.histories.contains_key(bot));
        for (bot, history) in (known.histories.iter()).filter(|(_, history)| history.is_settled()) {
            let offer = history
                .current()
                .clone()
                .map_err(NotOffered::Files)
                .and_then(|version| can_run(&version.program).map(|()| version.hash.clone()));
            match &offer {
                _ if known.logged.get(bot) == Some(&offer) => {}
                Ok(hash) => tracing::info!(bot, hash, "offering a bot"),
                Err(error) => tracing::warn!(bot, error = error.to_string(), "cannot offer a bot"),
            }
            known.logged.insert(bot.clone(), offer);
        }
    }

    /// Hashes the bots anew: those given, or else those known.
    fn rehash(&self, declared: Option<BTreeMap<String, Declaration>>) {
        let mut hasher = self.hasher.lock();
        let declared = declared.unwrap_or_else(|| self.known.lock().declared.clone());
        let found: Vec<_> = programs(&declared)
            .map(|(name, program)| {
                let listing = hasher.list(self.folder(), program);
                let version = |listing| Arc::new(Version::new(self.folder(), program, listing));
                (name, program, listing.map(version))
            })
            .collect();
        let known = &mut *self.known.lock();
        let mut earlier = std::mem::take(&mut known.histories);
        for (name, program, found) in found {
            // Only what the file still declares may be started.
            let history = match earlier
                .remove(name)
                .filter(|history| history.is_of(program))
            {
                Some(mut history) => {
                    history.observe(found, Instant::now());
                    history
                }
                None => History::new(program, found),
            };
            known.histories.insert(name.clone(), history);
        }
        known.declared = declared;
    }

    fn offered(&self, suspended: &[String]) -> Vec<Arc<Version>> {
        let known = self.known.lock();
        let versions = known.histories.values().flat_map(History::offered);
        versions
            .filter(|version| !suspended.contains(&version.hash))
            .filter(|version| can_run(&version.program).is_ok())
            .cloned()
            .collect()
    }

    pub fn offered_hashes(&self, suspended: &[String]) -> Vec<String> {
        let offered = self.offered(suspended).into_iter();
        let hashes: BTreeSet<String> = offered.map(|version| version.hash.clone()).collect();
        hashes.into_iter().collect()
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn names(&self) -> Vec<String> {
        self.known.lock().declared.keys().cloned().collect()
    }

    pub fn bot(&self, name: &str) -> Option<Result<DeclaredBot, BotFilesError>> {
        let mut known = self.known.lock();
        let Declaration { source, limits } = known.declared.get(name)?.clone();
        known.asked_for.insert(name.to_owned());
        let version = known.histories.get(name).map(History::current).cloned();
        drop(known);
        Some(match source {
            Source::Wasm(path) if path.is_empty() => Err(BotFilesError::NoModulePath),
            Source::Wasm(path) => {
                Module::read_for(name, &self.folder().join(path)).map(|module| DeclaredBot {
                    player: module.player(name, limits),
                    module: Some(module),
                })
            }
            Source::Process(Program { deterministic, .. }) => version?.map(|version| {
                let kind = PlayerKind::Command {
                    hash: version.hash.clone(),
                    deterministic,
                    limits,
                };
                DeclaredBot {
                    player: Player::new(name, kind),
                    module: None,
                }
            }),
        })
    }

    fn folder(&self) -> &Path {
        self.path().and_then(Path::parent).unwrap_or(Path::new("."))
    }

    pub fn fingerprints(&self) -> BTreeMap<String, String> {
        let declared = self.known.lock().declared.clone();
        let bots_file = self.path().unwrap_or(Path::new(""));
        fingerprint::of_all(bots_file, programs(&declared), &mut self.hasher.lock())
    }

    /// The version with this hash, as last seen. Bots may share one, and then `name` decides, or
    /// else the sandbox is preferred.
    pub fn version(&self, name: &str, hash: &str) -> Result<Arc<Version>, BotError> {
        let histories = &mut self.known.lock().histories;
        let now = Instant::now();
        let named = (histories.get_mut(name)).and_then(|history| history.use_version(hash, now));
        let found = named.or_else(|| {
            let others = histories.values_mut();
            let twins = others.filter_map(|history| history.use_version(hash, now));
            twins.max_by_key(|version| version.program.sandbox)
        });
        found.ok_or_else(|| {
            BotError::Missing(match (histories.get(name), &self.file) {
                (Some(history), _) => changed(name, hash, history.current()),
                (None, Some(file)) => format!("bot `{name}` ({hash}) is not in {}", file.display()),
                (None, None) => {
                    format!("bot `{name}` ({hash}) {NEEDS_BOTS_FILE}")
                }
            })
        })
    }

    pub fn launch(&self, name: &str, hash: &str) -> Result<Arc<Launch>, StartError> {
        let version = self.version(name, hash)?;
        version.keep(&self.snapshots);
        self.keep_those_asked_for();
        version.launch(name, &self.hasher).unwrap_or_else(|| {
            self.rehash(None);
            let version = self.version(name, hash)?;
            let unsteady = || format!("the files of bot `{name}` keep changing");
            (version.launch(name, &self.hasher))
                .unwrap_or_else(|| Err(StartError::Machine(unsteady())))
        })
    }

    /// One bot may write among the files of another that is started later.
    fn keep_those_asked_for(&self) {
        let versions: Vec<Arc<Version>> = {
            let known = self.known.lock();
            let current = |name| known.histories.get(name)?.current().clone().ok();
            known.asked_for.iter().filter_map(current).collect()
        };
        versions
            .iter()
            .for_each(|version| version.keep(&self.snapshots));
        self.known.lock().asked_for.clear();
    }

    pub fn verify(&self, name: &str, hash: &str) -> Result<(), BotError> {
        let last_seen = self.version(name, hash);
        if !last_seen
            .is_ok_and(|version| version.has_copy() || version.change(&self.hasher).is_none())
        {
            self.rehash(None);
            self.recover(name, hash);
        }
        self.version(name, hash)?.keep(&self.snapshots);
        Ok(())
    }

    fn recover(&self, name: &str, hash: &str) -> Option<()> {
        let current = self.known.lock().histories.get(name)?.current().clone();
        let version = Arc::new(current.ok()?.before_additions(hash)?);
        version.keep(&self.snapshots);
        (self.known.lock().histories.get_mut(name)?).retire(version, Instant::now());
        Some(())
    }

    pub fn change(&self, name: &str, hash: &str) -> Option<String> {
        self.version(name, hash).ok()?.change(&self.hasher)
    }
}

fn programs(declared: &BTreeMap<String, Declaration>) -> impl Iterator<Item = (&String, &Program)> {
    (declared.iter()).filter_map(|(name, declaration)| match &declaration.source {
        Source::Process(program) => Some((name, program)),
        Source::Wasm(_) => None,
    })
}

fn can_run(program: &Program) -> Result<(), NotOffered> {
    match program.sandbox {
        _ if !cfg!(target_os = "linux") => Err(NotOffered::NeedsLinux),
        true => sandbox::check().map_err(NotOffered::NoSandbox),
        false => Ok(()),
    }
}

fn changed(name: &str, hash: &str, current: &Result<Arc<Version>, BotFilesError>) -> String {
    let current = match current {
        Ok(current) => current,
        Err(error) => return format!("bot `{name}` has changed: {error}"),
    };
    let newest = (current.listing.newest())
        .map(|file| format!(" ({} changed last)", file.display()))
        .unwrap_or_default();
    format!(
        "bot `{name}` {BOT_HAS_CHANGED} {hash}, and its files or command now give {}{newest}. \
         A file that the bot itself writes should not be among its `files`. Restore them",
        current.hash
    )
}
