//! A bot that is a program: lines of JSON in, indexes out.

pub mod idle;
mod pipes;
pub mod reply;
mod request;
mod running;
mod start;
mod width;

use super::contestant::{BotCost, BotError, Contestant, Fault, legal_move};
use super::limits::{self, GAME_WALL};
use super::lockstep::{Lockstep, Turn};
use super::registry::{BotRegistry, ProgramId};
use crate::interrupt::AbandonFlag;
use cake_game::{Position, Seat, Shape, seat_seed};
use cake_proto::records::Reason;
use cake_proto::{BotLimits, Params};
use reply::{BatchReply, Protocol};
use request::{BatchRequest, Request};
use running::{AnswerLimits, Running};
use std::sync::Arc;
use std::time::{Duration, Instant};
use width::{LineTimes, Width};

/// A process may read its files late, so they are hashed again this often while it is reused.
const VERSION_CHECK: Duration = Duration::from_secs(1);
/// A host that is told to stop, along with its bots, has abandoned its games by then.
const TIME_TO_ABANDON: Duration = Duration::from_secs(1);

/// A bot that has said `ready`.
pub struct Process {
    running: Running,
    protocol: Protocol,
    width: Width,
    /// The CPU time that has been put down to its start or to earlier games.
    charged: Duration,
    verified: Instant,
}

impl Process {
    fn new(running: Running, protocol: Protocol) -> Process {
        Process {
            charged: running.usage().cpu,
            running,
            protocol,
            width: Width::default(),
            verified: Instant::now(),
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
    request: Request,
    batch_request: BatchRequest,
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
            request: Request::new(params),
            batch_request: BatchRequest::new(params),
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
            if process.verified.elapsed() < VERSION_CHECK {
                return process.running.has_ended();
            }
            process.verified = Instant::now();
            let launch = self.registry.launch(&self.program);
            process.running.has_ended()
                || !launch.is_ok_and(|launch| Arc::ptr_eq(&launch, &process.running.launch))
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

    /// Sends one line, which in the single protocol holds one turn.
    fn ask(&mut self, turns: &[Turn], is_first_line: bool) -> Result<Vec<usize>, Fault> {
        let mut asked = Instant::now();
        let mut process = match self.process.take() {
            Some(process) => process,
            None => {
                let process = self.start()?;
                if std::mem::take(&mut self.is_cold) {
                    self.cost.warm_up = asked.elapsed();
                }
                asked = Instant::now();
                process
            }
        };
        let limits = AnswerLimits {
            cpu: Duration::from_millis(self.limits.move_cpu_millis),
            idle: Duration::from_millis(self.limits.move_wall_millis),
            deadline: asked + GAME_WALL.saturating_sub(self.times.total),
            abandon: &self.abandon,
        };
        let running = &mut process.running;
        let chosen = match process.protocol {
            Protocol::Single => {
                let position = &turns[0].position;
                ask_one(running, self.request.line(position), &limits, position)
            }
            Protocol::Batch if is_first_line => {
                let seed_of = |game| seat_seed(self.run_seed, game, self.seat);
                ask_many(
                    running,
                    self.batch_request.first_line(turns, seed_of),
                    &limits,
                    turns,
                )
            }
            Protocol::Batch => {
                ask_many(running, self.batch_request.next_line(turns), &limits, turns)
            }
        };
        let took = asked.elapsed();
        self.times.total += took;
        self.times.longest = self.times.longest.max(took);
        match chosen {
            // Its process may be in the middle of a move.
            Err(Fault::Error(error)) => Err(self.unless_stopped_by_itself(error)),
            chosen => {
                self.process = Some(process);
                chosen.inspect_err(|_| self.on_forfeit())
            }
        }
    }

    fn on_forfeit(&mut self) {
        self.charge();
        if let Some(process) = &mut self.process {
            process.width = Width::default();
        }
    }

    /// A bot outside the sandbox can send the signal that stops a host's bots along with the host.
    fn unless_stopped_by_itself(&self, error: BotError) -> Fault {
        let began = Instant::now();
        while self.is_last_resort && !self.abandon.is_set() {
            if began.elapsed() > TIME_TO_ABANDON {
                return Fault::forfeit(Reason::Crash, "was ended by SIGTERM");
            }
            std::thread::sleep(TIME_TO_ABANDON / 50);
        }
        error.into()
    }

    fn begin_games(&mut self, seat: Seat) {
        (self.seat, self.last_answer) = (seat, None);
        (self.times, self.has_failed_to_start) = (LineTimes::default(), false);
    }

    /// After `games` were played at once, without a fault.
    fn widen(&mut self, games: usize, slices: usize) {
        if let Some(process) = self
            .process
            .as_mut()
            .filter(|process| process.protocol == Protocol::Batch)
        {
            process.width = Width::after(games, slices, self.times, &self.limits);
        }
    }
}

fn ask_one(
    running: &mut Running,
    line: &[u8],
    limits: &AnswerLimits,
    position: &Position,
) -> Result<Vec<usize>, Fault> {
    let answer = running.ask(line, limits, "one index", reply::number)?;
    let slice = legal_move(position, answer);
    Ok(vec![slice.map_err(|illegal| {
        running.forfeit(Reason::Illegal, illegal.to_string())
    })?])
}

/// A well-formed reply leaves the bot ready for the next line, so it need not start again.
fn ask_many(
    running: &mut Running,
    line: &[u8],
    limits: &AnswerLimits,
    turns: &[Turn],
) -> Result<Vec<usize>, Fault> {
    let due = "a list with one index for each game";
    running.share_cpu();
    let answers = match running.ask(line, limits, due, |line| reply::batch(line, turns.len()))? {
        BatchReply::Answers(answers) => answers,
        BatchReply::Error(cause) => {
            let detail = format!("failed with {}", reply::describe_error(&cause));
            return Err(running.forfeit_alive(Reason::Crash, detail));
        }
    };
    let slices = answers
        .iter()
        .zip(turns)
        .map(|(answer, turn)| match answer.as_i64() {
            Some(index) => legal_move(&turn.position, index)
                .map_err(|illegal| (Reason::Illegal, illegal.to_string())),
            None => Err((Reason::Nonsense, reply::describe_answer(answer))),
        });
    (slices.collect::<Result<_, _>>())
        .map_err(|(reason, detail)| running.forfeit_alive(reason, detail))
}

impl Contestant for ProcessBot {
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        self.request
            .begin(cake, shape, game, seat_seed(self.run_seed, game, seat));
        self.game = game;
        self.begin_games(seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        let moves = position.moves();
        // Not so at its first move, or if the caller has made another move in its place.
        let follows = (self.last_answer.take())
            .is_some_and(|(made, answer)| moves.len() == made + 2 && moves[made] == answer);
        let turn = Turn {
            index: 0,
            game: self.game,
            position: *position,
        };
        let slice = self.ask(&[turn], !follows)?[0];
        self.last_answer = Some((moves.len(), slice));
        if position.remaining() <= 2 {
            self.widen(1, position.cake().len());
        }
        Ok(slice)
    }

    fn plays_many_games(&self) -> bool {
        (self.process.as_ref()).is_some_and(|process| process.protocol == Protocol::Batch)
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
        self.process
            .as_ref()
            .map_or(1, |process| process.width.games(slices))
    }

    fn begin_many(&mut self, _cakes: &[Vec<i64>], _shape: Shape, _first_game: u64, seat: Seat) {
        self.begin_games(seat);
    }

    fn choose_many(&mut self, turns: &[Turn]) -> Result<Vec<usize>, Fault> {
        self.ask(turns, turns[0].position.moves().len() < 2)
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
