//! A player of any kind, as a referee sees it.

use super::launch::StartError;
use super::spawn::last_words;
use super::toolchain::missing_package;
use crate::error::JobError;
use cake_game::{Game, GameRules, Position, Referee, Rules, Seat};
use cake_proto::records::Reason;
use std::fmt::Display;
use std::time::Duration;

pub trait Contestant {
    /// Starts game number `game` of the run. Whatever goes wrong shows at the next move.
    fn begin(&mut self, cake: &[i64], rules: GameRules, game: u64, seat: Seat);

    /// A legal move. After a fault, the game is over.
    fn choose(&mut self, position: &Position) -> Result<usize, Fault>;

    /// A move or a forfeit, in a game that cannot be played again, as against a person.
    fn choose_or_forfeit(
        &mut self,
        position: &Position,
    ) -> Result<Result<usize, Forfeit>, BotError> {
        let chosen = match self.choose(position) {
            Err(Fault::Killed(_)) => self.choose(position),
            chosen => chosen,
        };
        match chosen {
            Ok(slice) => Ok(Ok(slice)),
            Err(Fault::Forfeit(forfeit) | Fault::Killed(forfeit)) => Ok(Err(forfeit)),
            Err(Fault::Error(error)) => Err(error),
        }
    }

    /// Whether its process has said `ready batch`.
    fn plays_many_games(&self) -> bool {
        false
    }

    /// What it has written to stderr since this was last called, or the end of that.
    fn take_debug_text(&mut self) -> String {
        String::new()
    }
}

/// Why there is no move.
#[derive(Debug)]
pub enum Fault {
    /// The bot loses this game.
    Forfeit(Forfeit),
    /// A signal that we did not send has struck the bot. It may have come from outside, so the bot
    /// loses only if that happens again in a fresh process.
    Killed(Forfeit),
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
    /// This machine has a fault, such as a lack of processes or of room. The games must wait.
    #[error("{0}")]
    Machine(String),
    /// A bot imports or includes a package of this name, which this machine lacks.
    #[error("a bot {}", StartError::MissingPackage(.0.clone()))]
    MissingPackage(String),
    /// No worker could play this job.
    #[error("{0}")]
    Unplayable(String),
}

/// What a bot has used in one matchup, over all its restarts.
#[derive(Clone, Copy, Default)]
pub struct BotCost {
    pub playing: Duration,
    pub starting: Duration,
    /// The wall time of the first start, if the bot was not already running.
    pub warm_up: Duration,
    pub peak_bytes: u64,
}

impl Forfeit {
    pub(super) fn missing_package(&self) -> Option<String> {
        let package = package_behind_crash(&self.detail, &self.stderr_tail);
        package.filter(|_| self.reason == Reason::Crash)
    }
}

/// The package whose lack has crashed a bot, going by the bot's own words. Only its last exception
/// counts, as it may have caught an earlier one.
pub fn package_behind_crash(detail: &str, stderr: &str) -> Option<String> {
    missing_package(detail).or_else(|| missing_package(&last_words::exception(stderr)?))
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

    pub(super) fn as_forfeit(&self) -> Option<&Forfeit> {
        match self {
            Fault::Forfeit(forfeit) | Fault::Killed(forfeit) => Some(forfeit),
            Fault::Error(_) => None,
        }
    }

    pub(super) fn is_timeout(&self) -> bool {
        (self.as_forfeit()).is_some_and(|forfeit| forfeit.reason == Reason::Timeout)
    }

    /// Puts `words` before a forfeit's detail.
    pub(super) fn prefixed(mut self, words: &str) -> Fault {
        if let Fault::Forfeit(forfeit) | Fault::Killed(forfeit) = &mut self {
            forfeit.detail.insert_str(0, words);
        }
        self
    }

    /// One line, for a fault that keeps a bot from playing at all.
    pub(super) fn summary(&self) -> String {
        let forfeit = match self {
            Fault::Forfeit(forfeit) | Fault::Killed(forfeit) => forfeit,
            Fault::Error(error) => return error.to_string(),
        };
        match last_words::exception(&forfeit.stderr_tail) {
            Some(exception) => format!("{} (stderr: {exception})", forfeit.detail),
            None => forfeit.detail.clone(),
        }
    }
}

impl From<BotError> for Fault {
    fn from(error: BotError) -> Fault {
        Fault::Error(error)
    }
}

