//! The bots of a stored run: bundles and modules, which it holds, and commands, which it only names.

use super::hand_ins::place;
use super::{ALL_BOTS, KnownBot, PlayerError, PlayerResolver, Result};
use crate::plan::{BotOrigin, Plan};
use cake_proto::Player;
use cake_runner::bots::entry::Content;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A bundle or a module of an earlier run, which needs no file. A new run chooses its toolchain anew.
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
                player: player.without_toolchain(),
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

    /// Lets this process play a stored run's bundles and modules. Its unconfined commands become what
    /// the bots file has under their names today, which may be bundles or modules. None is started.
    pub fn take_up(&mut self, plan: &mut Plan) -> Result<()> {
        for content in plan.content.values() {
            self.install(content)?;
        }
        for player in plan.players.iter_mut().filter(|player| player.is_command()) {
            let name = player.to_string();
            let found = self.find(&name)?;
            *player = match &found.player {
                Ok(today) => today.clone(),
                Err(_) => return Err(PlayerError::Broken(Vec::from_iter(found.as_broken(&name)))),
            };
        }
        self.describe_bots(plan);
        Ok(())
    }
}
