//! The stored form of a player, and of what a plan knows about its bots.

use super::Malformed;
use cake_plan::plan::{BotOrigin, BrokenBot};
use cake_proto::{BotLimits, BundleKind, Language, Params, Player, PlayerKind, Toolchain};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
pub struct StoredPlayer {
    pub name: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, f64>,
    pub kind: StoredPlayerKind,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredPlayerKind {
    Builtin,
    Bundle {
        hash: String,
        kind: StoredBundleKind,
        toolchain: Option<StoredToolchain>,
        limits: StoredLimits,
    },
    Module {
        hash: String,
        limits: StoredLimits,
    },
    Command {
        hash: String,
        deterministic: bool,
        limits: StoredLimits,
    },
    Function {
        hash: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredBundleKind {
    Entry { language: StoredLanguage },
    Command { deterministic: bool },
}

#[derive(Serialize, Deserialize)]
pub struct StoredToolchain {
    language: StoredLanguage,
    name: String,
    version: String,
    packages: BTreeMap<String, Option<String>>,
}

stored_enum!(StoredLanguage for Language {
    Python = "python",
    JavaScript = "javascript",
    Java = "java",
    C = "c",
    Cpp = "cpp",
    Rust = "rust",
});

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StoredLimits {
    move_cpu_millis: u64,
    move_wall_millis: u64,
    move_fuel: u64,
    startup_millis: u64,
    memory_bytes: u64,
    /// Formats before 4 lack this key, and every bot of theirs could interleave its games.
    #[serde(default = "always")]
    may_interleave: bool,
}

fn always() -> bool {
    true
}

#[derive(Default, Serialize, Deserialize)]
pub struct StoredOrigin {
    pub display_name: Option<String>,
    pub path: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredBrokenBot {
    name: String,
    cause: String,
    display_name: Option<String>,
}

pub fn stored_params(params: &Params) -> BTreeMap<String, f64> {
    params
        .iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

impl From<&Player> for StoredPlayer {
    fn from(player: &Player) -> Self {
        StoredPlayer {
            name: player.name.clone(),
            params: stored_params(&player.params),
            kind: player.kind.clone().into(),
        }
    }
}

impl TryFrom<StoredPlayer> for Player {
    type Error = Malformed;

    fn try_from(stored: StoredPlayer) -> Result<Self, Malformed> {
        Ok(Player {
            name: stored.name,
            params: stored.params.try_into()?,
            kind: stored.kind.into(),
        })
    }
}

impl From<PlayerKind> for StoredPlayerKind {
    fn from(kind: PlayerKind) -> Self {
        match kind {
            PlayerKind::Builtin => Self::Builtin,
            PlayerKind::Bundle {
                hash,
                kind,
                toolchain,
                limits,
            } => Self::Bundle {
                hash,
                kind: kind.into(),
                toolchain: toolchain.map(Into::into),
                limits: limits.into(),
            },
            PlayerKind::Module { hash, limits } => Self::Module {
                hash,
                limits: limits.into(),
            },
            PlayerKind::Command {
                hash,
                deterministic,
                limits,
            } => Self::Command {
                hash,
                deterministic,
                limits: limits.into(),
            },
            PlayerKind::Function { hash } => Self::Function { hash },
        }
    }
}

impl From<StoredPlayerKind> for PlayerKind {
    fn from(stored: StoredPlayerKind) -> Self {
        match stored {
            StoredPlayerKind::Builtin => Self::Builtin,
            StoredPlayerKind::Bundle {
                hash,
                kind,
                toolchain,
                limits,
            } => Self::Bundle {
                hash,
                kind: kind.into(),
                toolchain: toolchain.map(Into::into),
                limits: limits.into(),
            },
            StoredPlayerKind::Module { hash, limits } => Self::Module {
                hash,
                limits: limits.into(),
            },
            StoredPlayerKind::Command {
                hash,
                deterministic,
                limits,
            } => Self::Command {
                hash,
                deterministic,
                limits: limits.into(),
            },
            StoredPlayerKind::Function { hash } => Self::Function { hash },
        }
    }
}

impl From<BundleKind> for StoredBundleKind {
    fn from(kind: BundleKind) -> Self {
        match kind {
            BundleKind::Entry { language } => Self::Entry {
                language: language.into(),
            },
            BundleKind::Command { deterministic } => Self::Command { deterministic },
        }
    }
}

impl From<StoredBundleKind> for BundleKind {
    fn from(stored: StoredBundleKind) -> Self {
        match stored {
            StoredBundleKind::Entry { language } => Self::Entry {
                language: language.into(),
            },
            StoredBundleKind::Command { deterministic } => Self::Command { deterministic },
        }
    }
}

convert_fields!(StoredToolchain for Toolchain { language, name, version, packages });
convert_fields!(StoredLimits for BotLimits {
    move_cpu_millis, move_wall_millis, move_fuel, startup_millis, memory_bytes, may_interleave,
});
convert_fields!(StoredOrigin for BotOrigin { display_name, path });
convert_fields!(StoredBrokenBot for BrokenBot { name, cause, display_name });
