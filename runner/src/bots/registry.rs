//! The bots of this process's own bots file: the only programs that it will ever start.

use super::contestant::BotError;
use super::file::{self, Declaration, Program, Source};
use super::identity::{self, Hasher};
use super::installed::Entries;
use super::launch::{Launch, StartError};
use super::limits::{MAX_MODULE_BYTES, WASM_DEFAULTS};
use super::process::NEEDS_LINUX;
use super::streaks::Streaks;
use cake_proto::{BotLimits, Player};
use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a bot that would not start here is left to other workers.
const SUSPENSION: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct BotRegistry {
    /// Absolute.
    file: Option<PathBuf>,
    contents: Mutex<Contents>,
    /// Locked while files are read, which `contents` never is.
    hasher: Mutex<Hasher>,
    entries: Entries,
    pub(super) streaks: Mutex<Streaks>,
}

#[derive(Default)]
struct Contents {
    declared: BTreeMap<String, Declaration>,
    /// The process bots by name: the hash, or why there is none.
    hashes: BTreeMap<String, Result<String, String>>,
    /// `hashes` as last logged.
    logged: BTreeMap<String, Result<String, String>>,
    /// The hashes of bots that did not start here, and since when.
    suspended: HashMap<String, Instant>,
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
    }

    fn log_changes(&self) {
        let contents = &mut *lock(&self.contents);
        for (bot, hash) in &contents.hashes {
            match hash {
                _ if contents.logged.get(bot) == Some(hash) => {}
                Ok(_) if !cfg!(target_os = "linux") => {
                    tracing::warn!(bot, error = NEEDS_LINUX, "cannot offer a bot");
                }
                Ok(hash) => tracing::info!(bot, hash, "offering a bot"),
                Err(error) => tracing::warn!(bot, error, "cannot offer a bot"),
            }
        }
        contents.logged.clone_from(&contents.hashes);
    }

    /// Hashes the bots anew: those given, or else those known.
    fn rehash(&self, declared: Option<BTreeMap<String, Declaration>>) {
        let mut hasher = lock(&self.hasher);
        let declared = declared.unwrap_or_else(|| lock(&self.contents).declared.clone());
        let mut hashes = BTreeMap::new();
        for (name, declaration) in &declared {
            if let Source::Process(program) = &declaration.source {
                hashes.insert(name.clone(), hasher.of_program(self.folder(), program));
            }
        }
        let mut contents = lock(&self.contents);
        contents
            .suspended
            .retain(|_, since| since.elapsed() < SUSPENSION);
        (contents.declared, contents.hashes) = (declared, hashes);
    }

    /// Of the process bots that can play here, sorted.
    pub fn hashes(&self) -> Vec<String> {
        let contents = lock(&self.contents);
        let hashes = contents.hashes.values().flatten();
        let mut hashes: Vec<String> = hashes
            .filter(|hash| cfg!(target_os = "linux") && !contents.suspended.contains_key(*hash))
            .cloned()
            .collect();
        hashes.sort();
        hashes.dedup();
        hashes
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
        let (Declaration { source, limits }, hash) = {
            let contents = lock(&self.contents);
            (
                contents.declared.get(name)?.clone(),
                contents.hashes.get(name).cloned(),
            )
        };
        let name = name.to_owned();
        Some(match source {
            Source::Wasm(path) if path.is_empty() => {
                Err("its `wasm` is empty; give the module's path".to_owned())
            }
            Source::Wasm(path) => module_player(name, &self.folder().join(path), limits),
            Source::Process(Program { deterministic, .. }) => hash?.map(|hash| Player::Process {
                name,
                hash,
                deterministic,
                limits,
            }),
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.file().and_then(Path::parent).unwrap_or(Path::new("."))
    }

    /// The program with this hash, as last hashed. `name` is only for the error.
    pub(super) fn program(&self, name: &str, hash: &str) -> Result<Program, BotError> {
        let contents = lock(&self.contents);
        let owner = contents
            .hashes
            .iter()
            .find(|(_, ours)| ours.as_deref() == Ok(hash));
        if let Some(Source::Process(program)) =
            owner.map(|(owner, _)| &contents.declared[owner].source)
        {
            return Ok(program.clone());
        }
        Err(BotError::Missing(
            match (contents.hashes.get(name), &self.file) {
                (Some(Ok(ours)), _) => format!(
                    "bot `{name}` has changed: the run has version {hash}, and its files or command now give {ours}. \
                 A file that the bot itself writes must not be among its `files`. Restore them"
                ),
                (Some(Err(error)), _) => format!("bot `{name}` has changed: {error}"),
                (None, Some(file)) => format!("bot `{name}` ({hash}) is not in {}", file.display()),
                (None, None) => {
                    format!("bot `{name}` ({hash}) needs the bots file that declares it")
                }
            },
        ))
    }

    /// As [`Self::program`], after hashing the program's files again.
    pub(super) fn verified_program(&self, name: &str, hash: &str) -> Result<Program, BotError> {
        let program = self.program(name, hash)?;
        if lock(&self.hasher)
            .of_program(self.folder(), &program)
            .as_deref()
            == Ok(hash)
        {
            return Ok(program);
        }
        self.rehash(None);
        self.program(name, hash)
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    /// Checks that the bot was here when last seen. Quick.
    pub(super) fn expect(&self, name: &str, hash: &str) -> Result<(), BotError> {
        if self.entries.contains(hash) {
            return Ok(());
        }
        self.program(name, hash).map(drop)
    }

    /// How to start exactly this version. It is the same `Arc` for as long as that holds, so a
    /// process whose launch is no longer the one given may have read another version's files.
    pub(super) fn launch(&self, name: &str, hash: &str) -> Result<Arc<Launch>, StartError> {
        self.entries.launch(hash).unwrap_or_else(|| {
            let program = self
                .verified_program(name, hash)
                .map_err(|error| StartError::Machine(error.to_string()))?;
            Ok(Arc::new(Launch::unconfined(
                self.folder().to_owned(),
                program.command,
            )))
        })
    }

    /// Checks that a process bot is here in the player's version. Other players need nothing.
    pub fn verify(&self, player: &Player) -> Result<(), BotError> {
        match player {
            Player::Process { name, hash, .. } => self.verified_program(name, hash).map(drop),
            _ => Ok(()),
        }
    }

    /// Stops offering a bot for a while.
    pub(super) fn suspend(&self, hash: &str) {
        lock(&self.contents)
            .suspended
            .insert(hash.to_owned(), Instant::now());
    }
}

/// A WebAssembly bot outside any bots file, with the default limits.
pub fn wasm_player(name: &str, path: &Path) -> Result<Player, String> {
    module_player(name.to_owned(), path, WASM_DEFAULTS)
}

fn module_player(name: String, path: &Path, limits: BotLimits) -> Result<Player, String> {
    let module = read_at_most(path, MAX_MODULE_BYTES, "a WebAssembly bot")?;
    Ok(Player::Wasm {
        name,
        hash: identity::of_module(&module),
        limits,
        module: module.into(),
    })
}

fn read_declarations(path: &Path) -> Result<BTreeMap<String, Declaration>, String> {
    let text = crate::text::decode(read_at_most(path, file::MAX_BYTES, "a bots file")?)
        .map_err(|problem| format!("{} {problem}", path.display()))?;
    file::parse(&text).map_err(|error| format!("{}, {error}", path.display()))
}

fn read_at_most(path: &Path, most: u64, what: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    if bytes.len() as u64 > most {
        return Err(format!(
            "{} is larger than {} MiB, the limit for {what}",
            path.display(),
            most >> 20
        ));
    }
    Ok(bytes)
}

/// A batch that panics must not take the registry from the other threads.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
