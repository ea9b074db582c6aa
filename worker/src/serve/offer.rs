//! What a worker offers. It looks again regularly, and so notices a changed bot, an upgraded
//! toolchain, or a package that is installed.

use cake_game::Engine;
use cake_proto::{Offer, Toolchain};
use cake_runner::bots::{BotRegistry, check_toolchain, toolchain_here, usable_toolchains};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The bots and the toolchains that this machine has.
pub struct Stock {
    pub registry: Arc<BotRegistry>,
    accepts_entries: bool,
    last_seen: Mutex<Arc<Seen>>,
}

#[derive(Default)]
struct Seen {
    of_entries: Vec<Toolchain>,
    /// The commands of the bots file by their hashes, each with its toolchain if it has one. A command
    /// whose interpreter does not work here is left out.
    of_commands: BTreeMap<String, Option<Toolchain>>,
}

impl Stock {
    /// It offers no bot until it is refreshed.
    pub fn new(registry: Arc<BotRegistry>, accepts_entries: bool) -> Self {
        Stock {
            registry,
            accepts_entries,
            last_seen: Mutex::default(),
        }
    }

    /// Reads the bots file and its bots' files again, and looks at each toolchain. It blocks.
    pub fn refresh(&self) {
        self.registry.refresh();
        let before = self.seen();
        let mut seen = Seen::default();
        if self.accepts_entries {
            seen.of_entries = usable_toolchains();
        }
        let suspended = self.registry.suspended().into_iter();
        let known = suspended.filter(|hash| before.of_commands.contains_key(hash));
        for hash in self.registry.hashes().into_iter().chain(known) {
            let earlier = before.of_commands.get(&hash).and_then(Option::as_ref);
            if let Some(toolchain) = self.of_command(&hash, earlier) {
                seen.of_commands.insert(hash, toolchain);
            }
        }
        if !seen.of_entries.is_empty() && seen.of_entries != before.of_entries {
            let describe = |it: &Toolchain| format!("{} ({it})", it.language.name());
            let described = Vec::from_iter(seen.of_entries.iter().map(describe));
            tracing::info!("accepting entries in {}", described.join(", "));
        }
        *self
            .last_seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = Arc::new(seen);
    }

    /// What this worker can play at present.
    pub fn offer(&self) -> Offer {
        let seen = self.seen();
        let mut bots = self.registry.hashes();
        bots.retain(|hash| seen.of_commands.contains_key(hash));
        let with_toolchain = |(hash, toolchain): (&String, &Option<Toolchain>)| {
            Some((hash.clone(), toolchain.clone()?))
        };
        Offer {
            engines: Engine::available().iter().map(Engine::to_string).collect(),
            bots: bots.into_iter().collect(),
            bot_toolchains: seen.of_commands.iter().filter_map(with_toolchain).collect(),
            toolchains: seen.of_entries.clone(),
            suspended: self.registry.suspended().into_iter().collect(),
        }
    }

    /// Gives `None` if the command's interpreter does not work here.
    fn of_command(&self, hash: &str, earlier: Option<&Toolchain>) -> Option<Option<Toolchain>> {
        // An unconfined command has no bundle.
        let Some(content) = self.registry.content(hash) else {
            return Some(None);
        };
        let folder = self.registry.folder();
        // This spares reading the bot's imports again.
        match earlier.filter(|earlier| check_toolchain(&content, folder, earlier).is_ok()) {
            Some(earlier) => Some(Some(earlier.clone())),
            None => toolchain_here(&content, folder).ok(),
        }
    }

    fn seen(&self) -> Arc<Seen> {
        self.last_seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}
