//! What a coordinator asks of a worker.

use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// Names one batch. A worker copies it into its reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub run: String,
    /// A hash of the run's plan, so that a result of another grid is never taken for one of ours.
    pub plan: u64,
    /// Differs each time a range of games is sent.
    pub batch: u64,
    pub cell: u32,
    pub games: Range<u64>,
}

/// One batch of games, with everything that a worker needs to play it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub ticket: Ticket,
    pub seed: u64,
    /// `ring` or `row`.
    pub shape: String,
    pub cakes: Cakes,
    /// First player, second player.
    pub players: [Player; 2],
    /// Also play each cake with the seats swapped, as a duel does.
    pub mirrored: bool,
    /// `auto`, or the name of an engine.
    pub engine: String,
    pub regret: bool,
    /// Games with an index below this are the cost sample, however the cell is cut into batches.
    pub cost_games: u64,
    /// The batch is suspected of killing workers, so nothing may be played beside it.
    pub alone: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cakes {
    /// Made from the seed. `values` names the distribution, or a search: then the cake of game `k`
    /// is the worst that its chain `k` finds.
    Generated { slices: u32, values: String },
    /// The user's own: one for each game of the ticket's range.
    Listed(Vec<Vec<i64>>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Player {
    /// A built-in strategy, by its canonical name.
    Builtin(String),
    /// A program from the worker's own bots file. No message holds a command. Its name may end in
    /// parameters, as in `mine:a=1:b=0.5`.
    Process {
        name: String,
        hash: String,
        deterministic: bool,
        limits: BotLimits,
    },
    Wasm {
        name: String,
        hash: String,
        limits: BotLimits,
        module: Arc<[u8]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotLimits {
    pub move_cpu_millis: u64,
    pub move_wall_millis: u64,
    pub move_fuel: u64,
    pub startup_millis: u64,
    pub memory_bytes: u64,
}

impl Player {
    pub fn name(&self) -> &str {
        match self {
            Player::Builtin(name) | Player::Process { name, .. } | Player::Wasm { name, .. } => {
                name
            }
        }
    }

    pub fn bot_hash(&self) -> Option<&str> {
        match self {
            Player::Builtin(_) => None,
            Player::Process { hash, .. } | Player::Wasm { hash, .. } => Some(hash),
        }
    }

    pub fn is_bot(&self) -> bool {
        self.bot_hash().is_some()
    }

    /// Whether the same job always gives the same games, so that it can be audited.
    pub fn is_reproducible(&self) -> bool {
        !matches!(
            self,
            Player::Process {
                deterministic: false,
                ..
            }
        )
    }
}
