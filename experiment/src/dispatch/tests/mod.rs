mod world;

use super::{Dispatch, Order};
use crate::plan::{CakeSource, Duel, EloModel, Plan, Setting, StopRule};
use crate::store::Ending;
use cake_game::{Engine, Shape};
use cake_proto::{Outcome, Player, Presence, Reply};
use cake_runner::runner::reply;
use std::time::Duration;
use world::{Faults, World, honest_reply, new_dispatch, presence, worker};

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
        skipped: Vec::new(),
    }
}

fn orders(dispatch: &mut Dispatch, seconds: u64) -> Vec<Order> {
    std::iter::from_fn(|| dispatch.next_order(Duration::from_secs(seconds))).collect()
}

/// With one worker, "ann", of one thread.
fn attended(plan: &Plan) -> Dispatch {
    let mut dispatch = new_dispatch(plan, 0);
    dispatch.on_presence(&presence(&worker("ann", 1)), Duration::ZERO);
    dispatch
}

#[test]
fn every_schedule_of_faults_counts_the_games_of_a_clean_run() {
    let duel = Duel {
        elo0: 0.0,
        elo1: 60.0,
        alpha: 0.05,
        beta: 0.05,
        model: EloModel::Logistic,
    };
    let faults = Faults {
        loss: 0.08,
        repetition: 0.1,
        delay: 0.3,
        crash: 0.05,
        restart: 0.03,
        poison: None,
    };
    for (games, stop) in [
        (60, StopRule::AllGames),
        (300, StopRule::Precision(10.0)),
        (300, StopRule::Duel(duel)),
    ] {
        let mut clean = World::new(&plan(games, stop, None), Faults::default(), 0);
        assert_eq!(clean.run(), Ending::Complete);
        let expected = clean.tallies();
        assert!(expected.iter().all(|tally| (tally.games == games)
            == (stop == StopRule::AllGames)
            && tally.games > 8));
        let mut duplicates = 0;
        for seed in 0..700 {
            let mut world = World::new(&plan(games, stop, Some(7 + seed % 23)), faults, seed);
            assert_eq!(world.run(), Ending::Complete, "seed {seed}");
            assert_eq!(world.tallies(), expected, "seed {seed}, {stop:?}");
            let total = expected.iter().map(|tally| tally.games).sum();
            assert_eq!(world.dispatch.progress(), (total, total));
            duplicates += world.dispatch.counters().duplicates;
        }
        assert!(duplicates > 100);
    }
}

#[test]
fn only_the_batch_that_kills_workers_is_blamed() {
    for seed in 0..200 {
        let mut world = World::new(
            &plan(100, StopRule::AllGames, Some(10)),
            Faults {
                poison: Some(42),
                ..Faults::default()
            },
            seed,
        );
        let Ending::Failed(cause) = world.run() else {
            panic!("seed {seed}")
        };
        assert!(
            cause.contains("games 40 to 49 of cell 0")
                && cause.contains("died while playing it alone"),
            "{cause}"
        );
        assert_eq!(world.dispatch.counters().failures, 3);
    }
}

#[test]
fn nothing_is_sent_without_a_worker_and_the_window_grows_with_them() {
    let mut dispatch = new_dispatch(
        &plan(1_000_000_000_000, StopRule::AllGames, Some(1 << 22)),
        0,
    );
    assert!(orders(&mut dispatch, 0).is_empty());
    assert!(dispatch.shortage().unwrap().contains("no worker"));
    (0..1000)
        .for_each(|number| dispatch.on_presence(&presence(&worker(number, 4)), Duration::ZERO));
    assert_eq!(orders(&mut dispatch, 0).len(), 8001);
    assert_eq!(dispatch.shortage(), None);
}

#[test]
fn a_slow_batch_and_those_queued_behind_it_are_never_overdue() {
    let mut dispatch = attended(&plan(1 << 30, StopRule::AllGames, Some(1 << 22)));
    let held: Vec<u64> = orders(&mut dispatch, 0)[..2]
        .iter()
        .map(|order| order.job.ticket.batch)
        .collect();
    for seconds in 1..600 {
        dispatch.on_presence(
            &Presence {
                held: held.clone(),
                ..presence(&worker("ann", 1))
            },
            Duration::from_secs(seconds),
        );
        dispatch.on_tick(Duration::from_secs(seconds));
        assert!(orders(&mut dispatch, seconds).is_empty());
    }
}

#[test]
fn a_batch_goes_only_to_a_crew_with_its_bots() {
    let mut plan = plan(3, StopRule::AllGames, None);
    let limits = cake_proto::BotLimits {
        move_cpu_millis: 1,
        move_wall_millis: 1,
        move_fuel: 1,
        startup_millis: 1,
        memory_bytes: 1,
    };
    plan.players[1] = Player::Process {
        name: "mine".into(),
        hash: "abc".into(),
        deterministic: false,
        limits,
    };
    plan.pairs = vec![[0, 0], [0, 1]];
    let mut dispatch = attended(&plan);
    assert_eq!(
        orders(&mut dispatch, 0)
            .iter()
            .map(|order| order.job.ticket.cell)
            .collect::<Vec<_>>(),
        [0]
    );
    assert!(dispatch.shortage().unwrap().contains("mine (abc)"));
    dispatch.on_presence(
        &worker("bob", 1).presence("with-bots".into(), vec!["abc".into()]),
        Duration::ZERO,
    );
    let sent = orders(&mut dispatch, 0);
    assert!(
        !sent.is_empty()
            && sent
                .iter()
                .all(|order| order.queue == "with-bots" && order.job.ticket.cell == 1)
    );
}

#[test]
fn a_result_that_is_not_of_its_batch_is_refused() {
    let changes: [fn(&mut Reply); 7] = [
        |reply| reply.ticket.run.push('x'),
        |reply| reply.ticket.plan += 1,
        |reply| reply.ticket.batch = u64::MAX,
        |reply| reply.ticket.cell = 9,
        |reply| reply.ticket.games = u64::MAX - 1..u64::MAX,
        |reply| reply.outcome = Outcome::Played(cake_proto::Played::default()),
        |reply| {
            let Outcome::Played(played) = &mut reply.outcome else {
                unreachable!()
            };
            played.sides[0].tally.wins += 1;
        },
    ];
    for change in changes {
        let mut dispatch = attended(&plan(10, StopRule::AllGames, None));
        let mut reply = honest_reply(&worker("ann", 1), &orders(&mut dispatch, 0)[0].job);
        change(&mut reply);
        assert!(!dispatch.on_reply(reply));
        assert_eq!((dispatch.counters().refused, dispatch.progress().0), (1, 0));
    }
}

#[test]
fn a_batch_given_back_is_never_blamed() {
    let mut dispatch = attended(&plan(1, StopRule::AllGames, None));
    for _ in 0..100 {
        for order in orders(&mut dispatch, 0) {
            assert!(!order.job.alone);
            dispatch.on_reply(reply(&worker("ann", 1), &order.job, Outcome::Returned));
        }
    }
    assert_eq!((dispatch.ending(), dispatch.counters().resent), (None, 198));
}
