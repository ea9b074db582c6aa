//! The bots of a stored run: entries and modules, which it holds, and programs, which it only names.

use super::hand_ins::place;
use super::{ALL_BOTS, NamedBot, PlayerError, PlayerResolver, Result};
use crate::plan::{Entry, Plan};
use cake_proto::Player;
use cake_runner::bots::function::is_function;
use cake_runner::bots::{BotError, Likeness};
use std::collections::HashMap;
use std::path::Path;

/// An entry or a module of an earlier run, which needs no file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoredBot {
    pub player: Player,
    display_name: Option<String>,
    entry: Option<Entry>,
}

impl StoredBot {
    pub fn all(plan: &Plan) -> Vec<StoredBot> {
        let is_stored = |player: &&Player| {
            player.is_bot() && !plan.needs_bots_file_for(player) && !is_function(player)
        };
        let stored = |player: &Player| StoredBot {
            player: player.clone(),
            display_name: plan.display_name(player).map(str::to_owned),
            entry: plan.entry(player).cloned(),
        };
        plan.players.iter().filter(is_stored).map(stored).collect()
    }
}

impl PlayerResolver {
    /// Lets each of these stand for its name, unless `names` have it read again: as one of `@bots`,
    /// or by its path.
    pub(crate) fn inherit(&mut self, bots: &[StoredBot], names: &[String]) -> Result<()> {
        let names = || names.iter().map(|name| name.trim());
        let all_bots = match names().any(|name| name == ALL_BOTS) {
            true => self.bot_names(),
            false => Vec::new(),
        };
        let is_inherited = |name: &&str| bots.iter().any(|bot| bot.player.name() == *name);
        let paths = names().filter(|name| !is_inherited(name));
        let paths = paths.filter_map(|name| self.as_path(name));
        let paths: HashMap<_, _> = paths.map(|path| (place(path), path)).collect();
        for stored in bots {
            let name = stored.player.name().to_owned();
            let entry = stored.entry.as_ref();
            let own_entry = entry.filter(|entry| entry.id == name);
            let typed = own_entry.and_then(|entry| paths.get(&place(Path::new(&entry.path))));
            if let (Some(&path), None) = (typed, self.hand_ins.get(&name)) {
                let shown = stored.display_name.clone().unwrap_or_default();
                self.hand_ins.insert(name, shown, path.to_owned(), false);
            } else if typed.is_none() && all_bots.binary_search(&name).is_err() {
                entry.map(|entry| self.install_stored(entry)).transpose()?;
                let found = NamedBot {
                    name: name.clone(),
                    display_name: stored.display_name.clone(),
                    bot: Ok(stored.player.clone()),
                    entry: entry.cloned(),
                };
                self.found.insert(name, found);
            }
        }
        Ok(())
    }

    /// Makes a stored run's entries startable, and checks that each of its other process bots is here
    /// in the version that the run began with.
    pub fn take_up(&self, plan: &Plan) -> Result<()> {
        for entry in &plan.entries {
            self.install_stored(entry)?;
        }
        let programs = (plan.players.iter()).filter(|player| plan.needs_bots_file_for(player));
        let verify = |player| self.registry.verify(player).err();
        let changed: Vec<BotError> = programs.filter_map(verify).collect();
        if !changed.is_empty() {
            return Err(PlayerError::Changed(changed));
        }
        // Only a warning, as the file may be one that the bot writes.
        for (name, now) in self.registry.fingerprints() {
            let earlier = plan.fingerprints.get(&name);
            if earlier.is_some_and(|earlier| Likeness::of(earlier, &now) == Likeness::Changed) {
                tracing::warn!(
                    "a file that bot `{name}` seems to use has changed since the run began, so its games may differ"
                );
            }
        }
        Ok(())
    }

    fn install_stored(&self, entry: &Entry) -> Result<()> {
        let damaged = |cause| BotError::Missing(format!("stored bot `{}`: {cause}", entry.id));
        self.install(entry.bundle().map_err(damaged)?)
    }
}
