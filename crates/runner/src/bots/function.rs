//! Players that are functions of the program that uses this library. They play only in its process.

pub use super::cost::{Question, ReplayRequest};

use super::contestant::{BotCost, BotError, Contestant, Fault, legal_move};
use super::cost::{LONGEST_TRACED_GAME, Measurable};
use super::lockstep::{Due, Lockstep, Turn, TurnList, forced_move};
use crate::identity::random_word;
use crate::interrupt::AbandonFlag;
use cake_game::{GameRules, Position, Referee, Seat, seat_seed};
use cake_proto::{Params, Player, PlayerKind};
use parking_lot::RwLock;
use std::any::Any;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A round has as many games as take about this long, so that results are recorded as they would be in batches.
const ROUND: Duration = Duration::from_millis(500);
const FIRST_WIDTH: usize = 16;
/// A function that gives up has stopped its run, which takes a moment to notice.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

pub trait Function: Send + Sync {
    /// A slice for each turn, and the CPU time that they took. An illegal one forfeits its game.
    /// `None` gives up the batch.
    fn choose(&self, turns: Turns) -> Option<(Vec<i64>, Duration)>;

    /// The figures that the request's [`Question`] asks for. With `None`, a report gives no cost
    /// for the function.
    fn replay(&self, _request: &ReplayRequest, _params: &Params) -> Option<Vec<u64>> {
        None
    }

    fn manner(&self) -> Manner {
        Manner::Batched
    }

    /// All functions of a run that may share their variables must give the same lock.
    fn lock(&self) -> GamesLock {
        GamesLock::default()
    }
}

/// How a function wants to be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// It sees one game from start to end, and is not asked for a forced move.
    OneGame,
    /// It keeps many games apart, and is not asked for a forced move.
    Interleaved,
    /// It is asked for every move of many games.
    Batched,
}

/// Keeps other threads' games away from functions while one of them must see a game alone.
/// A clone is the same lock. There is one for both seats, so no two threads can wait for each other.
#[derive(Clone, Default)]
pub struct GamesLock(Arc<RwLock<()>>);

impl GamesLock {
    pub(super) fn during<T>(&self, must_be_alone: bool, play: impl FnOnce() -> T) -> T {
        let _alone = must_be_alone.then(|| self.0.write());
        let _among_others = (!must_be_alone).then(|| self.0.read());
        play()
    }
}

/// Games that are played together.
pub struct Round {
    pub cakes: Vec<Vec<i64>>,
    /// The rules of each game. They differ in their head starts at most.
    pub rules: Vec<GameRules>,
    pub first_game: u64,
    /// The seed of each game, which is the one that a program would get as `seed`.
    pub seeds: Vec<u64>,
    pub params: Params,
    /// The function may keep anything here, for as long as these games last.
    pub notes: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// The moves that are due in a round.
pub struct Turns {
    pub round: Arc<Round>,
    /// Each game's place in the round, and its moves so far.
    pub games: Vec<(usize, Vec<usize>)>,
}

impl Turns {
    /// A referee for each game, with that game's place in the round.
    pub fn referees(&self) -> impl Iterator<Item = (usize, Referee<'_>)> {
        self.games.iter().map(|(place, moves)| {
            let cake = &self.round.cakes[*place];
            (
                *place,
                Referee::after(cake, self.round.rules[*place], moves),
            )
        })
    }
}

/// Nothing tells whether two functions play alike, so each gets a hash of its own, and its games
/// are never reused.
pub fn player(name: &str) -> Player {
    let hash = format!("{:016x}{:016x}", random_word(), random_word());
    Player::new(name, PlayerKind::Function { hash })
}

pub(super) struct FunctionBot {
    pub function: Arc<dyn Function>,
    params: Params,
    run_seed: u64,
    abandon: AbandonFlag,
    round: Option<Arc<Round>>,
    round_began: Instant,
    width: usize,
    pub cost: BotCost,
}

impl FunctionBot {
    pub fn new(
        function: Arc<dyn Function>,
        params: Params,
        run_seed: u64,
        abandon: &AbandonFlag,
    ) -> Self {
        FunctionBot {
            function,
            params,
            run_seed,
            abandon: abandon.clone(),
            round: None,
            round_began: Instant::now(),
            width: FIRST_WIDTH,
            cost: BotCost::default(),
        }
    }

