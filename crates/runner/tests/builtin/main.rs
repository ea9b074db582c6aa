//! From a job of two built-ins to its result.

mod costs;
mod results;

use cake_proto::{Cakes, Job, Player, Ticket};
use cake_runner::builtin;
use cake_runner::matchup::{Matchup, MatchupResult};
use cake_runner::measure::CountingAllocator;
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
        shape: "ring".to_owned(),
        cakes: uniform(32),
        players: players.map(|name| Player::Builtin(name.to_owned())),
        mirrored: false,
        engine: "auto".to_owned(),
        regret: false,
        cost_games: 0,
        alone: false,
    }
}

fn play_until(job: &Job, should_stop: &dyn Fn() -> bool) -> Result<MatchupResult, String> {
    builtin::play(&Matchup {
        job,
        players: job.players.each_ref(),
        games: job.ticket.games.clone(),
        should_stop,
    })
}

fn play(job: &Job) -> MatchupResult {
    play_until(job, &|| false).unwrap()
}
