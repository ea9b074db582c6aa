//! A hand-in, as a league plays it.

use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use cake_plan::players::{GivenBot, Unplayable};
use cake_runner::bots::entry::Content;
use cake_runner::bots::{BotRegistry, StartError, Trust, content_hash};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// One version of someone's bot, without their name. Clones are cheap.
#[derive(Clone)]
pub struct Submission {
    id: String,
    hand_in: Result<Arc<Installed>, Unplayable>,
    /// How its author names it in a command, from within its folder.
    pub(crate) path_at_home: String,
    /// The file that plays, unless no bot can be read.
    pub(crate) main: Option<String>,
    /// How often the teacher has asked for its final to be played again.
    pub remarkings: u32,
    /// Whether it has been seen to start. A start takes longer than most sets of games, so it is tried once.
    pub(crate) has_started: Arc<AtomicBool>,
}

/// Why a submission does not play.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub status: Status,
    pub cause: String,
}

impl Refusal {
    pub fn unmarked(cause: impl ToString) -> Self {
        Refusal {
            status: Status::Unmarked,
            cause: cause.to_string(),
        }
    }
}

impl From<StartError> for Refusal {
    fn from(error: StartError) -> Self {
        match error {
            StartError::Bot(cause) => Refusal {
                status: Status::Broken,
                cause,
            },
            StartError::Machine(_) | StartError::MissingPackage(_) => Refusal::unmarked(error),
        }
    }
}

impl Submission {
    pub(crate) fn new(id: String, bot: &GivenBot, installer: &Installer, trust: Trust) -> Self {
        let install = |content| Arc::new(installer.install(content, trust));
        Submission {
            id,
            hand_in: bot.hand_in.clone().map(install),
            path_at_home: path_at_home(bot),
            main: main_file(bot),
            remarkings: 0,
            has_started: Arc::default(),
        }
    }

    /// A keyed hash of its files, which tells nothing of its author. Equal hand-ins share it, and
    /// with it their games.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// A hand-in from which no bot can be read was never tried, so a person must look at it.
    pub(crate) fn content(&self) -> Result<&Content, Refusal> {
        match &self.hand_in {
            Ok(installed) => Ok(&installed.content),
            Err(cause) => Err(Refusal::unmarked(cause)),
        }
    }

    pub(crate) fn refused(&self, stage: Stage, refusal: Refusal) -> Assessment {
        Assessment {
            language: self.language_name().map(str::to_owned),
            main: self.main.clone(),
            contents_hash: self.contents_hash(),
            path_at_home: self.path_at_home.clone(),
            ..Assessment::without_games(stage, refusal.status, refusal.cause)
        }
    }

    pub(crate) fn language_name(&self) -> Option<&'static str> {
        Some(match self.content().ok()? {
            Content::Bundle(bundle) => bundle.language().name(),
            _ => "wasm",
        })
    }

    /// A hash of its source files, whatever their names and white space.
    pub(crate) fn contents_hash(&self) -> Option<String> {
        let bundle = match self.content().ok()? {
            Content::Bundle(bundle) => bundle,
            module => return Some(module.hash().to_owned()),
        };
        let hash = |contents: &[u8]| {
            let visible = contents.iter().filter(|byte| !byte.is_ascii_whitespace());
            content_hash(&Vec::from_iter(visible.copied()))
        };
        let mut hashes: Vec<String> = bundle.own_code().map(hash).collect();
        hashes.sort();
        hashes.dedup();
        Some(content_hash(hashes.concat().as_bytes()))
    }
}

fn path_at_home(bot: &GivenBot) -> String {
    if let Ok(Content::Bundle(bundle)) = &bot.hand_in
        && bundle.files().count() == 1
    {
        return format!("./{}", bundle.main());
    }
    module_file(bot).map_or_else(|| ".".to_owned(), |module| format!("./{module}"))
}

fn main_file(bot: &GivenBot) -> Option<String> {
    let main = match bot.hand_in.as_ref().ok()? {
        Content::Bundle(bundle) => bundle.main(),
        // A folder or a zip plays as a module only if it holds just one.
        _ => module_file(bot).unwrap_or("*.wasm"),
    };
    Some(main.to_owned())
}

/// The hand-in's name, if it is a module on its own.
fn module_file(bot: &GivenBot) -> Option<&str> {
    let name = Path::new(&bot.path).file_name()?.to_str()?;
    name.to_lowercase().ends_with(".wasm").then_some(name)
}

/// Keeps each hand-in's content, and so its build, in a registry for as long as a submission has it.
#[derive(Clone)]
pub(crate) struct Installer {
    registry: Arc<BotRegistry>,
    /// How many submissions have the content of each hash.
    counts: Arc<Mutex<HashMap<String, usize>>>,
}

struct Installed {
    content: Content,
    installer: Installer,
}

impl Installer {
    pub fn new(registry: Arc<BotRegistry>) -> Self {
        Installer {
            registry,
            counts: Arc::default(),
        }
    }

    fn install(&self, content: Content, trust: Trust) -> Installed {
        let mut counts = self.counts.lock();
        *counts.entry(content.hash().to_owned()).or_default() += 1;
        self.registry.add_content(content.clone(), trust);
        Installed {
            content,
            installer: self.clone(),
        }
    }
}

impl Drop for Installed {
    fn drop(&mut self) {
        let hash = self.content.hash();
        let mut counts = self.installer.counts.lock();
        match counts.get_mut(hash) {
            Some(count @ 2..) => *count -= 1,
            _ => {
                counts.remove(hash);
                self.installer.registry.remove_content(hash);
            }
        }
    }
}
