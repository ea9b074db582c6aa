//! A hand-in, as a league plays it.

use crate::assessment::Status;
use cake_plan::players::{GivenBot, Unplayable};
use cake_runner::bots::entry::Content;
use cake_runner::bots::{BotRegistry, Trust, content_hash};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// One version of someone's bot, without their name. Clones are cheap.
#[derive(Clone)]
pub struct Submission {
    id: String,
    hand_in: Result<Arc<Installed>, Unplayable>,
    /// How its author names it in a command, from within its folder.
    pub(crate) path_at_home: String,
    first_start: Arc<OnceLock<Result<(), Refusal>>>,
}

/// Why a submission does not play.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub status: Status,
    pub cause: String,
}

impl Submission {
    pub(crate) fn new(id: String, bot: &GivenBot, installer: &Installer, trust: Trust) -> Self {
        let install = |content| Arc::new(installer.install(content, trust));
        Submission {
            id,
            hand_in: bot.hand_in.clone().map(install),
            path_at_home: path_at_home(bot),
            first_start: Arc::default(),
        }
    }

    /// A keyed hash of its files, which tells nothing of its author. Equal hand-ins share it, and
    /// with it their games.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn content(&self) -> Result<&Content, Refusal> {
        match &self.hand_in {
            Ok(installed) => Ok(&installed.content),
            Err(cause) => Err(Refusal {
                status: Status::Unreadable,
                cause: cause.to_string(),
            }),
        }
    }

    /// Calls `start` the first time, and from then on gives what that call gave.
    pub(crate) fn start_once(
        &self,
        start: impl FnOnce() -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        self.first_start.get_or_init(start).clone()
    }

    pub(crate) fn language_name(&self) -> Option<&'static str> {
        Some(match self.content().ok()? {
            Content::Bundle(bundle) => bundle.language().name(),
            _ => "wasm",
        })
    }

    /// A hash of its files' contents, whatever their names and white space.
    pub(crate) fn contents_hash(&self) -> Option<String> {
        let bundle = match self.content().ok()? {
            Content::Bundle(bundle) => bundle,
            module => return Some(module.hash().to_owned()),
        };
        let hash = |(_, contents): (&str, &[u8])| {
            let visible = contents.iter().filter(|byte| !byte.is_ascii_whitespace());
            content_hash(&Vec::from_iter(visible.copied()))
        };
        let mut hashes: Vec<String> = bundle.files().map(hash).collect();
        hashes.sort();
        Some(content_hash(hashes.concat().as_bytes()))
    }
}

fn path_at_home(bot: &GivenBot) -> String {
    if let Ok(Content::Bundle(bundle)) = &bot.hand_in
        && bundle.files().count() == 1
    {
        return format!("./{}", bundle.main());
    }
    let file = Path::new(&bot.path).file_name();
    match file.and_then(|name| name.to_str()) {
        Some(module) if module.to_lowercase().ends_with(".wasm") => format!("./{module}"),
        _ => ".".to_owned(),
    }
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
