//! The real worker with one fault built in, which the variable `FAULT` names.

use cake_proto::{DetailedReply, Job, Outcome, Reply};
use cake_worker::runner::{Play, Runner};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The game of cell 0 at which `panic` and `abort` strike.
const POISON_GAME: u64 = 45;

struct Faulty(Runner);

impl Play for Faulty {
    fn play(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Reply {
        self.play_until_abandoned(job, should_stop, &Arc::default())
            .reply
    }

    fn play_until_abandoned(
        &mut self,
        job: &Job,
        should_stop: &dyn Fn() -> bool,
        is_abandoned: &Arc<AtomicBool>,
    ) -> DetailedReply {
        let is_poison = job.ticket.cell == 0 && job.ticket.games.contains(&POISON_GAME);
        let mut detailed = self.0.play_until_abandoned(job, should_stop, is_abandoned);
        let reply = &mut detailed.reply;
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
        detailed
    }
}

fn main() -> std::process::ExitCode {
    cake_worker::cli::main(Faulty)
}
