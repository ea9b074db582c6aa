//! Turns a range of a cell's games into the job that a worker plays.

use super::{CakeSource, Plan, Search, StopRule, Tuning};
use crate::players::renamed;
use cake_game::Spec;
use cake_proto::{Cakes, Job, Player, Ticket};
use cake_runner::builtin;
use sha2::{Digest, Sha256};
use std::ops::Range;

/// Of users' cakes in one job, unless a single cake has more.
const SLICES_IN_A_JOB: usize = 100_000;
/// Until a bot has been timed, its batches are single games.
pub const UNKNOWN_GAME_NANOS: f64 = 50e6;

pub struct Jobs {
    plan: Plan,
    run: String,
    fingerprint: u64,
    cost_games: Vec<u64>,
    estimated_nanos: Vec<f64>,
    /// Of a tuning: the names of its candidates, as far as they are known.
    candidates: Vec<String>,
}

impl Jobs {
    pub fn new(plan: Plan, run: &str) -> Self {
        let specs: Vec<Option<Spec>> = plan.players.iter().map(builtin_spec).collect();
        let sizes: Vec<usize> = plan
            .settings
            .iter()
            .map(super::Setting::most_slices)
            .collect();
        let cells = || {
            sizes
                .iter()
                .flat_map(|&slices| plan.pairs.iter().map(move |pair| (*pair, slices)))
        };
        let games_in_one = plan.games_in_one();
        let estimated_nanos = cells()
            .map(
                |([first, second], slices)| match (&specs[first], &specs[second]) {
                    (Some(first), Some(second)) => {
                        builtin::estimated_game_nanos(first, second, slices, plan.engine)
                    }
                    _ => UNKNOWN_GAME_NANOS,
                },
            )
            .map(|nanos| nanos * games_in_one)
            .collect();
        let cost_games = match plan.cost_games {
            Some(games) => vec![games; plan.cell_count()],
            None => {
                // A bot is timed as it plays, so only its built-in opponent makes a sample cost anything.
                let cheapest = "greedy".parse::<Spec>().ok();
                let priced: Vec<Spec> = specs
                    .iter()
                    .filter_map(|spec| spec.clone().or(cheapest.clone()))
                    .collect();
                let cells: Vec<_> = cells()
                    .map(|([a, b], slices)| (priced[a].clone(), priced[b].clone(), slices))
                    .collect();
                builtin::default_cost_games(&cells, sure_games(&plan))
            }
        };
        Jobs {
            fingerprint: fingerprint(&plan),
            run: run.to_owned(),
            plan,
            cost_games,
            estimated_nanos,
            candidates: Vec::new(),
        }
    }

    /// Names the next candidates of a tuning.
    pub fn add_candidates(&mut self, names: impl IntoIterator<Item = String>) {
        self.candidates.extend(names);
    }

    /// The cells from here on have no players yet.
    pub fn known_cells(&self) -> usize {
        let of_tuning = |tuning: &Tuning| 2 * tuning.opponents * self.candidates.len();
        self.plan.tuning().map_or(usize::MAX, of_tuning)
    }

    pub fn players(&self, cell: usize) -> [Player; 2] {
        let mut players = self.plan.cell(cell).players.map(Player::clone);
        let tuning = self.plan.tuning();
        if let Some(name) = tuning.and_then(|it| self.candidates.get(it.candidate_of(cell))) {
            players[cell % 2] = renamed(&players[cell % 2], name);
        }
        players
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// A guess at one game's time, good enough to size a first batch.
    pub fn estimated_nanos(&self, cell: usize) -> f64 {
        self.estimated_nanos[cell]
    }

    /// The first of `games` that fit in one message: at least one.
    pub fn fitting(&self, cell: usize, games: Range<u64>) -> Range<u64> {
        let CakeSource::Listed(list) = &self.plan.cell(cell).setting.cakes else {
            return games;
        };
        let mut slices = 0;
        let fits = |game: &u64| {
            slices += list.cakes[*game as usize].len();
            slices <= SLICES_IN_A_JOB
        };
        games.start..games.start + games.clone().take_while(fits).count().max(1) as u64
    }

    pub fn job(&self, batch: u64, cell: usize, games: Range<u64>) -> Job {
        let (planned, seed) = (self.plan.cell(cell), self.plan.seed);
        let cakes = match &planned.setting.cakes {
            CakeSource::Generated { slices, values } => Cakes::Generated {
                slices: *slices as u32,
                values: match &self.plan.search {
                    Some(Search::Worst(worst)) => worst.chains.clone(),
                    _ => values.to_string(),
                },
            },
            CakeSource::Listed(list) => {
                Cakes::Listed(list.cakes[games.start as usize..games.end as usize].to_vec())
            }
        };
        Job {
            ticket: Ticket {
                run: self.run.clone(),
                plan: self.fingerprint,
                batch,
                cell: cell as u32,
                games,
            },
            seed: (self.plan.tuning()).map_or(seed, |tuning| tuning.seed_of(seed, cell)),
            shape: planned.setting.shape.to_string(),
            cakes,
            players: self.players(cell),
            mirrored: self.plan.is_mirrored(),
            engine: self.plan.engine.to_string(),
            regret: self.plan.regret,
            cost_games: self.cost_games[cell],
            alone: false,
        }
    }

    /// Whether a ticket is of this run and this plan.
    pub fn issued(&self, ticket: &Ticket) -> bool {
        ticket.run == self.run && ticket.plan == self.fingerprint
    }
}

/// As many games as every cell plays, as far as can be known before a stopping rule has its say.
fn sure_games(plan: &Plan) -> u64 {
    let games = plan.cells().map(|cell| cell.games).min().unwrap_or(0);
    if plan.stop == StopRule::AllGames {
        games
    } else {
        games.min(500)
    }
}

fn builtin_spec(player: &Player) -> Option<Spec> {
    match player {
        Player::Builtin(name) => name.parse().ok(),
        _ => None,
    }
}

fn fingerprint(plan: &Plan) -> u64 {
    // A bot's hash stands for its files, which may be megabytes.
    let players: Vec<_> = plan
        .players
        .iter()
        .map(|player| (player.name(), player.bot_hash()))
        .collect();
    let games = (
        plan.seed,
        plan.games,
        &plan.pairs,
        &plan.settings,
        plan.regret,
        plan.stop,
    );
    let mut hash = Sha256::new();
    // A hasher takes all that is written to it, and these are always valid JSON.
    let _ = serde_json::to_writer(&mut hash, &(players, games));
    if let Some(search) = &plan.search {
        let _ = serde_json::to_writer(&mut hash, search);
    }
    hash.finalize()[..8]
        .iter()
        .fold(0, |word, &byte| word << 8 | u64::from(byte))
}
