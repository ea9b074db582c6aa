//! Who plays a seat: a built-in strategy, or one of the four kinds of bot.

use crate::{ContentId, ContentKind, Language, Params, Toolchain};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A player holds no files and no command. It names them by their hash.
///
/// `Display` gives the full name that users see, such as `mine:depth=3`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// The name without the parameters. A built-in strategy has its canonical name, with its
    /// arguments, such as `lookahead:4`.
    pub name: String,
    /// Only a bundle, a command or a function reads its parameters.
    pub params: Params,
    pub kind: PlayerKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlayerKind {
    /// A strategy that every worker has.
    Builtin,
    /// Files that run in the sandbox. The bot can read no others, so their hash is its identity.
    Bundle {
        hash: String,
        kind: BundleKind,
        /// The one toolchain that plays it in a run. This is `None` until the run has chosen one,
        /// and in the runs of releases that recorded none.
        toolchain: Option<Toolchain>,
        limits: BotLimits,
    },
    /// A WebAssembly module, which a worker fetches by its hash.
    Module { hash: String, limits: BotLimits },
    /// A program of the worker's own bots file that runs outside the sandbox. The hash covers its
    /// command and its `files`, but it may read anything else.
    Command {
        hash: String,
        /// Whether its author says that it always plays the same games.
        deterministic: bool,
        limits: BotLimits,
    },
    /// A function of the program that uses the library, which plays only in that process. Nothing
    /// tells whether two functions play alike, so the hash is random.
    Function { hash: String },
}

/// How a bundle is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BundleKind {
    /// Source files, which a worker fetches by their hash and builds.
    Entry { language: Language },
    /// A command of a bots file, with its files. Only a worker whose own bots file gives the same
    /// bundle plays it.
    Command {
        /// Whether its author says that it always plays the same games.
        deterministic: bool,
    },
}

/// How much time, fuel and memory a bot may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotLimits {
    pub move_cpu_millis: u64,
    pub move_wall_millis: u64,
    pub move_fuel: u64,
    pub startup_millis: u64,
    pub memory_bytes: u64,
    /// Whether a bot that asks for it is given several games at once. For marks it never is.
    pub may_interleave: bool,
}

impl Player {
    /// The [public name](Self::public_name) of every bot of a private run.
    pub const PRIVATE_BOT_NAME: &str = "(private)";

    /// A player without parameters.
    pub fn new(name: impl Into<String>, kind: PlayerKind) -> Player {
        Player {
            name: name.into(),
            params: Params::default(),
            kind,
        }
    }

    pub fn builtin(name: impl Into<String>) -> Player {
        Player::new(name, PlayerKind::Builtin)
    }

    /// The same player, with these parameters in place of its own.
    #[must_use]
    pub fn with_params(self, params: Params) -> Player {
        Player { params, ..self }
    }

    /// The hash that tells this version of a bot from others. A built-in strategy has none.
    pub fn bot_hash(&self) -> Option<&str> {
        match &self.kind {
            PlayerKind::Builtin => None,
            PlayerKind::Bundle { hash, .. }
            | PlayerKind::Module { hash, .. }
            | PlayerKind::Command { hash, .. }
            | PlayerKind::Function { hash } => Some(hash),
        }
    }

    pub fn is_bot(&self) -> bool {
        self.kind != PlayerKind::Builtin
    }

    /// Whether it runs as a process of its own, as bundles and commands do.
    pub fn is_process(&self) -> bool {
        matches!(
            self.kind,
            PlayerKind::Bundle { .. } | PlayerKind::Command { .. }
        )
    }

    pub fn is_bundle(&self) -> bool {
        matches!(self.kind, PlayerKind::Bundle { .. })
    }

