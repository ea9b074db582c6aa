//! Bots that are named with parameters, as in `mine.py:depth=3`.

use super::{NamedBot, PlayerError, PlayerResolver, Result};
use cake_game::Spec;
use cake_proto::Player;
use cake_runner::bots::params::{self, Params};

impl PlayerResolver {
    /// The name without its parameters, and those as they are spelt from here on.
    pub(super) fn split_params<'a>(&self, name: &'a str) -> Result<(&'a str, String)> {
        let (bot, ending) = params::split(name);
        if ending.is_empty() || self.found.contains_key(name) || self.as_path(name).is_some() {
            return Ok((name, String::new()));
        }
        let params = match bot.parse::<Spec>() {
            Ok(_) => Err("a built-in strategy has no named parameters".to_owned()),
            Err(_) => Params::of(name),
        };
        let params = params.map_err(|cause| misspelt(name, &cause))?;
        Ok((bot.trim_end(), params.to_string()))
    }
}

impl NamedBot {
    /// The same bot under a name that ends in parameters.
    pub(super) fn with_params(&self, name: &str) -> Result<NamedBot> {
        if let Ok(Player::Wasm { .. }) = self.bot {
            let cause = "a WebAssembly module is given no turn, and so no parameters";
            return Err(misspelt(name, cause));
        }
        let ending = params::split(name).1;
        Ok(NamedBot {
            name: name.to_owned(),
            display_name: (self.display_name.as_ref()).map(|shown| format!("{shown}{ending}")),
            bot: self.bot.clone().map(|player| renamed(&player, name)),
            entry: self.entry.clone(),
        })
    }
}

pub fn renamed(player: &Player, new_name: &str) -> Player {
    let mut player = player.clone();
    let (Player::Builtin(name) | Player::Process { name, .. } | Player::Wasm { name, .. }) =
        &mut player;
    new_name.clone_into(name);
    player
}

fn misspelt(name: &str, cause: &str) -> PlayerError {
    PlayerError::Misspelt {
        name: name.to_owned(),
        message: format!("strategy {}: {cause}", cake_game::wording::quoted(name)),
    }
}
