//! Starts a bot's process, and decides whose fault it is if that fails.

use super::reply::{self, Protocol};
use super::running::{AnswerLimits, Running};
use super::{Process, ProcessBot, idle};
use crate::bots::contestant::{BotError, Fault};
use crate::bots::launch::StartError;
use crate::bots::limits::GAME_WALL;
use cake_proto::records::Reason;
use std::sync::Arc;
use std::time::{Duration, Instant};

const ATTEMPTS: u32 = 3;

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
        self.start_once()?.running.expect_silence()
    }

    /// Gives a bot that has said `ready`.
    fn start_once(&mut self) -> Result<Process, Fault> {
        let mut launch = self.registry.launch(&self.program)?;
        for _ in 0..ATTEMPTS {
            let mut running = Running::spawn(launch, &self.limits)?;
            let greeting = self.greeting(&mut running);
            self.cost.starting += running.measure().cpu;
            // It has read its files by now. Had they changed meanwhile, it might be of either version.
            launch = self.registry.launch(&self.program)?;
            if Arc::ptr_eq(&launch, &running.launch) {
                return Ok(Process::new(running, greeting?));
            }
        }
        Err(StartError::Machine("its files change whenever it starts".to_owned()).into())
    }

    fn greeting(&self, running: &mut Running) -> Result<Protocol, Fault> {
        let startup = Duration::from_millis(self.limits.startup_millis);
        let limits = AnswerLimits {
            cpu: startup,
            idle: startup,
            deadline: Instant::now() + GAME_WALL / ATTEMPTS,
            abandon: &self.abandon,
        };
        running
            .greeting(&limits, reply::greeting)
            .map_err(|mut fault| {
                if let Fault::Forfeit(forfeit) = &mut fault {
                    forfeit.detail.insert_str(0, "did not say `ready`: it ");
                }
                fault
            })
    }

    /// The cause may be this machine, so a bot that will not start loses a game only as a last resort.
    pub(super) fn start(&mut self) -> Result<Process, Fault> {
        let mut attempt = 1;
        let fault = loop {
            match self.start_once() {
                Ok(process) => return Ok(process),
                Err(fault) if self.abandon.is_set() => return Err(fault),
                Err(fault) if attempt == ATTEMPTS || fault.is_timeout() => break fault,
                // They may hold the files or the memory that it needs.
                Err(Fault::Error(_)) => idle::stop_all(),
                Err(Fault::Forfeit(_)) => {}
            }
            attempt += 1;
        };
        match fault {
            Fault::Forfeit(mut forfeit) if self.is_last_resort => {
                // Audits take `nonsense` to be the same on every machine.
                if forfeit.reason == Reason::Nonsense {
                    forfeit.reason = Reason::Crash;
                }
                forfeit.detail.insert_str(0, "no longer starts: ");
                self.has_failed_to_start = true;
                Err(Fault::Forfeit(forfeit))
            }
            fault => {
                let bot = &self.program.name;
                let cause = fault.summary();
                if !self.is_last_resort {
                    tracing::warn!(
                        bot,
                        cause,
                        "a bot does not start here; leaving it to other workers for a minute"
                    );
                    self.registry.suspend(&self.program.hash);
                }
                Err(BotError::Missing(format!("bot `{bot}` no longer starts: {cause}")).into())
            }
        }
    }
}