    /// Returns a legal move for each turn.
    fn ask<'a>(&mut self, turns: impl TurnList<'a>) -> Result<Vec<usize>, Fault> {
        let round = self.round.clone().filter(|_| !self.abandon.is_set());
        let asked = round.and_then(|round| {
            let so_far = |turn: Turn| (turn.index, turn.position.moves().to_vec());
            let games = turns.clone().map(so_far).collect();
            self.function.choose(Turns { round, games })
        });
        let answered = asked.filter(|(answers, _)| answers.len() == turns.len());
        let (answers, cpu) = answered.ok_or_else(|| self.give_up())?;
        self.cost.playing += cpu;
        let legal = |(turn, answer): (Turn, i64)| Ok(legal_move(&turn.position, answer)?);
        turns.zip(answers).map(legal).collect()
    }

    fn give_up(&self) -> BotError {
        let began = Instant::now();
        while !self.abandon.is_set() && began.elapsed() < TIME_TO_STOP {
            std::thread::sleep(Duration::from_millis(5));
        }
        BotError::unplayable("a function gave no moves")
    }
}

/// A function has no time limit, so it has no deadline either.
impl Measurable for FunctionBot {
    fn figures(&mut self, request: &ReplayRequest, _deadline: Instant) -> Option<Vec<u64>> {
        let replay = || {
            let is_wanted = !self.abandon.is_set();
            is_wanted.then(|| self.function.replay(request, &self.params))?
        };
        self.function.lock().during(true, replay)
    }

    fn contestant(&mut self) -> Option<&mut dyn Contestant> {
        None
    }

    fn can_weigh(&self, game: Duration) -> bool {
        game <= LONGEST_TRACED_GAME
    }
}

impl Lockstep for FunctionBot {
    fn width(&self, _slices: usize) -> usize {
        match self.function.manner() {
            Manner::OneGame => 1,
            Manner::Interleaved | Manner::Batched => self.width,
        }
    }

    fn is_asked_forced_moves(&self) -> bool {
        self.function.manner() == Manner::Batched
    }

    fn begin_many(&mut self, games: &[Referee], first_game: u64, seat: Seat) {
        let numbers = (first_game..).take(games.len());
        let round = Round {
            cakes: Vec::from_iter(games.iter().map(|game| game.position().cake().to_vec())),
            rules: games.iter().map(Referee::rules).collect(),
            first_game,
            seeds: Vec::from_iter(numbers.map(|game| seat_seed(self.run_seed, game, seat))),
            params: self.params.clone(),
            notes: OnceLock::new(),
        };
        self.round = Some(round.into());
        self.round_began = Instant::now();
    }

    fn choose_many(&mut self, due: &Due, moves: &mut Vec<usize>) -> Result<(), Fault> {
        *moves = self.ask(due.turns())?;
        Ok(())
    }

    fn end_many(&mut self, games: usize, _slices: usize) -> bool {
        let fit = games as f64 * ROUND.div_duration_f64(self.round_began.elapsed());
        self.width = (fit as usize).max(2);
        true
    }
}

impl Contestant for FunctionBot {
    fn begin(&mut self, cake: &[i64], rules: GameRules, game: u64, seat: Seat) {
        self.begin_many(&[Referee::new(cake, rules)], game, seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        if let Some(slice) = forced_move(position).filter(|_| !self.is_asked_forced_moves()) {
            return Ok(slice);
        }
        let turn = Turn {
            index: 0,
            game: self.round.as_ref().map_or(0, |round| round.first_game),
            position: *position,
        };
        Ok(self.ask(std::iter::once(turn))?[0])
    }
}
