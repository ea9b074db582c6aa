//! From a job of two built-ins to its result.

mod costs;
mod results;

use cake_proto::{Cakes, Job, JobKind, Player, Ticket};
use cake_runner::matchup::{Matchup, PlayedSide};
use cake_runner::measure::CountingAllocator;
use cake_runner::{Interrupt, JobError, builtin};
use std::ops::Range;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const PAPER: [&str; 4] = ["greedy", "dfs", "dp", "minimax"];

fn uniform(slices: u32) -> Cakes {
    Cakes::Generated {
        slices,
        values: "uniform:1..100".to_owned(),
    }
}

fn job(players: [&str; 2], games: Range<u64>) -> Job {
    Job {
        ticket: Ticket {
            run: "run".to_owned(),
            plan: 0,
            batch: 0,
            cell: 0,
            games,
        },
        seed: 1,
        rules: "ring".to_owned(),
        cakes: uniform(32),
        players: players.map(Player::builtin),
        kind: JobKind::Games,
        engine: "auto".to_owned(),
        regret: false,
        cost_games: 0,
        alone: false,
        hides_bot_names: false,
        is_last_resort: false,
        listed_sample: None,
    }
}

fn play_until(job: &Job, should_stop: &dyn Fn() -> bool) -> Result<PlayedSide, JobError> {
    builtin::play(&Matchup {
        interrupt: Interrupt::when(should_stop),
        ..Matchup::of(job)
    })
}

fn play(job: &Job) -> PlayedSide {
    play_until(job, &|| false).unwrap()
}
