//! The bots of this process's own bots file: the only programs that it will ever start.

mod fingerprint;
mod history;
mod reading;
mod snapshot;
mod version;

pub use fingerprint::Likeness;
pub use reading::wasm_player;

use super::contestant::BotError;
use super::file::{Declaration, Program, Source};
use super::function::Function;
use super::identity::Hasher;
use super::installed::Entries;
use super::launch::{Launch, StartError};
use super::process::NEEDS_LINUX;
use super::sandbox;
use super::streaks::Streaks;
use cake_proto::Player;
use history::History;
use reading::{module_player, read_declarations};
use snapshot::Snapshots;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use version::Version;

/// How long a bot that would not start here is left to other workers.
const SUSPENSION: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct BotRegistry {
    /// Absolute.
    file: Option<PathBuf>,
    contents: Mutex<Contents>,
    /// Locked while files are read, which `contents` never is.
    hasher: Mutex<Hasher>,
    /// Likewise.
    snapshots: Mutex<Snapshots>,
    entries: Entries,
    /// By their players' hashes.
    functions: Mutex<BTreeMap<String, Arc<dyn Function>>>,
    pub(super) streaks: Mutex<Streaks>,
}

#[derive(Default)]
struct Contents {
    declared: BTreeMap<String, Declaration>,
    /// The process bots by name.
    histories: BTreeMap<String, History>,
    /// Bots that [`BotRegistry::player`] has given since the last start of any.
    asked_for: BTreeSet<String>,
    /// The hash that each bot was offered with, or why it was not, as last logged.
    logged: BTreeMap<String, Result<String, String>>,
    /// The hashes of bots that did not start here, and since when.
    suspended: BTreeMap<String, Instant>,
    /// Why the file could not be read, as last logged.
    file_error: Option<String>,
}

/// Why a bots file cannot be used, with its name and line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct RegistryError(String);

impl BotRegistry {
    pub fn empty() -> Self {
        BotRegistry::default()
    }

