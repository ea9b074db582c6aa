//! A player of any kind, as a referee sees it.

use super::BotRegistry;
use super::process::ProcessBot;
use super::wasm::{Compiled, WasmBot};
use cake_game::{Game, Position, Referee, Seat, Shape, Spec, Strategy, seat_seed};
use cake_proto::Player;
use cake_proto::records::Reason;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub trait Contestant {
    /// Starts game number `game` of the run. Whatever goes wrong shows at the next move.
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat);

    /// A legal move. After a fault, the game is over.
    fn choose(&mut self, position: &Position) -> Result<usize, Fault>;
}

/// Why there is no move.
#[derive(Debug)]
pub enum Fault {
    /// The bot loses this game.
    Forfeit(Forfeit),
    /// The game cannot be played here, and has no result.
    Error(BotError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit {
    pub reason: Reason,
    /// What the bot did, worded to follow its name.
    pub detail: String,
    pub stderr_tail: String,
}

#[derive(Debug, thiserror::Error)]
pub enum BotError {
    /// This version of the bot is not here, or does not start here. Another worker may play it.
    #[error("{0}")]
    Missing(String),
    /// No worker could play this job.
    #[error("{0}")]
    Unplayable(String),
}

/// What a bot has used since it was seated, over all its restarts.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub playing: Duration,
    pub starting: Duration,
    /// The wall time of the first start, if the bot was not alive when it was seated.
    pub warm_up: Duration,
    pub peak_bytes: u64,
}

impl Fault {
    /// A forfeit with no stderr to show.
    pub(super) fn forfeit(reason: Reason, detail: impl Into<String>) -> Fault {
        Fault::Forfeit(Forfeit {
            reason,
            detail: detail.into(),
            stderr_tail: String::new(),
        })
    }

    /// One line, for a fault that keeps a bot from playing at all.
    pub(super) fn summary(&self) -> String {
        match self {
            Fault::Error(error) => error.to_string(),
            Fault::Forfeit(Forfeit {
                detail,
                stderr_tail,
                ..
            }) => match stderr_tail.lines().last() {
                Some(last_words) => format!("{detail} (stderr: {})", last_words.trim()),
                None => detail.clone(),
            },
        }
    }
}

impl From<BotError> for Fault {
    fn from(error: BotError) -> Fault {
        Fault::Error(error)
    }
}

/// A player for single games. A process bot is started at its first move.
pub fn contestant(
    player: &Player,
    registry: &Arc<BotRegistry>,
    run_seed: u64,
) -> Result<Box<dyn Contestant>, BotError> {
    Ok(match player {
        Player::Builtin(name) => Box::new(Builtin::new(name, run_seed)?),
        Player::Process {
            name, hash, limits, ..
        } => Box::new(ProcessBot::new(
            registry, name, hash, *limits, run_seed, None,
        )?),
        Player::Wasm {
            name,
            module,
            limits,
            ..
        } => {
            let compiled = Compiled::new(module).map(Rc::new);
            let bot = compiled.and_then(|compiled| WasmBot::new(compiled, *limits, run_seed));
            Box::new(bot.map_err(|cause| BotError::cannot_start(name, &cause))?)
        }
    })
}

impl BotError {
    pub(super) fn unplayable(cause: impl ToString) -> BotError {
        BotError::Unplayable(cause.to_string())
    }

    pub(super) fn cannot_start(name: &str, cause: &str) -> BotError {
        BotError::Unplayable(format!("bot `{name}` cannot start: {cause}"))
    }
}

/// Starts a bot and stops it again. The error says in one line why it does not start.
pub fn try_start(player: &Player, registry: &Arc<BotRegistry>) -> Result<(), String> {
    match player {
        Player::Builtin(_) => Ok(()),
        Player::Process {
            name, hash, limits, ..
        } => {
            let mut bot = ProcessBot::new(registry, name, hash, *limits, 0, None)
                .map_err(|error| error.to_string())?;
            bot.start_once().map(drop).map_err(|fault| fault.summary())
        }
        Player::Wasm { module, limits, .. } => {
            WasmBot::new(Rc::new(Compiled::new(module)?), *limits, 0)?.try_start()
        }
    }
}

/// Plays one game, to its end or to a forfeit by the seat that was to move.
pub fn play_game(
    cake: &[i64],
    shape: Shape,
    game: u64,
    mut players: [&mut dyn Contestant; 2],
) -> Result<(Game, Option<Forfeit>), BotError> {
    for (player, seat) in players.iter_mut().zip(Seat::BOTH) {
        player.begin(cake, shape, game, seat);
    }
    let mut referee = Referee::new(cake, shape);
    while !referee.is_over() {
        let position = referee.position();
        match players[position.turn().index()].choose(&position) {
            Ok(slice) => referee
                .take(slice)
                .map_err(|illegal| BotError::Unplayable(format!("game {game}: {illegal}")))?,
            Err(Fault::Forfeit(forfeit)) => return Ok((referee.into_game(), Some(forfeit))),
            Err(Fault::Error(error)) => return Err(error),
        }
    }
    Ok((referee.into_game(), None))
}

pub(super) struct Builtin {
    pub spec: Spec,
    strategy: Box<dyn Strategy>,
    run_seed: u64,
}

impl Builtin {
    pub fn new(name: &str, run_seed: u64) -> Result<Builtin, BotError> {
        let spec: Spec = name.parse().map_err(BotError::unplayable)?;
        Ok(Builtin {
            strategy: spec.build(),
            spec,
            run_seed,
        })
    }
}

impl Contestant for Builtin {
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        self.strategy
            .begin(cake, shape, seat_seed(self.run_seed, game, seat));
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        Ok(self.strategy.choose(position))
    }
}

/// The answer as a move, or else what is wrong with it and the likely slip behind it.
pub(super) fn legal_move(position: &Position, answer: i64) -> Result<usize, String> {
    let index = usize::try_from(answer).ok();
    if let Some(slice) = index.filter(|&slice| position.is_legal(slice)) {
        return Ok(slice);
    }
    let legal = match position.legal().collect::<Vec<_>>()[..] {
        [only] => format!("only {only} was"),
        [left, right] => format!("only {left} and {right} were"),
        ref all => format!("only 0 to {} were", all.len().saturating_sub(1)),
    };
    let slip = if position
        .legal()
        .any(|slice| position.cake()[slice] == answer)
    {
        "; that is the value of a legal slice, and the answer must be its index"
    } else if index.is_some_and(|index| index < position.legal().len()) {
        "; the answer must be the slice's index in the cake, not its place among the legal moves"
    } else if index.is_some_and(|index| position.moves().contains(&index)) {
        "; that slice was already taken"
    } else {
        ""
    };
    Err(format!("answered {answer} where {legal} legal{slip}"))
}
