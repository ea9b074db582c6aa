//! What callers still name. It goes when they have moved.

use super::{BotError, BotRegistry, Player};
use std::collections::BTreeMap;

#[derive(PartialEq)]
pub enum Likeness {
    Same,
    Changed,
    NearbyChange,
    TooManyFiles,
}

impl Likeness {
    pub fn of(_: &str, _: &str) -> Likeness {
        Likeness::Changed
    }
}

impl BotRegistry {
    pub fn fingerprints(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    pub fn verify(&self, player: &Player) -> Result<(), BotError> {
        let hash = player.bot_hash().unwrap_or_default();
        let found = self.bots_file.find(&player.name, hash).map(drop);
        found.ok_or_else(|| self.bots_file.lack(&player.name, hash))
    }

    pub fn change(&self, _: &Player) -> Option<String> {
        None
    }
}
