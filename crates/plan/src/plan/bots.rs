//! What a plan knows of its bots besides the players themselves.

mod again;

pub use again::{PlayedAgain, WhyAgain};

use super::Plan;
use crate::text::escape::printable;
use cake_proto::Player;
use cake_runner::bots::entry::Content;
use serde::{Deserialize, Serialize};

/// Where a bot came from. None of this changes a game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BotOrigin {
    /// What people call a bot that was handed in.
    pub display_name: Option<String>,
    /// Where a bundle's files lay: as typed, or within the folder of hand-ins.
    pub path: Option<String>,
}

impl Plan {
    /// What people call a player that was handed in, followed by its parameters.
    pub fn display_name(&self, player: &Player) -> Option<String> {
        let shown = self.origins.get(&player.name)?.display_name.as_ref()?;
        Some(format!("{shown}{}", player.params))
    }

    /// Where a bundle's files lay when the run began.
    pub fn path_of(&self, player: &Player) -> Option<&str> {
        self.origins.get(&player.name)?.path.as_deref()
    }

    /// The files of a bundle or a module.
    pub fn content_of(&self, player: &Player) -> Option<&Content> {
        self.content.get(&player.content()?.hash)
    }

    /// The file of an entry that plays.
    pub fn main_file_of(&self, player: &Player) -> Option<&str> {
        let Content::Bundle(entry) = self.content_of(player)? else {
            return None;
        };
        Some(entry.main())
    }

    /// Whether any player is an unconfined command, whose files no store holds, or a command whose
    /// interpreter lies beside the bots file.
    pub fn needs_bots_file(&self) -> bool {
        let needs_its_folder = |content: &Content| matches!(content, Content::Command(command) if command.needs_its_folder());
        self.players.iter().any(Player::is_command) || self.content.values().any(needs_its_folder)
    }

    /// The first player that is a function of the calling program, which no other process can play.
    pub fn function(&self) -> Option<&Player> {
        self.players.iter().find(|player| player.is_function())
    }
}

/// A bot that cannot start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("bot {} cannot start: {}", self.title(), self.indented_cause())]
pub struct BrokenBot {
    pub name: String,
    pub cause: String,
    /// What people call the bot, if it was handed in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
}

impl BrokenBot {
    /// The cause for a terminal, where a compiler's lines must not pass for those of other bots.
    pub fn indented_cause(&self) -> String {
        let lines = self
            .cause
            .lines()
            .map(|line| printable(&line.replace('\t', " ")));
        lines.collect::<Vec<_>>().join("\n    ")
    }

    /// The name in backticks, and the display name if that is another.
    pub fn title(&self) -> String {
        match self
            .display_name
            .as_ref()
            .filter(|shown| **shown != self.name)
        {
            Some(shown) => format!("`{}` ({})", self.name, printable(shown)),
            None => format!("`{}`", self.name),
        }
    }
}
