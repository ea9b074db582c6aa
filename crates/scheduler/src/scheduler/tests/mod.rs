mod audits;
mod delivery;
mod fallback;
mod faults;
mod tournaments;
mod world;

use super::{Order, Scheduler};
use cake_game::{Engine, Shape};
use cake_plan::plan::{CakeSource, Plan, Setting, StopRule};
use cake_proto::{BotLimits, Player};
use cake_store::record::Counters;
use world::{add_run, announcement, worker};

fn plan(games: u64, stop: StopRule, batch_games: Option<u64>) -> Plan {
    Plan {
        seed: 1,
        games,
        players: ["greedy", "dp"]
            .map(|name| Player::Builtin(name.into()))
            .into(),
        pairs: vec![[0, 1], [1, 0]],
        settings: vec![Setting {
            shape: Shape::Ring,
            cakes: CakeSource::Generated {
                slices: 32,
                values: "uniform:1..100".parse().unwrap(),
            },
        }],
        regret: false,
        stop,
        engine: Engine::Auto,
        batch_games,
        cost_games: Some(0),
        ..cake_plan::grid::Grid::paper()
            .resolve(&mut Default::default())
            .unwrap()
    }
}

fn process_bot() -> Player {
    let limits = BotLimits {
        move_cpu_millis: 1,
        move_wall_millis: 1,
        move_fuel: 1,
        startup_millis: 1,
        memory_bytes: 1,
    };
    Player::Process {
        name: "mine".into(),
        hash: "abc".into(),
        deterministic: true,
        limits,
    }
}

fn orders(scheduler: &mut Scheduler) -> Vec<Order> {
    std::iter::from_fn(|| scheduler.next_order()).collect()
}

/// With the plan as run 0, and one worker, "ann", of one thread.
fn attended(plan: &Plan) -> Scheduler {
    let mut scheduler = Scheduler::new(0);
    add_run(&mut scheduler, 0, plan);
    scheduler.on_announcement(&announcement(&worker("ann", 1)));
    scheduler
}

fn counters(scheduler: &Scheduler) -> Counters {
    scheduler.run(0).unwrap().counters
}
