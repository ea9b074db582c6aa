//! Single games, and finding a stored run's again. [`transcripts`](crate::transcripts) shows them.

mod builtins;
mod found;
mod recorded;

pub use found::{FoundGames, findings};
pub use recorded::{ReplayError, with_game};
pub use recorded::{Replayer, moves};

use cake_game::{Game, Seat, Spec, Values, move_losses};
use cake_proto::Player;
use cake_proto::records::Reason;

/// The moves of a game, given its cell and its index.
pub(crate) type Moves<'a> = &'a dyn Fn(usize, u64) -> Option<Vec<usize>>;

pub struct PlayedGame<'a> {
    pub players: [&'a str; 2],
    pub index: u64,
    /// Whether other rules than the standard ones were asked for. A `fair` head start may come to 0.
    pub has_other_rules: bool,
    /// `None` for a user's cake.
    pub values: Option<Values>,
    /// What the user's file calls the cake.
    pub name: Option<&'a str>,
    pub cake: &'a [i64],
    /// After a forfeit, as far as it went.
    pub game: Game,
    pub forfeit: Option<Forfeit>,
    /// What each seat lost against perfect play, if the engine has told.
    pub known_regret: Option<[u128; 2]>,
}

pub struct Forfeit {
    pub seat: Seat,
    pub reason: Reason,
}

impl PlayedGame<'_> {
    /// `None` for a draw.
    pub fn winner(&self) -> Option<Seat> {
        match &self.forfeit {
            Some(forfeit) => Some(forfeit.seat.other()),
            None => self.game.winner(),
        }
    }

    /// A forfeited game has no margin.
    pub fn margin(&self) -> Option<i64> {
        self.forfeit.is_none().then(|| self.game.margin())
    }

    /// What each move lost against perfect play.
    pub fn losses(&self) -> Vec<i64> {
        move_losses(self.cake, self.game.rules, &self.game.moves)
    }
}

/// Gives the strategy that a player is, unless it is a bot.
pub(crate) fn built_in(player: &Player) -> Option<Spec> {
    player.name.parse().ok().filter(|_| !player.is_bot())
}
