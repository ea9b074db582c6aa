//! Starts a bot's process, and decides whose fault it is if that fails.

use super::reply::{self, Protocol};
use super::running::{AnswerLimits, Running};
use super::{Process, ProcessBot, idle};
use crate::bots::contestant::{BotError, Contestant, Fault};
use crate::bots::launch::StartError;
use crate::bots::limits::GAME_WALL;
use crate::bots::sandbox::Role;
use crate::bots::spawn::{self, Shortage};
use cake_game::{Referee, Seat, Shape};
use cake_proto::records::Reason;
use std::time::{Duration, Instant};

const ATTEMPTS: u32 = 3;
const TRIAL_CAKE: [i64; 6] = [3, 1, 4, 1, 5, 9];
/// An import of a package that is absent fails sooner than this.
const TRIAL_MOVE_MILLIS: u64 = 100;

impl From<StartError> for Fault {
    fn from(error: StartError) -> Fault {
        match error {
            StartError::Bot(cause) => Fault::forfeit(Reason::Crash, cause),
            StartError::Machine(cause) => BotError::Machine(cause).into(),
            StartError::MissingPackage(package) => BotError::MissingPackage(package).into(),
        }
    }
}

impl ProcessBot {
    /// Starts the bot and stops it again.
    pub fn try_start(&mut self) -> Result<(), Fault> {
        let mut was_killed = false;
        loop {
            let _room = idle::reserve(1);
            match self.try_start_once() {
                Err(Fault::Killed(_)) if !was_killed => was_killed = true,
                // It will have the machine to itself next time.
                Err(Fault::Error(BotError::Machine(_))) if idle::is_crowded() => {}
                tried => return tried,
            }
        }
    }

    fn try_start_once(&mut self) -> Result<(), Fault> {
        let mut process = self.start_once()?;
        process.running.expect_silence()?;
        if matches!(process.protocol, Protocol::Choose { .. }) {
            return self.lack_in_first_move(process).map_or(Ok(()), Err);
        }
        Ok(())
    }

    /// A function may import a package only when it is called. Nothing else about this move counts.
    fn lack_in_first_move(&mut self, process: Process) -> Option<Fault> {
        let limits = self.limits;
        self.limits.move_cpu_millis = TRIAL_MOVE_MILLIS;
        self.limits.move_wall_millis = TRIAL_MOVE_MILLIS;
        self.process = Some(process);
        let trial = Referee::new(&TRIAL_CAKE, Shape::Ring);
        self.begin(&TRIAL_CAKE, trial.rules(), 0, Seat::First);
        let chosen = self.choose(&trial.position());
        self.process = None;
        self.limits = limits;
        lack_of_package(&chosen.err()?)
    }

    /// Gives a bot that has said `ready`.
    fn start_once(&mut self) -> Result<Process, Fault> {
        let mut running = self.spawn()?;
        let startup = Duration::from_millis(self.limits.startup_millis);
        let limits = AnswerLimits::new(startup, startup, GAME_WALL / ATTEMPTS, &self.abandon);
        let greeting = running.greeting(&limits, reply::greeting);
        self.cost.starting += running.measure().cpu;
        let protocol = greeting.map_err(|fault| {
            lack_of_package(&fault)
                .unwrap_or_else(|| fault.prefixed("did not get `ready` to play: it "))
        })?;
        Ok(Process::new(running, protocol))
    }

    /// Builds the bot if need be. A shortage is named in place of the error that it has caused.
    fn spawn(&self) -> Result<Running, StartError> {
        spawn::prepare_host();
        idle::make_room();
        let began = Instant::now();
        let launch = self.registry.launch(&self.program);
        let spawned = launch.and_then(|launch| Running::spawn(launch, &self.limits));
        let memory_bytes = self.limits.memory_bytes;
        if let Err(StartError::Machine(_)) = spawned
            && let Some(shortage) = Shortage::found_since(began)
                .or_else(|| Shortage::find_by_trial(Role::Bot { memory_bytes }))
        {
            idle::give_way();
            return Err(shortage.into());
        }
        spawned
    }

    /// The cause may be this machine, so a bot that will not start loses a game only as a last resort.
    pub(super) fn start(&mut self) -> Result<Process, Fault> {
        let mut attempt = 1;
        let mut fault = loop {
            match self.start_once() {
                Ok(process) => return Ok(process),
                Err(fault) if self.abandon.is_set() => return Err(fault),
                Err(fault) if attempt == ATTEMPTS || fault.is_timeout() => break fault,
                Err(_) => attempt += 1,
            }
        };
        if !self.is_last_resort {
            return Err(self.leave_to_others(fault).into());
        }
        if let Fault::Forfeit(forfeit) = &mut fault
            && forfeit.reason == Reason::Nonsense
        {
            // Audits take `nonsense` to be the same on every machine.
            forfeit.reason = Reason::Crash;
        }
        self.has_failed_to_start = true;
        Err(fault.prefixed("no longer starts: "))
    }

    fn leave_to_others(&self, fault: Fault) -> BotError {
        let bot = &self.program.name;
        let cause = fault.summary();
        tracing::warn!(
            bot,
            cause,
            "a bot does not start here; leaving it to other workers for a minute"
        );
        self.registry.suspend(&self.program.hash);
        match fault {
            Fault::Error(error) => error,
            _ => BotError::Missing(format!("bot `{bot}` no longer starts: {cause}")),
        }
    }

    /// A bot may import a package only in the middle of a game. Another machine may have it.
    pub fn unless_package_is_missing(&self, fault: Fault) -> Fault {
        let lack = lack_of_package(&fault).filter(|_| !self.is_last_resort);
        lack.unwrap_or(fault)
    }
}

fn lack_of_package(fault: &Fault) -> Option<Fault> {
    let package = fault.as_forfeit()?.missing_package()?;
    Some(BotError::MissingPackage(package).into())
}