    pub fn is_command(&self) -> bool {
        matches!(self.kind, PlayerKind::Command { .. })
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, PlayerKind::Function { .. })
    }

    /// Whether the same job always gives the same games, so that it can be audited.
    pub fn is_reproducible(&self) -> bool {
        match self.kind {
            PlayerKind::Builtin | PlayerKind::Module { .. } => true,
            PlayerKind::Command { deterministic, .. }
            | PlayerKind::Bundle {
                kind: BundleKind::Command { deterministic },
                ..
            } => deterministic,
            PlayerKind::Bundle { .. } | PlayerKind::Function { .. } => false,
        }
    }

    /// Built-in strategies and functions have no limits.
    pub fn limits(&self) -> Option<BotLimits> {
        match self.kind {
            PlayerKind::Builtin | PlayerKind::Function { .. } => None,
            PlayerKind::Bundle { limits, .. }
            | PlayerKind::Module { limits, .. }
            | PlayerKind::Command { limits, .. } => Some(limits),
        }
    }

    pub fn limits_mut(&mut self) -> Option<&mut BotLimits> {
        match &mut self.kind {
            PlayerKind::Builtin | PlayerKind::Function { .. } => None,
            PlayerKind::Bundle { limits, .. }
            | PlayerKind::Module { limits, .. }
            | PlayerKind::Command { limits, .. } => Some(limits),
        }
    }

    /// The toolchain that its run has chosen for a bundle.
    pub fn toolchain(&self) -> Option<&Toolchain> {
        match &self.kind {
            PlayerKind::Bundle { toolchain, .. } => toolchain.as_ref(),
            _ => None,
        }
    }

    /// A player that is no bundle stays as it is.
    pub fn set_toolchain(&mut self, chosen: Option<Toolchain>) {
        if let PlayerKind::Bundle { toolchain, .. } = &mut self.kind {
            *toolchain = chosen;
        }
    }

    /// The same bot, as it is before a run has chosen its toolchain.
    #[must_use]
    pub fn without_toolchain(&self) -> Player {
        let mut player = self.clone();
        player.set_toolchain(None);
        player
    }

    /// The language of an entry.
    pub fn language(&self) -> Option<Language> {
        match self.kind {
            PlayerKind::Bundle {
                kind: BundleKind::Entry { language },
                ..
            } => Some(language),
            _ => None,
        }
    }

    /// The bundle or the module that a runner must be given before it can play this player.
    pub fn content(&self) -> Option<ContentId> {
        match &self.kind {
            PlayerKind::Bundle { hash, .. } => Some(ContentId::new(ContentKind::Bundle, hash)),
            PlayerKind::Module { hash, .. } => Some(ContentId::new(ContentKind::Module, hash)),
            _ => None,
        }
    }

    /// The name to use where anyone may see the player's figures. All settings of a bot's
    /// parameters count as one, and so do all bots of a private run.
    pub fn public_name(&self, hides_bot_names: bool) -> &str {
        if hides_bot_names && self.is_bot() {
            Player::PRIVATE_BOT_NAME
        } else {
            &self.name
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", self.name, self.params))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: BotLimits = BotLimits {
        move_cpu_millis: 1,
        move_wall_millis: 2,
        move_fuel: 3,
        startup_millis: 4,
        memory_bytes: 5,
        may_interleave: true,
    };

    fn bundle(name: &str) -> Player {
        let kind = PlayerKind::Bundle {
            hash: "ab".to_owned(),
            kind: BundleKind::Entry {
                language: Language::Python,
            },
            toolchain: None,
            limits: LIMITS,
        };
        Player::new(name, kind)
    }

    #[test]
    fn parameters_are_in_the_full_name_and_not_in_the_public_one() {
        let player = bundle("mine").with_params(":b=0.5:a=1".parse().unwrap());
        assert_eq!(player.to_string(), "mine:a=1:b=0.5");
        assert_eq!(player.public_name(false), "mine");
    }

    #[test]
    fn a_private_run_hides_the_names_of_its_bots_alone() {
        assert_eq!(bundle("ada").public_name(true), "(private)");
        assert_eq!(Player::builtin("greedy").public_name(true), "greedy");
    }

    #[test]
    fn only_the_kind_says_what_a_worker_must_fetch() {
        let command = PlayerKind::Command {
            hash: "ab".to_owned(),
            deterministic: false,
            limits: LIMITS,
        };
        let fetched = ContentId::new(ContentKind::Bundle, "ab");
        assert_eq!(bundle("mine").content(), Some(fetched));
        assert_eq!(Player::new("mine", command).content(), None);
    }
}
