//! The entries of a plan: where each came from, and its files.

use cake_proto::Player;
use cake_runner::bots::entry::{Bundle, Language};
use cake_runner::bots::function::is_function;
use cake_runner::bots::params;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A player that was given as a file, a folder or a zip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The player's name, without parameters.
    pub id: String,
    /// As typed, or within the folder of hand-ins.
    pub path: String,
    pub language: Language,
    /// The player's hash, and that of `bytes`.
    pub hash: String,
    /// Of its [`Bundle`]. The store keeps them apart from the plan's JSON.
    #[serde(skip)]
    pub bytes: Arc<[u8]>,
}

impl Entry {
    pub fn new(id: &str, path: &str, bundle: &Bundle) -> Entry {
        Entry {
            id: id.to_owned(),
            path: path.to_owned(),
            language: bundle.language(),
            hash: bundle.hash().to_owned(),
            bytes: bundle.bytes().clone(),
        }
    }

    pub fn bundle(&self) -> Result<Bundle, String> {
        Bundle::from_bytes(self.bytes.clone())
    }
}

impl super::Plan {
    /// `None` for a built-in strategy, a module, or a bot of a bots file.
    pub fn entry(&self, player: &Player) -> Option<&Entry> {
        let Player::Process { name, hash, .. } = player else {
            return None;
        };
        let key = (params::split(name).0, hash);
        let found = (self.entries).binary_search_by(|entry| (&*entry.id, &entry.hash).cmp(&key));
        found.ok().map(|index| &self.entries[index])
    }

    /// What people call a player that was handed in.
    pub fn display_name(&self, player: &Player) -> Option<&str> {
        self.display_names.get(player.name()).map(String::as_str)
    }

    /// Whether any player is a program of a bots file, whose files no store holds.
    pub fn needs_bots_file(&self) -> bool {
        (self.players.iter()).any(|player| self.needs_bots_file_for(player))
    }

    pub(crate) fn needs_bots_file_for(&self, player: &Player) -> bool {
        matches!(player, Player::Process { .. })
            && self.entry(player).is_none()
            && !is_function(player)
    }

    /// The first player that is a function of the calling program, which no other process can play.
    pub fn function(&self) -> Option<&str> {
        self.players
            .iter()
            .find(|player| is_function(player))
            .map(Player::name)
    }
}
