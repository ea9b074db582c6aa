//! Times the worker's own path from a job to its tally, on one thread.

use crate::Result;
use cake_game::{Engine, Rules, Spec};
use cake_proto::{Cakes, Job, JobKind, Player, Side, Ticket};
use cake_runner::builtin;
use cake_runner::matchup::Matchup;
use cake_runner::measure::Stopwatch;

const ROUNDS: usize = 100;
const TRIAL_NANOS: f64 = 4e6;

/// The least of several times for each of `count` measurements, as other work only ever adds.
/// They take turns, so that a slow spell of the machine does not fall on one of them alone.
pub fn best_of_each(count: usize, mut nanos: impl FnMut(usize) -> Result<f64>) -> Result<Vec<f64>> {
    let mut best = vec![f64::MAX; count];
    for _ in 0..ROUNDS {
        for (index, best) in best.iter_mut().enumerate() {
            *best = best.min(nanos(index)?);
        }
    }
    Ok(best)
}

#[derive(Clone, Copy)]
pub struct Trial {
    pub players: [&'static str; 2],
    /// The rules are spelt as in a job.
    pub rules: &'static str,
    pub slices: u32,
    pub values: &'static str,
    pub engine: Engine,
    pub regret: bool,
}

impl Trial {
    /// A cell of the paper's grid.
    pub fn paper(players: [&'static str; 2]) -> Trial {
        Trial {
            players,
            rules: "ring",
            slices: 32,
            values: "uniform:1..100",
            engine: Engine::Auto,
            regret: false,
        }
    }

    pub fn job(&self, games: u64, cost_games: u64) -> Job {
        Job {
            ticket: Ticket {
                run: String::new(),
                plan: 0,
                batch: 0,
                cell: 0,
                games: 0..games,
            },
            seed: 1,
            rules: self.rules.to_owned(),
            cakes: Cakes::Generated {
                slices: self.slices,
                values: self.values.to_owned(),
            },
            players: self.players.map(Player::builtin),
            kind: JobKind::Games,
            engine: self.engine.to_string(),
            regret: self.regret,
            cost_games,
            alone: false,
            hides_bot_names: false,
            is_last_resort: false,
            listed_sample: None,
        }
    }

    /// The result, and the CPU nanoseconds that it took.
    pub fn play(&self, games: u64, cost_games: u64) -> Result<(Side, f64)> {
        let job = self.job(games, cost_games);
        let matchup = Matchup::of(&job);
        let mut stopwatch = Stopwatch::start();
        let side = builtin::play(&matchup)?.side;
        Ok((side, stopwatch.lap() as f64))
    }

    /// CPU nanoseconds a game, cakes and tallies included.
    pub fn nanos(&self) -> Result<f64> {
        let rules: Rules = self.rules.parse()?;
        let [first, second] = self.players.map(|name| name.parse::<Spec>()?.under(rules));
        let estimate =
            builtin::estimated_game_nanos(&first?, &second?, self.slices as usize, self.engine);
        let games = (TRIAL_NANOS / estimate / if self.regret { 4.0 } else { 1.0 }).ceil();
        Ok(self.play(games as u64, 0)?.1 / games)
    }
}
