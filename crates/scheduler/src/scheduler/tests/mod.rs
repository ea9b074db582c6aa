//! The scheduler under simulated workers and faults.

mod audits;
mod delivery;
mod fallback;
mod faults;
mod tournaments;
mod world;

use super::{Dispatch, Scheduler};
use cake_game::{Engine, Shape};
use cake_plan::plan::{CakeSource, Plan, PlanKind, Setting};
use cake_proto::{BotLimits, Player, PlayerKind, Presence};
use cake_store::record::Counters;
pub use world::add_run;
use world::{presence, worker};

const ALL_GAMES: PlanKind = PlanKind::Grid { precision: None };
const LIMITS: BotLimits = BotLimits {
    move_cpu_millis: 1,
    move_wall_millis: 1,
    move_fuel: 1,
    startup_millis: 1,
    memory_bytes: 1,
    may_interleave: true,
};

fn plan(games: u64, kind: PlanKind, batch_games: Option<u64>) -> Plan {
    Plan {
        seed: 1,
        games,
        players: ["greedy", "dp"].map(Player::builtin).into(),
        pairs: vec![[0, 1], [1, 0]],
        settings: vec![Setting {
            rules: Shape::Ring.into(),
            cakes: CakeSource::Generated {
                slices: 32,
                values: "uniform:1..100".parse().unwrap(),
            },
        }],
        regret: false,
        kind,
        engine: Engine::Auto,
        batch_games,
        cost_games: Some(0),
        ..cake_plan::grid::Grid::paper()
            .resolve(&mut Default::default())
            .unwrap()
    }
}

/// A bot of a bots file, with the hash "abc".
pub fn process_bot() -> Player {
    let kind = PlayerKind::Command {
        hash: "abc".into(),
        deterministic: true,
        limits: LIMITS,
    };
    Player::new("mine", kind)
}

/// A worker of one thread, whose bots file has the bots with these hashes.
pub fn having(name: &str, bots: &[&str]) -> Presence {
    let mut presence = presence(&worker(name, 1));
    presence.group = format!("{bots:?}");
    presence.offer.bots = bots.iter().map(|&hash| hash.into()).collect();
    presence
}

fn dispatches(scheduler: &mut Scheduler) -> Vec<Dispatch> {
    std::iter::from_fn(|| scheduler.next_dispatch()).collect()
}

/// With the plan as run 0, and one worker, "ann", of one thread.
fn attended(plan: &Plan) -> Scheduler {
    let mut scheduler = Scheduler::new(0);
    add_run(&mut scheduler, 0, plan);
    scheduler.on_presence(&presence(&worker("ann", 1)));
    scheduler
}

fn counters(scheduler: &Scheduler) -> Counters {
    scheduler.run(0).unwrap().counters
}
