//! Results for which a [`Reply`] has no field. They travel beside it, where a coordinator that does
//! not know them does not look.

use crate::{Findings, NotableGame, Reply};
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
    /// With the first side of a mirrored job.
    #[serde(skip_serializing_if = "is_default")]
    pub paired: PairedMargins,
    /// Of a search, whose games are its chains.
    #[serde(skip_serializing_if = "is_default")]
    pub findings: Findings,
}

/// A job's first player's margins from both seats of a cake, added up, over some cakes. A forfeit
/// counts as the cake's worst margin: all its values, taken as positive, against the bot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PairedMargins {
    pub cakes: u64,
    pub sum: i128,
    pub squares: u128,
}

impl PairedMargins {
    pub fn add_cake(&mut self, margin: i64) {
        self.merge(&PairedMargins {
            cakes: 1,
            sum: margin.into(),
            squares: u128::from(margin.unsigned_abs()).pow(2),
        });
    }

    pub fn merge(&mut self, other: &PairedMargins) {
        self.cakes = self.cakes.saturating_add(other.cakes);
        self.sum = self.sum.saturating_add(other.sum);
        self.squares = self.squares.saturating_add(other.squares);
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Details {
    pub fn merge(&mut self, other: &Details) {
        self.regret_games = self.regret_games.saturating_add(other.regret_games);
        for (ours, theirs) in self.worst_regret.iter_mut().zip(other.worst_regret) {
            *ours = NotableGame::higher(*ours, theirs);
        }
        self.paired.merge(&other.paired);
        self.findings.merge(&other.findings);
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
