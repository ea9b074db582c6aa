//! A bot that is a program: one line of JSON in, one index out.

mod keeper;
mod reply;
mod request;
mod running;
mod usage;

pub use running::Running;

use super::contestant::{Spent, legal_move};
use super::limits::{self, GAME_WALL};
use super::{BotError, BotRegistry, Contestant, Fault};
use cake_game::{Position, Seat, Shape, seat_seed};
use cake_proto::BotLimits;
use cake_proto::records::Reason;
use request::Request;
use running::Allowance;
use std::sync::Arc;
use std::time::{Duration, Instant};

const START_ATTEMPTS: u32 = 3;

pub struct ProcessBot {
    registry: Arc<BotRegistry>,
    name: String,
    hash: String,
    limits: BotLimits,
    run_seed: u64,
    /// With its CPU time when it became ours, or ready. `None` until the next move needs it.
    running: Option<(Running, Duration)>,
    /// It has not been alive since it was seated.
    is_cold: bool,
    request: Request,
    game_time_left: Duration,
    spent: Spent,
}

impl ProcessBot {
    /// `idle` is this bot, still alive from earlier games.
    pub fn new(
        registry: &Arc<BotRegistry>,
        name: &str,
        hash: &str,
        limits: BotLimits,
        run_seed: u64,
        mut idle: Option<Running>,
    ) -> Result<Self, BotError> {
        limits::check(limits).map_err(|cause| BotError::cannot_start(name, &cause))?;
        registry.program(name, hash)?;
        idle.take_if(|running| running.has_ended());
        Ok(ProcessBot {
            registry: registry.clone(),
            name: name.to_owned(),
            hash: hash.to_owned(),
            limits,
            run_seed,
            is_cold: idle.is_none(),
            running: idle.map(|mut running| {
                let cpu = running.look().cpu;
                (running, cpu)
            }),
            request: Request::default(),
            game_time_left: GAME_WALL,
            spent: Spent::default(),
        })
    }

    /// Gives a bot that has said `ready`, and its CPU time until then.
    pub fn start_once(&mut self) -> Result<(Running, Duration), Fault> {
        let program = self.registry.verified_program(&self.name, &self.hash)?;
        let mut running =
            Running::spawn(self.registry.folder(), &program.command).map_err(|error| {
                Fault::forfeit(
                    Reason::Crash,
                    format!("could not be given a process: {error}"),
                )
            })?;
        let startup = Duration::from_millis(self.limits.startup_millis);
        let allowance = Allowance {
            cpu: startup,
            idle: startup,
            memory_bytes: self.limits.memory_bytes,
            deadline: Instant::now() + GAME_WALL / START_ATTEMPTS,
        };
        let greeting = running.ask(&[], &allowance, "`ready`", |line| {
            line.eq_ignore_ascii_case(b"ready").then_some(())
        });
        // It has read its files by now. Had they changed meanwhile, it might be of either version.
        self.registry.verified_program(&self.name, &self.hash)?;
        let cpu = running.look().cpu;
        self.spent.starting += cpu;
        greeting.map(|()| (running, cpu)).map_err(|mut fault| {
            if let Fault::Forfeit(forfeit) = &mut fault {
                forfeit.detail.insert_str(0, "did not say `ready`: it ");
            }
            fault
        })
    }

    /// A bot that will not start loses no game for it: the cause may be this machine.
    fn start(&mut self) -> Result<(Running, Duration), Fault> {
        let mut attempt = 1;
        loop {
            match self.start_once() {
                Err(Fault::Forfeit(_)) if attempt < START_ATTEMPTS => attempt += 1,
                Err(fault @ Fault::Forfeit(_)) => {
                    let (bot, cause) = (&self.name, fault.summary());
                    tracing::warn!(
                        bot,
                        cause,
                        "a bot does not start here; leaving it to other workers for a minute"
                    );
                    self.registry.bench(&self.hash);
                    return Err(BotError::Missing(format!(
                        "bot `{bot}` no longer starts: {cause}"
                    ))
                    .into());
                }
                started => return started,
            }
        }
    }

    fn settle(&mut self) -> Option<Running> {
        let (mut running, cpu_before) = self.running.take()?;
        let usage = running.look();
        self.spent.playing += usage.cpu - cpu_before;
        self.spent.peak_bytes = self.spent.peak_bytes.max(usage.peak_bytes);
        Some(running)
    }

    /// The account of its games, and the process if that is fit for more.
    pub fn leave(mut self) -> (Spent, Option<Running>) {
        let running = self.settle();
        (self.spent, running)
    }
}

impl Contestant for ProcessBot {
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        self.request
            .begin(cake, shape, game, seat_seed(self.run_seed, game, seat));
        self.game_time_left = GAME_WALL;
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        let asked = Instant::now();
        let deadline = asked + self.game_time_left;
        let (running, _) = match &mut self.running {
            Some(running) => running,
            None => {
                let started = self.start()?;
                if std::mem::take(&mut self.is_cold) {
                    self.spent.warm_up = asked.elapsed();
                }
                self.running.insert(started)
            }
        };
        let allowance = Allowance {
            cpu: Duration::from_millis(self.limits.move_cpu_millis),
            idle: Duration::from_millis(self.limits.move_wall_millis),
            memory_bytes: self.limits.memory_bytes,
            deadline,
        };
        let answer = running.ask(
            self.request.line(position),
            &allowance,
            "one index",
            reply::number,
        );
        let chosen = answer.and_then(|answer| {
            legal_move(position, answer).map_err(|detail| running.forfeit(Reason::Illegal, detail))
        });
        self.game_time_left = deadline.saturating_duration_since(Instant::now());
        if chosen.is_err() {
            self.settle();
        }
        chosen
    }
}