impl From<JobError> for BotError {
    fn from(error: JobError) -> BotError {
        BotError::unplayable(error)
    }
}

impl From<BotError> for StartError {
    fn from(error: BotError) -> StartError {
        match error {
            BotError::Missing(cause) | BotError::Machine(cause) => StartError::Machine(cause),
            BotError::MissingPackage(package) => StartError::MissingPackage(package),
            BotError::Unplayable(cause) => StartError::Bot(cause),
        }
    }
}

impl From<Fault> for StartError {
    fn from(fault: Fault) -> StartError {
        match fault {
            Fault::Error(error) => error.into(),
            Fault::Forfeit(_) | Fault::Killed(_) => StartError::Bot(fault.summary()),
        }
    }
}

impl BotError {
    pub(crate) fn abandoned() -> BotError {
        BotError::Missing("the batch was abandoned".to_owned())
    }

    pub(crate) fn unplayable(cause: impl ToString) -> BotError {
        BotError::Unplayable(cause.to_string())
    }

    pub(super) fn cannot_start(name: &str, cause: impl Display) -> BotError {
        BotError::Unplayable(format!("bot `{name}` cannot start: {cause}"))
    }
}

/// Plays one game, to its end or to a forfeit by the seat that was to move. The first time that a
/// seat's bot is killed, the game begins again.
pub fn play_game(
    cake: &[i64],
    rules: impl Into<Rules>,
    game: u64,
    mut players: [&mut dyn Contestant; 2],
) -> Result<(Game, Option<Forfeit>), BotError> {
    let rules = rules.into().for_cake(cake);
    let mut was_killed = [false; 2];
    'game: loop {
        for (player, seat) in players.iter_mut().zip(Seat::BOTH) {
            player.begin(cake, rules, game, seat);
        }
        let mut referee = Referee::new(cake, rules);
        while !referee.is_over() {
            let position = referee.position();
            let seat = position.turn().index();
            match players[seat].choose(&position) {
                Ok(slice) => referee
                    .take(slice)
                    .map_err(|illegal| JobError::IllegalMove { game, illegal })?,
                Err(Fault::Killed(_)) if !was_killed[seat] => {
                    was_killed[seat] = true;
                    continue 'game;
                }
                Err(Fault::Forfeit(forfeit) | Fault::Killed(forfeit)) => {
                    return Ok((referee.into_game(), Some(forfeit)));
                }
                Err(Fault::Error(error)) => return Err(error),
            }
        }
        return Ok((referee.into_game(), None));
    }
}

/// An answer that is no legal move, worded to follow the bot's name.
#[derive(Debug, thiserror::Error)]
#[error("answered {answer} where {legal} legal{mistake}")]
pub(super) struct IllegalAnswer {
    answer: i64,
    legal: String,
    /// The likely mistake behind it, or nothing.
    mistake: &'static str,
}

impl From<IllegalAnswer> for Fault {
    fn from(illegal: IllegalAnswer) -> Fault {
        Fault::forfeit(Reason::Illegal, illegal.to_string())
    }
}

pub(super) fn legal_move(position: &Position, answer: i64) -> Result<usize, IllegalAnswer> {
    let index = usize::try_from(answer).ok();
    if let Some(slice) = index.filter(|&slice| position.is_legal(slice)) {
        return Ok(slice);
    }
    let legal = match position.legal().collect::<Vec<_>>()[..] {
        [only] => format!("only {only} was"),
        [left, right] => format!("only {left} and {right} were"),
        ref all => format!("only 0 to {} were", all.len().saturating_sub(1)),
    };
    let mistake = if position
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
    Err(IllegalAnswer {
        answer,
        legal,
        mistake,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_missing_only_if_the_last_exception_says_so() {
        let lack = "  File \"a.py\", line 1\nModuleNotFoundError: No module named 'numba'\n";
        let slip = "  File \"a.py\", line 9\nIndexError: list index out of range\n";
        let package = |stderr: [&str; 2]| {
            let forfeit = Forfeit {
                reason: Reason::Crash,
                detail: "exited with code 1".to_owned(),
                stderr_tail: stderr.concat(),
            };
            forfeit.missing_package()
        };
        assert_eq!(package([slip, lack]).as_deref(), Some("numba"));
        assert_eq!(package([lack, slip]), None);
    }
}
