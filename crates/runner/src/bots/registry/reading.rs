//! A bots file as it was read at one moment. A bot's own files are read when they are first needed.

use super::installed::{InstalledBundle, Trust};
use crate::bots::command_files::{Selection, Survey};
use crate::bots::disk::{BotFilesError, read_at_most};
use crate::bots::entry::{Content, Module};
use crate::bots::file::{self, Declaration, Program, Source};
use crate::bots::launch::Launch;
use crate::text::{self, NotText};
use crate::toml_file::TomlError;
use cake_proto::{BundleKind, Player, PlayerKind};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Why a bots file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error(transparent)]
    Unreadable(#[from] BotFilesError),
    #[error("{} {problem}", .path.display())]
    NotText { path: PathBuf, problem: NotText },
    #[error("{}, {mistake}", .path.display())]
    Mistake {
        path: PathBuf,
        mistake: Box<TomlError>,
    },
}

/// A bot of a bots file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredBot {
    pub player: Player,
    /// The bundle or the module that the player names. An unconfined command has neither.
    pub content: Option<Content>,
}

pub type Declarations = BTreeMap<String, Declaration>;

pub fn read_declarations(path: &Path) -> Result<Declarations, RegistryError> {
    let bytes = read_at_most(path, file::MAX_BYTES, "a bots file")?;
    let text = text::decode(bytes).map_err(|problem| RegistryError::NotText {
        path: path.to_owned(),
        problem,
    })?;
    file::parse(&text).map_err(|mistake| RegistryError::Mistake {
        path: path.to_owned(),
        mistake: Box::new(mistake),
    })
}

/// The default declares no bots.
#[derive(Default)]
pub struct Reading {
    folder: PathBuf,
    pub declared: Declarations,
    survey: Survey,
    /// The commands, by their bots' names.
    commands: BTreeMap<String, OnceLock<Result<Command, BotFilesError>>>,
}

/// A command whose files have been read.
#[derive(Clone)]
pub struct Command {
    pub hash: String,
    pub start: Start,
    /// Its files as they were read, unless a change to them could go unnoticed.
    selection: Option<Arc<Selection>>,
}

#[derive(Clone)]
pub enum Start {
    Sandboxed(InstalledBundle),
    Unconfined(Arc<Launch>),
}

impl Reading {
    pub fn new(folder: &Path, declared: Declarations) -> Reading {
        let is_command = |name: &&String| matches!(declared[*name].source, Source::Process(_));
        let names = declared.keys().filter(is_command);
        Reading {
            folder: folder.to_owned(),
            survey: Survey::new(folder, &declared),
            commands: names.map(|name| (name.clone(), OnceLock::new())).collect(),
            declared,
        }
    }

    /// Reads every command now. One that has not changed since `earlier` keeps its build.
    pub fn read_after(&self, earlier: &Reading) {
        for (name, place) in &self.commands {
            let is_same = earlier.program(name) == self.program(name);
            let before = earlier.commands.get(name).filter(|_| is_same);
            let before = before.and_then(|place| place.get()?.as_ref().ok());
            if let Some(command) = self.read(name, before) {
                place.get_or_init(|| command);
            }
        }
    }

    /// Each command with its bot's name, or the reason why its files cannot be read.
    pub fn commands(&self) -> impl Iterator<Item = (&str, &Result<Command, BotFilesError>)> {
        (self.commands.keys()).filter_map(|name| Some((name.as_str(), self.command(name)?)))
    }

    pub fn command(&self, name: &str) -> Option<&Result<Command, BotFilesError>> {
        let place = self.commands.get(name)?;
        match place.get() {
            Some(command) => Some(command),
            None => self.read(name, None).map(|it| place.get_or_init(|| it)),
        }
    }

    pub fn bot(&self, name: &str) -> Option<Result<DeclaredBot, BotFilesError>> {
        let Declaration { source, limits } = self.declared.get(name)?;
        let deterministic = match source {
            Source::Process(program) => program.deterministic,
            Source::Wasm(path) if path.is_empty() => return Some(Err(BotFilesError::NoModulePath)),
            Source::Wasm(path) => {
                let module = Module::read_for(name, &self.folder.join(path));
                return Some(module.map(|module| DeclaredBot {
                    player: module.player(name, *limits),
                    content: Some(Content::Module(module)),
                }));
            }
        };
        Some(self.command(name)?.clone().map(|command| {
            let kind = match command.start {
                Start::Sandboxed(_) => PlayerKind::Bundle {
                    hash: command.hash,
                    kind: BundleKind::Command { deterministic },
                    toolchain: None,
                    limits: *limits,
                },
                Start::Unconfined(_) => PlayerKind::Command {
                    hash: command.hash,
                    deterministic,
                    limits: *limits,
                },
            };
            DeclaredBot {
                player: Player::new(name, kind),
                content: command.start.bundle().map(|it| it.content().clone()),
            }
        }))
    }

    /// The paths of all files of its bots, as far as they can be listed.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (name, declaration) in &self.declared {
            if let Source::Wasm(path) = &declaration.source {
                paths.push(self.folder.join(path));
            } else if let Some(Ok(selection)) = self.survey.select(name) {
                paths.extend(selection.files().map(Path::to_owned));
            }
        }
        paths
    }

    fn program(&self, name: &str) -> Option<&Program> {
        match &self.declared.get(name)?.source {
            Source::Process(program) => Some(program),
            Source::Wasm(_) => None,
        }
    }

    /// `before` is what the same declaration gave at an earlier moment.
    fn read(&self, name: &str, before: Option<&Command>) -> Option<Result<Command, BotFilesError>> {
        let program = self.program(name)?;
        Some(self.survey.select(name)?.and_then(|selection| {
            if let Some(same) = before.filter(|it| it.selection.as_deref() == Some(&selection)) {
                return Ok(same.clone());
            }
            let has_settled = selection.has_settled();
            let (hash, start) = if program.sandbox {
                let content = Content::Command(selection.bundle()?);
                let hash = content.hash().to_owned();
                let bundle = InstalledBundle::new(content, Trust::SandboxOnly);
                (hash, Start::Sandboxed(bundle))
            } else {
                let launch = Launch::unconfined(self.folder.clone(), program.command.clone());
                (
                    selection.unconfined_hash()?,
                    Start::Unconfined(launch.into()),
                )
            };
            let before = before.filter(|before| before.hash == hash);
            Ok(Command {
                hash,
                start: before.map_or(start, |before| before.start.clone()),
                selection: has_settled.then(|| Arc::new(selection)),
            })
        }))
    }
}

impl Start {
    pub fn bundle(&self) -> Option<&InstalledBundle> {
        match self {
            Start::Sandboxed(bundle) => Some(bundle),
            Start::Unconfined(_) => None,
        }
    }
}
