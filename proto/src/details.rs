//! Results for which a [`Reply`] has no field. They travel beside it, where a coordinator that does
//! not know them does not look.

use crate::{NotableGame, Reply};
use serde::{Deserialize, Serialize};

/// More about the games of a [`Side`](crate::Side). Like a tally, it merges in any order.
/// It is JSON, and may only gain fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Details {
    /// The games that `worst_regret` was chosen from. Fewer than [`Regret::games`](crate::Regret)
    /// if some were played by a worker that sends no details.
    pub regret_games: u64,
    /// For each seat, the game in which it lost most against perfect play; `points` is that loss.
    pub worst_regret: [Option<NotableGame>; 2],
}

impl Details {
    pub fn merge(&mut self, other: &Details) {
        self.regret_games = self.regret_games.saturating_add(other.regret_games);
        for (ours, theirs) in self.worst_regret.iter_mut().zip(other.worst_regret) {
            *ours = NotableGame::higher(*ours, theirs);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DetailedReply {
    pub reply: Reply,
    /// One for each side played, or none at all.
    pub details: Vec<Details>,
}

impl From<Reply> for DetailedReply {
    fn from(reply: Reply) -> Self {
        DetailedReply {
            reply,
            details: Vec::new(),
        }
    }
}
