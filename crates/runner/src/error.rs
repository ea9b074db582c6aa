//! Why a job cannot be played on any machine.

use crate::causes::ENGINES_DISAGREE;
use cake_game::wording::quoted;
use cake_game::{IllegalMove, InputError};
use std::ops::Range;

/// A job comes from the network, so it may be nonsense. The last three are faults of an engine.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum JobError {
    #[error("the batch has no games")]
    NoGames,
    #[error("games {games:?} are not a part of the batch's {batch:?}")]
    OutsideTheBatch {
        games: Range<u64>,
        batch: Range<u64>,
    },
    #[error("the batch lists {cakes} cakes for games {games:?}")]
    WrongCakeCount { cakes: usize, games: Range<u64> },
    /// The game refuses a name, a size or a value.
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{} is a bot, not a built-in strategy", quoted(.0))]
    NotBuiltin(String),
    #[error("a search makes its own cakes, and the batch lists some")]
    SearchOfListedCakes,
    #[error("a search cannot test seat {0}; the seats are 0 and 1")]
    NoSuchSeat(u8),
    #[error("a chain of a search cannot evaluate {0} cakes")]
    ChainLength(u64),
    #[error("game {game}: {illegal}")]
    IllegalMove { game: u64, illegal: IllegalMove },
    #[error("{ENGINES_DISAGREE} {game}: plain gives {plain:?} and {engine} gives {other:?}")]
    EnginesDisagree {
        game: u64,
        plain: [i64; 2],
        engine: String,
        other: [i64; 2],
    },
    #[error("'{strategy}' moved differently when game {game} was replayed")]
    ReplayDiffers { strategy: String, game: u64 },
}
