//! A bot that is a process: turns in, indexes out.

pub mod idle;
mod launcher_request;
mod pipes;
mod replay;
pub mod reply;
mod request;
mod running;
mod start;
mod width;

pub use replay::MeasuredProcess;

use super::contestant::{BotCost, BotError, Contestant, Fault, legal_move};
use super::limits::{self, GAME_WALL};
use super::lockstep::{Due, Lockstep, Turn, TurnList, forced_move};
use super::registry::{BotRegistry, ProgramId};
use super::spawn::Affinity;
use crate::interrupt::AbandonFlag;
use cake_game::{GameRules, Position, Referee, Seat, seat_seed};
use cake_proto::records::Reason;
use cake_proto::{BotLimits, Params};
use launcher_request::LauncherRequest;
use reply::{BatchReply, Protocol};
use request::{BatchRequest, Request};
use running::{AnswerLimits, Running};
use std::iter;
use std::sync::Arc;
use std::time::{Duration, Instant};
use width::{LineTimes, Width};

/// A bot that has said `ready`.
pub struct Process {
    running: Running,
    protocol: Protocol,
    width: Width,
    /// The CPU time that has been put down to its start or to earlier games.
    charged: Duration,
}

impl Process {
    fn new(running: Running, protocol: Protocol) -> Process {
        Process {
            charged: running.usage().cpu,
            running,
            protocol,
            width: Width::default(),
        }
    }
}

pub struct ProcessBot {
    registry: Arc<BotRegistry>,
    program: ProgramId,
    limits: BotLimits,
    run_seed: u64,
    abandon: AbandonFlag,
    /// No other machine would play its games, so what keeps it from playing is its own forfeit.
    is_last_resort: bool,
    /// `None` until the next move needs one.
    process: Option<Process>,
    /// No process has played for it yet.
    is_cold: bool,
    cost: BotCost,
    /// A launcher has been asked for one of its moves.
    pub has_launcher: bool,
    request: Request,
    batch_request: BatchRequest,
    launcher_request: LauncherRequest,
    // The remaining fields describe the games under way.
    seat: Seat,
    game: u64,
    /// The number of moves that were made before its last answer, and that answer.
    last_answer: Option<(usize, usize)>,
    times: LineTimes,
    pub has_failed_to_start: bool,
}

impl ProcessBot {
    pub fn new(
        registry: &Arc<BotRegistry>,
        program: ProgramId,
        params: &Params,
        limits: BotLimits,
        run_seed: u64,
    ) -> Result<Self, BotError> {
        limits::check(limits).map_err(|cause| BotError::cannot_start(&program.name, cause))?;
        registry.expect(&program)?;
        Ok(ProcessBot {
            registry: registry.clone(),
            program,
            limits,
            run_seed,
            abandon: AbandonFlag::default(),
            is_last_resort: false,
            process: None,
            is_cold: true,
            cost: BotCost::default(),
            has_launcher: false,
            request: Request::new(params),
            batch_request: BatchRequest::new(params),
            launcher_request: LauncherRequest::new(params),
            seat: Seat::First,
            game: 0,
            last_answer: None,
            times: LineTimes::default(),
            has_failed_to_start: false,
        })
    }

    /// Takes a process that is still running from earlier games, if there is one.
    pub fn reusing_idle(mut self) -> Self {
        self.process = idle::take(&self.registry, &self.program, self.limits);
        self.process.take_if(|process| {
            process.running.wake();
            process.running.has_ended()
        });
        self.is_cold = self.process.is_none();
        self
    }

    /// The bot is killed if `abandon` is set while it starts or moves.
    pub fn until(mut self, abandon: &AbandonFlag) -> Self {
        self.abandon = abandon.clone();
        self
    }

    pub fn last_resort(self, is_last_resort: bool) -> Self {
        ProcessBot {
            is_last_resort,
            ..self
        }
    }