    /// A bot whose own files are missing is no error here: the others may still play.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, RegistryError> {
        let path = path.as_ref();
        let declared = read_declarations(path).map_err(RegistryError)?;
        let file = std::path::absolute(path)
            .map_err(|error| RegistryError(format!("{}: {error}", path.display())))?;
        let registry = BotRegistry {
            file: Some(file),
            ..BotRegistry::default()
        };
        registry.rehash(Some(declared));
        Ok(registry)
    }

    /// Takes notice of changes to the bots file and to the bots' files. Blocks on the disk.
    pub fn refresh(&self) {
        let Some(path) = &self.file else { return };
        let read = read_declarations(path);
        let file_error = read.as_ref().err().cloned();
        let earlier = std::mem::replace(&mut lock(&self.contents).file_error, file_error.clone());
        if let Some(error) = file_error.filter(|file_error| earlier.as_ref() != Some(file_error)) {
            tracing::warn!(
                error,
                "the bots file is broken; keeping the bots that it had"
            );
        }
        self.rehash(read.ok());
        self.log_changes();
        // A run may name an offered version long after a bot has written among its files.
        for version in self.offered() {
            version.keep(&self.snapshots);
        }
    }

    fn log_changes(&self) {
        let contents = &mut *lock(&self.contents);
        contents
            .logged
            .retain(|bot, _| contents.histories.contains_key(bot));
        for (bot, history) in
            (contents.histories.iter()).filter(|(_, history)| history.is_settled())
        {
            let offer = (history.current().clone())
                .and_then(|version| can_run(&version.program).map(|()| version.hash.clone()));
            match &offer {
                _ if contents.logged.get(bot) == Some(&offer) => {}
                Ok(hash) => tracing::info!(bot, hash, "offering a bot"),
                Err(error) => tracing::warn!(bot, error, "cannot offer a bot"),
            }
            contents.logged.insert(bot.clone(), offer);
        }
    }

    /// Hashes the bots anew: those given, or else those known.
    fn rehash(&self, declared: Option<BTreeMap<String, Declaration>>) {
        let mut hasher = lock(&self.hasher);
        let declared = declared.unwrap_or_else(|| lock(&self.contents).declared.clone());
        let found: Vec<_> = programs(&declared)
            .map(|(name, program)| {
                let listing = hasher.list(self.folder(), program);
                let version = |listing| Arc::new(Version::new(self.folder(), program, listing));
                (name, program, listing.map(version))
            })
            .collect();
        let contents = &mut *lock(&self.contents);
        let mut earlier = std::mem::take(&mut contents.histories);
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
            contents.histories.insert(name.clone(), history);
        }
        contents.declared = declared;
    }

    fn offered(&self) -> Vec<Arc<Version>> {
        let suspended = self.suspended();
        let contents = lock(&self.contents);
        let versions = contents.histories.values().flat_map(History::offered);
        versions
            .filter(|version| !suspended.contains(&version.hash))
            .filter(|version| can_run(&version.program).is_ok())
            .cloned()
            .collect()
    }

    /// Of the process bots that can play here, in all their versions, sorted.
    pub fn hashes(&self) -> Vec<String> {
        let offered = self.offered().into_iter();
        let hashes: BTreeSet<String> = offered.map(|version| version.hash.clone()).collect();
        hashes.into_iter().collect()
    }

    /// The bots file, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Of all bots that the file declares, sorted.
    pub fn names(&self) -> Vec<String> {
        lock(&self.contents).declared.keys().cloned().collect()
    }

    /// `None` if no bot has this name; an error if its files cannot be read.
    pub fn player(&self, name: &str) -> Option<Result<Player, String>> {
        let (Declaration { source, limits }, version) = {
            let contents = &mut *lock(&self.contents);
            let declaration = contents.declared.get(name)?.clone();
            contents.asked_for.insert(name.to_owned());
            let history = contents.histories.get(name);
            (
                declaration,
                history.map(|history| history.current().clone()),
            )
        };
        let name = name.to_owned();
        Some(match source {
            Source::Wasm(path) if path.is_empty() => {
                Err("its `wasm` is empty; give the module's path".to_owned())
            }
            Source::Wasm(path) => module_player(name, &self.folder().join(path), limits),
            Source::Process(Program { deterministic, .. }) => {
                version?.map(|version| Player::Process {
                    name,
                    hash: version.hash.clone(),
                    deterministic,
                    limits,
                })
            }
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.file().and_then(Path::parent).unwrap_or(Path::new("."))
    }

    /// By name, a second mark of each process bot, which also covers the files that it seems to use
    /// and does not list. [`Likeness::of`] compares two. Blocks on the disk.
    pub fn fingerprints(&self) -> BTreeMap<String, String> {
        let declared = lock(&self.contents).declared.clone();
        let bots_file = self.file().unwrap_or(Path::new(""));
        fingerprint::of_all(bots_file, programs(&declared), &mut lock(&self.hasher))
    }

    /// The version with this hash, as last seen. Bots may share one, and then `name` decides, or
    /// else the sandbox is preferred.
    fn version(&self, name: &str, hash: &str) -> Result<Arc<Version>, BotError> {
        let histories = &mut lock(&self.contents).histories;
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
                    format!("bot `{name}` ({hash}) needs the bots file that declares it")
                }
            })
        })
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    /// `player` is one that [`function::player`](super::function::player) gave.
    pub fn add_function(&self, player: &Player, function: Arc<dyn Function>) {
        lock(&self.functions).extend(player.bot_hash().map(|hash| (hash.to_owned(), function)));
    }

    pub(super) fn function(&self, player: &Player) -> Option<Arc<dyn Function>> {
        lock(&self.functions).get(player.bot_hash()?).cloned()
    }

    /// Checks that the bot was here when last seen. Quick.
    pub(super) fn expect(&self, name: &str, hash: &str) -> Result<(), BotError> {
        if self.entries.contains(hash) {
            return Ok(());
        }
        self.version(name, hash).map(drop)
    }

    /// How to start exactly this version. It is the same `Arc` for as long as that holds, so a
    /// process whose launch is no longer the one given may have read another version's files.
    pub(super) fn launch(&self, name: &str, hash: &str) -> Result<Arc<Launch>, StartError> {
        if let Some(launch) = self.entries.launch(hash) {
            return launch;
        }
        let missing = |error: BotError| StartError::Machine(error.to_string());
        let version = self.version(name, hash).map_err(missing)?;
        version.keep(&self.snapshots);
        self.keep_those_asked_for();
        version.launch(name, &self.hasher).unwrap_or_else(|| {
            self.rehash(None);
            let version = self.version(name, hash).map_err(missing)?;
            let unsteady = || format!("the files of bot `{name}` keep changing");
            (version.launch(name, &self.hasher))
                .unwrap_or_else(|| Err(StartError::Machine(unsteady())))
        })
    }

    /// One bot may write among the files of another that is started later.
    fn keep_those_asked_for(&self) {
        let versions: Vec<Arc<Version>> = {
            let contents = lock(&self.contents);
            let current = |name| contents.histories.get(name)?.current().clone().ok();
            contents.asked_for.iter().filter_map(current).collect()
        };
        versions
            .iter()
            .for_each(|version| version.keep(&self.snapshots));
        lock(&self.contents).asked_for.clear();
    }

    /// Checks that a process bot can be played here in the player's version, which may be its files
    /// without those that it has added to them. Other players need nothing.
    pub fn verify(&self, player: &Player) -> Result<(), BotError> {
        let Player::Process { name, hash, .. } = player else {
            return Ok(());
        };
        if self.entries.contains(hash) {
            return Ok(());
        }
        let name = super::params::split(name).0;
        let known = self.version(name, hash);
        if !known.is_ok_and(|version| version.has_copy() || version.change(&self.hasher).is_none())
        {
            self.rehash(None);
            self.recover(name, hash);
        }
        self.version(name, hash)?.keep(&self.snapshots);
        Ok(())
    }

    fn recover(&self, name: &str, hash: &str) -> Option<()> {
        let current = lock(&self.contents).histories.get(name)?.current().clone();
        let version = Arc::new(current.ok()?.before_additions(hash)?);
        version.keep(&self.snapshots);
        (lock(&self.contents).histories.get_mut(name)?).retire(version, Instant::now());
        Some(())
    }

    /// Which of its `files` differ from the version that a process bot was started in, as a clause.
    pub fn change(&self, player: &Player) -> Option<String> {
        let version = self.version(player.name(), player.bot_hash()?).ok()?;
        version.change(&self.hasher)
    }

    /// The hashes of the bots and entries that are not offered for now, sorted.
    pub fn suspended(&self) -> Vec<String> {
        let suspended = &mut lock(&self.contents).suspended;
        suspended.retain(|_, since| since.elapsed() < SUSPENSION);
        suspended.keys().cloned().collect()
    }

    /// Stops offering a bot for a while.
    pub fn suspend(&self, hash: &str) {
        lock(&self.contents)
            .suspended
            .insert(hash.to_owned(), Instant::now());
    }
}

fn programs(declared: &BTreeMap<String, Declaration>) -> impl Iterator<Item = (&String, &Program)> {
    (declared.iter()).filter_map(|(name, declaration)| match &declaration.source {
        Source::Process(program) => Some((name, program)),
        Source::Wasm(_) => None,
    })
}

fn can_run(program: &Program) -> Result<(), String> {
    match program.sandbox {
        _ if !cfg!(target_os = "linux") => Err(NEEDS_LINUX.to_owned()),
        true => sandbox::check(),
        false => Ok(()),
    }
}

fn changed(name: &str, hash: &str, current: &Result<Arc<Version>, String>) -> String {
    let current = match current {
        Ok(current) => current,
        Err(error) => return format!("bot `{name}` has changed: {error}"),
    };
    let newest = (current.listing.newest())
        .map(|file| format!(" ({} changed last)", file.display()))
        .unwrap_or_default();
    format!(
        "bot `{name}` has changed: the run has version {hash}, and its files or command now give {}{newest}. \
         A file that the bot itself writes should not be among its `files`. Restore them",
        current.hash
    )
}

/// A batch that panics must not take the registry from the other threads.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
