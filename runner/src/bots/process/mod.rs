//! A bot that is a program: one line of JSON in, one index out.

pub(super) mod command;
#[cfg(target_os = "linux")]
mod linux;
mod reply;
mod request;
mod running;
#[cfg(not(target_os = "linux"))]
mod unsupported;

pub use running::Running;

use super::contestant::{BotCost, BotError, Contestant, Fault, legal_move};
use super::limits::{self, GAME_WALL};
use super::registry::BotRegistry;
use crate::abandon::AbandonFlag;
use cake_game::{Position, Seat, Shape, seat_seed};
use cake_proto::BotLimits;
use cake_proto::records::Reason;
#[cfg(target_os = "linux")]
use linux as system;
use request::Request;
use running::AnswerLimits;
use std::sync::Arc;
use std::time::{Duration, Instant};
#[cfg(not(target_os = "linux"))]
use unsupported as system;

pub const NEEDS_LINUX: &str = "a bot that is a program needs Linux, where its time and memory can be limited; \
    on this system, use a WebAssembly bot or a Linux container";

const START_ATTEMPTS: u32 = 3;

/// What a bot and its descendants have used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    /// The sum of each process's peak resident memory.
    pub peak_bytes: u64,
    /// Some thread is running, or waits only for a CPU or the disk.
    pub is_busy: bool,
}

pub struct ProcessBot {
    registry: Arc<BotRegistry>,
    name: String,
    hash: String,
    limits: BotLimits,
    run_seed: u64,
    /// With its CPU time before these games. `None` until the next move needs a process.
    running: Option<(Running, Duration)>,
    /// No process has played for it yet.
    is_cold: bool,
    request: Request,
    game_time_left: Duration,
    cost: BotCost,
    abandon: AbandonFlag,
}

impl ProcessBot {
    pub fn new(
        registry: &Arc<BotRegistry>,
        name: &str,
        hash: &str,
        limits: BotLimits,
        run_seed: u64,
    ) -> Result<Self, BotError> {
        limits::check(limits).map_err(|cause| BotError::cannot_start(name, &cause))?;
        registry.expect(name, hash)?;
        Ok(ProcessBot {
            registry: registry.clone(),
            name: name.to_owned(),
            hash: hash.to_owned(),
            limits,
            run_seed,
            is_cold: true,
            running: None,
            request: Request::default(),
            game_time_left: GAME_WALL,
            cost: BotCost::default(),
            abandon: AbandonFlag::default(),
        })
    }

    /// `idle` is this bot, still running from earlier games.
    pub fn reusing(mut self, mut idle: Option<Running>) -> Self {
        idle.take_if(|running| running.has_ended());
        self.is_cold = idle.is_none();
        self.running = idle.map(|mut running| {
            let cpu = running.measure().cpu;
            (running, cpu)
        });
        self
    }

    /// The bot is killed if `abandon` is set while it starts or moves.
    pub fn until(mut self, abandon: &AbandonFlag) -> Self {
        self.abandon = abandon.clone();
        self
    }

    /// Gives a bot that has said `ready`, and its CPU time until then.
    pub fn start_once(&mut self) -> Result<(Running, Duration), Fault> {
        let launch = self
            .registry
            .launch(&self.name, &self.hash)
            .map_err(|error| BotError::Missing(error.to_string()))?;
        let mut running = Running::spawn(&launch, &self.limits)
            .map_err(|cause| Fault::forfeit(Reason::Crash, cause))?;
        let startup = Duration::from_millis(self.limits.startup_millis);
        let limits = AnswerLimits {
            cpu: startup,
            idle: startup,
            memory_bytes: self.limits.memory_bytes,
            deadline: Instant::now() + GAME_WALL / START_ATTEMPTS,
            abandon: &self.abandon,
        };
        let greeting = running.ask(&[], &limits, "`ready`", |line| {
            line.eq_ignore_ascii_case(b"ready").then_some(())
        });
        // It has read its files by now. Had they changed meanwhile, it might be of either version.
        self.registry
            .launch(&self.name, &self.hash)
            .map_err(|error| BotError::Missing(error.to_string()))?;
        let cpu = running.measure().cpu;
        self.cost.starting += cpu;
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
                    self.registry.suspend(&self.hash);
                    return Err(BotError::Missing(format!(
                        "bot `{bot}` no longer starts: {cause}"
                    ))
                    .into());
                }
                started => return started,
            }
        }
    }

    fn take_and_charge(&mut self) -> Option<Running> {
        let (mut running, cpu_before) = self.running.take()?;
        let usage = running.measure();
        self.cost.playing += usage.cpu - cpu_before;
        self.cost.peak_bytes = self.cost.peak_bytes.max(usage.peak_bytes);
        Some(running)
    }

    /// What its games cost, and the process if that can play more.
    pub fn finish(mut self) -> (BotCost, Option<Running>) {
        let running = self.take_and_charge();
        (self.cost, running)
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
                    self.cost.warm_up = asked.elapsed();
                }
                self.running.insert(started)
            }
        };
        let limits = AnswerLimits {
            cpu: Duration::from_millis(self.limits.move_cpu_millis),
            idle: Duration::from_millis(self.limits.move_wall_millis),
            memory_bytes: self.limits.memory_bytes,
            deadline,
            abandon: &self.abandon,
        };
        let answer = running.ask(
            self.request.line(position),
            &limits,
            "one index",
            reply::number,
        );
        let chosen = answer.and_then(|answer| {
            legal_move(position, answer).map_err(|detail| running.forfeit(Reason::Illegal, detail))
        });
        self.game_time_left = deadline.saturating_duration_since(Instant::now());
        if chosen.is_err() {
            self.take_and_charge();
        }
        chosen
    }
}