    /// Returns what its games cost. A process that can play more waits for them.
    pub fn finish(mut self, owner: u64) -> BotCost {
        if let Some(process) = &mut self.process {
            // Its games are over, so it only loses the process.
            let _ = process.running.check_between_games();
        }
        self.charge();
        if let Some(process) = self.process {
            idle::put(idle::Idle {
                registry: Arc::downgrade(&self.registry),
                program: self.program,
                limits: self.limits,
                owner,
                process,
            });
        }
        self.cost
    }

    /// Adds its last measurement to the cost, and lets go of a process that has ended.
    fn charge(&mut self) {
        self.process.take_if(|process| {
            let usage = process.running.usage();
            self.cost.playing += usage.cpu - std::mem::replace(&mut process.charged, usage.cpu);
            self.cost.peak_bytes = self.cost.peak_bytes.max(usage.peak_bytes);
            process.running.has_ended()
        });
    }

    /// Takes its process out, or starts one.
    fn take_process(&mut self) -> Result<Process, Fault> {
        if let Some(process) = self.process.take() {
            return Ok(process);
        }
        Affinity::free_this_thread();
        let began = Instant::now();
        let process = self.start()?;
        if std::mem::take(&mut self.is_cold) {
            self.cost.warm_up = began.elapsed();
        }
        Ok(process)
    }

    /// The most games that its process may be given at once.
    fn most_games(&self) -> usize {
        let process = self.process.as_ref().filter(|_| self.limits.may_interleave);
        process.map_or(1, |process| process.protocol.most_games())
    }

    /// Sends one request, and writes a legal move for each turn into `moves`. In the single
    /// protocol there is one turn.
    fn ask<'a>(
        &mut self,
        turns: impl TurnList<'a>,
        are_new_games: bool,
        moves: &mut [usize],
    ) -> Result<(), Fault> {
        let mut process = self.take_process()?;
        let limits = AnswerLimits::new(
            Duration::from_millis(self.limits.move_cpu_millis),
            Duration::from_millis(self.limits.move_wall_millis),
            GAME_WALL.saturating_sub(self.times.total),
            &self.abandon,
        );
        let running = &mut process.running;
        let watched_before = running.watched();
        running.share_cpu();
        let seed_of = |game| seat_seed(self.run_seed, game, self.seat);
        let chosen = match process.protocol {
            Protocol::Single => turns.zip(moves).try_for_each(|(turn, slice)| {
                let line = self.request.line(&turn.position);
                *slice = ask_one(running, line, &limits, &turn.position)?;
                Ok(())
            }),
            Protocol::Batch => {
                let line = match are_new_games {
                    true => self.batch_request.first_line(turns.clone(), seed_of),
                    false => self.batch_request.next_line(turns.clone()),
                };
                ask_many(running, line, &limits, turns, moves)
            }
            Protocol::Choose { .. } => {
                self.has_launcher = true;
                let request = match are_new_games {
                    true => self.launcher_request.first(turns.clone(), seed_of),
                    false => self.launcher_request.next(turns.clone()),
                };
                ask_many(running, request, &limits, turns, moves)
            }
        };
        let took = running.watched() - watched_before;
        self.times.total += took;
        self.times.longest = self.times.longest.max(took);
        // After an error, its process may be in the middle of a move.
        if matches!(chosen, Err(Fault::Error(_))) {
            return chosen;
        }
        self.process = Some(process);
        chosen.inspect_err(|_| self.on_forfeit())
    }

    fn on_forfeit(&mut self) {
        self.charge();
        if let Some(process) = &mut self.process {
            process.width = Width::default();
        }
    }

    fn begin_games(&mut self, seat: Seat) {
        self.seat = seat;
        self.last_answer = None;
        self.times = LineTimes::default();
        self.has_failed_to_start = false;
    }

    /// After `games` were played at once, without a fault.
    fn widen(&mut self, games: usize, slices: usize) {
        if let Some(process) = &mut self.process {
            process.width = Width::after(games, slices, self.times, &self.limits);
        }
    }
}

fn ask_one(
    running: &mut Running,
    line: &[u8],
    limits: &AnswerLimits,
    position: &Position,
) -> Result<usize, Fault> {
    let answer = running.ask(line, limits, "one index", reply::number)?;
    legal_move(position, answer)
        .map_err(|illegal| running.forfeit(Reason::Illegal, illegal.to_string()))
}

