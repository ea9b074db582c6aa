//! What a resolver remembers of each bot that it has read.

use super::names::misspelt;
use super::{GivenBot, Result, Unplayable};
use crate::plan::{BotOrigin, BrokenBot};
use cake_proto::{Params, Player};
use cake_runner::bots::entry::Content;

/// A bot that a name stands for, or the reason why it cannot play.
#[derive(Clone, Debug)]
pub struct NamedBot {
    /// The player's full name. A hand-in's name is its id.
    pub name: String,
    /// What people call the bot, if it was handed in.
    pub display_name: Option<String>,
    pub bot: Result<Player, Unplayable>,
}

#[derive(Clone)]
pub(super) struct KnownBot {
    pub player: Result<Player, Unplayable>,
    /// The player's parameters, which are known even if it cannot play.
    pub params: Params,
    pub origin: BotOrigin,
    /// The files of a bundle or a module.
    pub content: Option<Content>,
}

impl KnownBot {
    pub fn without_files(player: Result<Player, Unplayable>) -> Self {
        KnownBot {
            player,
            params: Params::default(),
            origin: BotOrigin::default(),
            content: None,
        }
    }

    pub fn handed_in(bot: GivenBot) -> Self {
        let is_bundle = matches!(bot.hand_in, Ok(Content::Bundle(_)));
        KnownBot {
            content: bot.hand_in.as_ref().ok().cloned(),
            player: bot.hand_in.map(|content| content.player(&bot.name)),
            params: Params::default(),
            origin: BotOrigin {
                display_name: bot.display_name,
                path: is_bundle.then_some(bot.path),
            },
        }
    }

    /// The same bot with parameters. `full_name` is for the error.
    pub fn with_params(&self, full_name: &str, params: Params) -> Result<KnownBot> {
        if let Some(Content::Module(_)) = self.content {
            let cause = "a WebAssembly module is given no turn, and so no parameters";
            return Err(misspelt(full_name, cause));
        }
        let bot = self.clone();
        Ok(KnownBot {
            player: bot.player.map(|player| player.with_params(params.clone())),
            params,
            ..bot
        })
    }

    pub fn named(&self, full_name: String) -> NamedBot {
        NamedBot {
            name: full_name,
            display_name: self.display_name(),
            bot: self.player.clone(),
        }
    }

    pub fn as_broken(&self, full_name: &str) -> Option<BrokenBot> {
        Some(BrokenBot {
            cause: self.player.as_ref().err()?.to_string(),
            name: full_name.to_owned(),
            display_name: self.display_name(),
        })
    }

    fn display_name(&self) -> Option<String> {
        let shown = self.origin.display_name.as_ref()?;
        Some(format!("{shown}{}", self.params))
    }
}
