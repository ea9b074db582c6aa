//! This process's own bots file. A worker starts no other commands, and offers these by their hashes.

use super::reading::{Command, Reading, RegistryError, Start, read_declarations};
use crate::bots::contestant::BotError;
use crate::bots::disk::{BotFilesError, unreadable};
use crate::bots::sandbox::{self, SandboxError};
use crate::bots::spawn::NEEDS_LINUX;
use crate::causes::NEEDS_BOTS_FILE;
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The default stands for no file, and declares no bots.
#[derive(Default)]
pub struct BotsFile {
    /// The path is absolute.
    file: Option<PathBuf>,
    /// It is never locked while files are read.
    reading: Mutex<Arc<Reading>>,
    /// It is locked for the whole of a refresh.
    logged: Mutex<Logged>,
}

/// What the log last said, so that it says only what changes.
#[derive(Default)]
struct Logged {
    file_error: Option<RegistryError>,
    /// The hash that each bot is offered with, or why it is not offered.
    offers: BTreeMap<String, Result<String, NotOffered>>,
}

/// Why a worker does not offer a command.
#[derive(PartialEq, thiserror::Error, Debug)]
enum NotOffered {
    #[error(transparent)]
    Files(BotFilesError),
    #[error("{NEEDS_LINUX}")]
    NeedsLinux,
    #[error("it runs in the sandbox, which cannot be enforced here: {0}")]
    NoSandbox(SandboxError),
}

impl BotsFile {
    pub fn open(path: &Path) -> Result<Self, RegistryError> {
        let declared = read_declarations(path)?;
        let file = std::path::absolute(path).map_err(|error| unreadable(path, &error))?;
        let reading = Reading::new(file.parent().unwrap_or(&file), declared);
        Ok(BotsFile {
            file: Some(file),
            reading: Mutex::new(Arc::new(reading)),
            logged: Mutex::default(),
        })
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn folder(&self) -> Option<&Path> {
        self.path()?.parent()
    }

    pub fn reading(&self) -> Arc<Reading> {
        self.reading.lock().clone()
    }

    pub fn refresh(&self) {
        let (Some(path), Some(folder)) = (self.path(), self.folder()) else {
            return;
        };
        let mut logged = self.logged.lock();
        let earlier = self.reading();
        let declared = read_declarations(path);
        let file_error = declared.as_ref().err().cloned();
        if let Some(error) = file_error
            .as_ref()
            .filter(|_| file_error != logged.file_error)
        {
            let error = error.to_string();
            tracing::warn!(
                error,
                "the bots file is broken; keeping the bots that it had"
            );
        }
        let reading = Reading::new(
            folder,
            declared.unwrap_or_else(|_| earlier.declared.clone()),
        );
        reading.read_after(&earlier);
        let offers: BTreeMap<_, _> = reading
            .commands()
            .map(|(bot, command)| (bot.to_owned(), offer(command)))
            .collect();
        *self.reading.lock() = Arc::new(reading);
        for (bot, offer) in &offers {
            match offer {
                _ if logged.offers.get(bot) == Some(offer) => {}
                Ok(hash) => tracing::info!(bot, hash, "offering a bot"),
                Err(error) => tracing::warn!(bot, error = error.to_string(), "cannot offer a bot"),
            }
        }
        *logged = Logged { file_error, offers };
    }

    pub fn offered_hashes(&self) -> BTreeSet<String> {
        let reading = self.reading();
        let offers = reading.commands().map(|(_, command)| offer(command));
        offers.flatten().collect()
    }

    /// How to start the command with this hash. Another machine's file may give it another name.
    pub fn find(&self, name: &str, hash: &str) -> Option<Start> {
        let reading = self.reading();
        let others = reading.commands().map(|(_, command)| command);
        let mut commands = reading.command(name).into_iter().chain(others).flatten();
        let found = commands.find(|command| command.hash == hash)?;
        Some(found.start.clone())
    }

    /// Says why [`Self::find`] does not find an unconfined command.
    pub fn lack(&self, name: &str, hash: &str) -> BotError {
        let cause = match (self.reading().command(name), self.path()) {
            (Some(Ok(now)), _) => format!("has changed, and is {} here", now.hash),
            (Some(Err(error)), _) => format!("has changed: {error}"),
            (None, Some(file)) => format!("is not in {}", file.display()),
            (None, None) => NEEDS_BOTS_FILE.to_owned(),
        };
        BotError::Missing(format!("bot `{name}` ({hash}) {cause}"))
    }
}

fn offer(command: &Result<Command, BotFilesError>) -> Result<String, NotOffered> {
    let command = command
        .as_ref()
        .map_err(|it| NotOffered::Files(it.clone()))?;
    if !cfg!(target_os = "linux") {
        return Err(NotOffered::NeedsLinux);
    }
    if command.start.bundle().is_some() {
        sandbox::check().map_err(NotOffered::NoSandbox)?;
    }
    Ok(command.hash.clone())
}
