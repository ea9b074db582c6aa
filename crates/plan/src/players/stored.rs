//! The bots of a stored run: bundles and modules, which it holds, and commands, which it only names.

use super::hand_ins::place;
use super::{ALL_BOTS, KnownBot, PlayerError, PlayerResolver, Result};
use crate::plan::{BotOrigin, Plan};
use cake_proto::Player;
use cake_runner::bots::entry::Content;
use cake_runner::bots::{BotError, Likeness};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A bundle or a module of an earlier run, which needs no file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoredBot {
    pub player: Player,
    origin: BotOrigin,
    content: Content,
}

impl StoredBot {
    pub fn all(plan: &Plan) -> Vec<StoredBot> {
        let stored = |player: &Player| {
            Some(StoredBot {
                content: plan.content_of(player)?.clone(),
                origin: plan.origins.get(&player.name).cloned().unwrap_or_default(),
                player: player.clone(),
            })
        };
        plan.players.iter().filter_map(stored).collect()
    }

    /// Where the bot's files lay. A bot with parameters is not the bot that its path alone names.
    fn place(&self) -> Option<PathBuf> {
        let path = self.origin.path.as_ref()?;
        self.player
            .params
            .is_empty()
            .then(|| place(Path::new(path)))
    }
}

impl PlayerResolver {
    /// Lets each of these bots stand for its name, unless `names` have it read again: as one of
    /// `@bots`, or by its path.
    pub(crate) fn inherit(&mut self, bots: &[StoredBot], names: &[String]) -> Result<()> {
        let names: Vec<&str> = names.iter().map(|name| name.trim()).collect();
        let read_again = if names.contains(&ALL_BOTS) {
            self.bot_names()
        } else {
            Vec::new()
        };
        let stored_names: Vec<String> = bots.iter().map(|bot| bot.player.to_string()).collect();
        let typed_paths: HashMap<PathBuf, &Path> = names
            .into_iter()
            .filter(|name| !stored_names.iter().any(|stored| stored == name))
            .filter_map(|name| self.as_path(name))
            .map(|path| (place(path), path))
            .collect();
        for (bot, name) in bots.iter().zip(stored_names) {
            match bot.place().and_then(|place| typed_paths.get(&place)) {
                // The new version keeps the id that the earlier run gave this path.
                Some(path) if self.hand_ins.get(&name).is_none() => {
                    let shown = bot.origin.display_name.clone().unwrap_or_default();
                    self.hand_ins.insert(name, shown, path.to_path_buf(), false);
                }
                None if read_again.binary_search(&name).is_err() => {
                    self.install(&bot.content)?;
                    let known = KnownBot {
                        player: Ok(bot.player.clone()),
                        params: bot.player.params.clone(),
                        origin: bot.origin.clone(),
                        content: Some(bot.content.clone()),
                    };
                    self.known.insert(name, known);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Lets this process play a stored run's bundles and modules, and checks that each of its
    /// commands is here in the version that the run began with.
    pub fn take_up(&self, plan: &Plan) -> Result<()> {
        for content in plan.content.values() {
            self.install(content)?;
        }
        let changed: Vec<BotError> = plan
            .players
            .iter()
            .filter(|player| player.is_command())
            .filter_map(|player| self.registry.verify(player).err())
            .collect();
        if !changed.is_empty() {
            return Err(PlayerError::Changed(changed));
        }
        // This is only a warning, as the file may be one that the bot writes.
        for (name, now) in self.registry.fingerprints() {
            let origin = plan.origins.get(&name);
            let earlier = origin.and_then(|origin| origin.fingerprint.as_ref());
            if earlier.is_some_and(|earlier| Likeness::of(earlier, &now) == Likeness::Changed) {
                tracing::warn!(
                    "a file that bot `{name}` seems to use has changed since the run began, so its games may differ"
                );
            }
        }
        Ok(())
    }
}
