//! This program as several workers, each with its own connection, whose bot is a function that sleeps.
//!
//! A real worker checks its bot's process 20 times a second. A thousand of them have a thousand
//! machines for that, and here only two cores.

use super::GAME;
use cake_proto::{Job, Player, Reply};
use cake_runner::Interrupt;
use cake_runner::bots::BotRegistry;
use cake_runner::bots::function::{self, Function, Turns};
use cake_runner::runner::{Play, Runner};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

/// The first argument, which the worker's own follow.
pub const COMMAND: &str = "worker";

pub const IN_A_PROCESS: usize = 50;

struct Sleeper;

struct WithSleeper {
    runner: Runner,
    /// The function that plays in the place of each job's first player.
    sleeper: Player,
}

pub fn main() -> ExitCode {
    let adapt = |mut runner: Runner| {
        let registry = Arc::<BotRegistry>::default();
        let sleeper = function::player("sleeper");
        registry.add_function(&sleeper, Arc::new(Sleeper));
        runner.use_bots(registry);
        WithSleeper { runner, sleeper }
    };
    let worker = || cake_worker::cli::main_with(std::env::args_os().skip(1).collect(), adapt);
    std::thread::scope(|scope| {
        (1..IN_A_PROCESS).for_each(|_| drop(scope.spawn(worker)));
        worker()
    })
}

impl Function for Sleeper {
    /// The program's moves, as the coordinator audits with that.
    fn choose(&self, turns: Turns) -> Option<(Vec<i64>, Duration)> {
        std::thread::sleep(GAME * turns.games.len() as u32);
        Some((vec![0; turns.games.len()], Duration::ZERO))
    }
}

impl Play for WithSleeper {
    fn play(&mut self, job: &Job, interrupt: &Interrupt) -> Reply {
        let mut job = job.clone();
        job.players[0] = self.sleeper.clone();
        self.runner.play(&job, interrupt)
    }
}
