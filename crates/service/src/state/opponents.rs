//! The bots that people have lately played against, kept built from move to move.

use super::recent::Recent;
use crate::error::Result;
use cake_proto::Player;
use cake_runner::bots::BotRegistry;
use parking_lot::Mutex;
use std::sync::Arc;

const MOST_KEPT: usize = 16;

#[derive(PartialEq)]
pub struct OpponentKey {
    /// Only its owner may use an upload, so each person has their own opponents.
    pub person: String,
    pub name: String,
    pub upload: Option<String>,
}

#[derive(Clone)]
pub struct Opponent {
    pub player: Player,
    pub registry: Arc<BotRegistry>,
}

#[derive(Default)]
pub struct Opponents {
    bots: Mutex<Recent<OpponentKey, Opponent, MOST_KEPT>>,
}

impl Opponents {
    /// No lock is held during `build`, which may take seconds.
    pub fn get_or_build(
        &self,
        key: OpponentKey,
        build: impl FnOnce() -> Result<Opponent>,
    ) -> Result<Opponent> {
        if let Some(opponent) = self.bots.lock().get(&key) {
            return Ok(opponent);
        }
        let opponent = build()?;
        if opponent.player.is_bot() {
            self.bots.lock().insert(key, opponent.clone());
        }
        Ok(opponent)
    }
}
