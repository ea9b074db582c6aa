//! The real worker with one fault built in, which the variable `FAULT` names.

use cake_proto::{Job, Outcome, Reply};
use cake_runner::Interrupt;
use cake_runner::runner::{Play, Runner};
use std::time::Duration;

/// The game of cell 0 at which `panic` and `abort` strike.
const POISON_GAME: u64 = 45;

struct Faulty(Runner);

impl Play for Faulty {
    fn play(&mut self, job: &Job, interrupt: &Interrupt) -> Reply {
        let is_poison = job.ticket.cell == 0 && job.ticket.games.contains(&POISON_GAME);
        let mut reply = self.0.play(job, interrupt);
        match (std::env::var("FAULT").as_deref(), &mut reply.outcome) {
            (Ok("slow"), _) => {
                let pause = Duration::from_millis(100);
                std::thread::sleep(pause);
                reply.sample.wall_nanos += pause.as_nanos() as u64;
            }
            (Ok("hang"), _) => {
                eprintln!("hanging");
                std::thread::sleep(Duration::MAX);
            }
            (Ok("panic"), _) if is_poison => panic!("a bad slice"),
            (Ok("abort"), _) if is_poison => std::process::exit(101),
            (Ok("lie"), Outcome::Played(played)) => played.sides[0].tally.checksum ^= 1,
            _ => {}
        }
        reply
    }
}

fn main() -> std::process::ExitCode {
    cake_worker::cli::main(Faulty)
}