/// A well-formed reply leaves the bot ready for the next request, so it need not start again.
fn ask_many<'a>(
    running: &mut Running,
    request: &[u8],
    limits: &AnswerLimits,
    turns: impl TurnList<'a>,
    moves: &mut [usize],
) -> Result<(), Fault> {
    let due = "a list with one index for each game";
    let unusual_reply = running.ask(request, limits, due, |line| {
        let is_legal = |(turn, &slice): (Turn, &usize)| turn.position.is_legal(slice);
        if reply::plain_indexes(line, moves) && turns.clone().zip(&*moves).all(is_legal) {
            return Some(None);
        }
        reply::batch(line, turns.len()).map(Some)
    })?;
    let answers = match unusual_reply {
        None => return Ok(()),
        Some(BatchReply::Answers(answers)) => answers,
        Some(BatchReply::Error(cause)) => {
            let detail = format!("failed with {}", reply::describe_error(&cause));
            return Err(running.forfeit_alive(Reason::Crash, detail));
        }
    };
    for ((answer, turn), slice) in answers.iter().zip(turns).zip(moves) {
        let Some(index) = answer.as_i64() else {
            return Err(running.forfeit_alive(Reason::Nonsense, reply::describe_answer(answer)));
        };
        *slice = legal_move(&turn.position, index)
            .map_err(|illegal| running.forfeit_alive(Reason::Illegal, illegal.to_string()))?;
    }
    Ok(())
}

impl Contestant for ProcessBot {
    fn begin(&mut self, cake: &[i64], rules: GameRules, game: u64, seat: Seat) {
        self.request.begin(
            cake,
            rules,
            seat,
            game,
            seat_seed(self.run_seed, game, seat),
        );
        self.game = game;
        self.begin_games(seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        let moves = position.moves();
        // Not so at its first move, or if the caller has made another move in its place.
        let previous = position.rules().turns.previous(moves.len());
        let follows = (self.last_answer.take())
            .is_some_and(|(made, answer)| previous == Some(made) && moves[made] == answer);
        let turn = Turn {
            index: 0,
            game: self.game,
            position: *position,
        };
        // Only its greeting tells whether it is asked for a forced move.
        if self.process.is_none() {
            self.process = Some(self.take_process()?);
        }
        let mut slice = 0;
        match forced_move(position).filter(|_| !self.is_asked_forced_moves()) {
            Some(forced) => slice = forced,
            None => self.ask(iter::once(turn), !follows, std::slice::from_mut(&mut slice))?,
        }
        self.last_answer = Some((moves.len(), slice));
        if position.is_last_turn() {
            self.widen(1, position.cake().len());
        }
        Ok(slice)
    }

    fn plays_many_games(&self) -> bool {
        self.most_games() > 1
    }

    fn take_debug_text(&mut self) -> String {
        let text = self
            .process
            .as_mut()
            .map(|process| process.running.take_debug_text());
        text.unwrap_or_default()
    }
}

impl Lockstep for ProcessBot {
    fn width(&self, slices: usize) -> usize {
        let process = self.process.as_ref();
        let games = process.map_or(1, |process| process.width.games(slices));
        games.min(self.most_games())
    }

    fn is_asked_forced_moves(&self) -> bool {
        (self.process.as_ref()).is_some_and(|process| process.protocol.asks_forced_moves())
    }

    fn begin_many(&mut self, _games: &[Referee], _first_game: u64, seat: Seat) {
        self.begin_games(seat);
    }

    fn choose_many(&mut self, due: &Due, moves: &mut Vec<usize>) -> Result<(), Fault> {
        moves.resize(due.turns().len(), 0);
        self.ask(due.turns(), due.are_first, moves)
    }

    fn end_many(&mut self, games: usize, slices: usize) -> bool {
        let is_within_limits = (self.process.as_mut())
            .is_some_and(|process| process.running.check_between_games().is_ok());
        self.widen(games, slices);
        if !is_within_limits {
            self.charge();
        }
        is_within_limits
    }
}
