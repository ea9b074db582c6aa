//! The release's programs and ours on one broker, as during an upgrade.

use crate::support::*;
use cake_tests::{Broker, Endpoint, PATIENCE, Process, Signal, SlowBot, wait_until};
use std::path::Path;

fn start_released(cluster: &Cluster, program: &str, args: &[&str]) -> Process {
    let folder = std::env::var_os("CAKE_RELEASED_BIN").expect("tests/run --upgrade sets it");
    let mut command = cluster.sandbox.command(Path::new(&folder).join(program));
    cluster
        .sandbox
        .spawn(command.args(args).args(["--broker", &cluster.url]))
}

fn released_worker(cluster: &Cluster, flags: &[&str]) -> Process {
    connected(start_released(
        cluster,
        "worker",
        &[&["--threads=1"], flags].concat(),
    ))
}

fn released_submit(cluster: &Cluster, grid: &[&str]) -> Process {
    start_released(
        cluster,
        "coordinator",
        &[&["submit", "--format=json"], grid].concat(),
    )
}

/// The run cannot end before both workers have a game, as each holds its first one until then.
fn assert_both_workers_play(submit: impl Fn(&Cluster, &[&str]) -> Process) {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let bot = SlowBot::new(f64::INFINITY);
    let workers = [
        released_worker(&cluster, &[&bot.slow()]),
        cluster.worker_with(&[&bot.slow()]),
    ];
    let run = submit(
        &cluster,
        &[BOT_GRID, &[&bot.quick(), "--games=40"]].concat(),
    );
    wait_until("each worker begins a game", PATIENCE, || {
        bot.games_begun().len() == 2
    });
    bot.set_game_seconds(0.05);
    let report = run.finish(PATIENCE).json();
    assert_bot_run_is_clean(&report, &bot, "40");
    for worker in &workers {
        assert!(games_by(&report, &worker_id(worker)) > 0);
    }
    assert_clean(submit(&cluster, GRID).finish(PATIENCE).json());
    for process in workers.iter().chain([&run]) {
        assert!(!process.stderr().contains("WARN"), "{}", process.stderr());
    }
}

#[test]
#[ignore = "builds the release: tests/run --upgrade"]
fn released_and_new_workers_play_for_a_new_coordinator() {
    assert_both_workers_play(Cluster::submit);
}

#[test]
#[ignore = "builds the release: tests/run --upgrade"]
fn released_and_new_workers_play_for_a_released_coordinator() {
    assert_both_workers_play(released_submit);
}

#[test]
#[ignore = "builds the release: tests/run --upgrade"]
fn a_released_worker_plays_a_module_beside_one_that_fetches_it() {
    let (cluster, endpoint) = (Cluster::new(Broker::shared_vhost().url()), Endpoint::free());
    let (bot, module) = (
        SlowBot::new(f64::INFINITY),
        cluster.write_module("large", 600_000),
    );
    let slow = bot.slow();
    let workers = [
        released_worker(&cluster, &[&slow]),
        cluster.worker_with(&[&slow, "--metrics-addr", &endpoint.addr]),
    ];
    let quick = bot.quick();
    let command = [
        "submit",
        "--first=slow",
        "--second",
        &module,
        &quick,
        "--slices=4",
        "--games=40",
        "--batch-games=1",
    ];
    let run = cluster.on_broker(&command);
    wait_until("each worker begins a game", PATIENCE, || {
        bot.games_begun().len() == 2
    });
    bot.set_game_seconds(0.05);
    let report = run.finish(PATIENCE).json();
    assert_eq!(report["digest"], local_digest(&command));
    for worker in &workers {
        assert!(games_by(&report, &worker_id(worker)) > 0);
        assert!(!worker.stderr().contains("WARN"), "{}", worker.stderr());
    }
    assert_eq!(endpoint.scrape().sum("cake_cache_fetches_total", &[]), 1.0);
}

#[test]
#[ignore = "builds the release: tests/run --upgrade"]
fn a_released_worker_is_sent_no_entry() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let old = released_worker(&cluster, &[]);
    let entry = cluster.write_entry("mine.py", GREEDY_ENTRY);
    let run = cluster.on_broker(&games_of(&entry));
    run.wait_for_log("no worker plays entries in python");
    let _new = cluster.worker_with(&["--accept-bots"]);
    assert_eq!(games_by(&run.finish(PATIENCE).json(), &worker_id(&old)), 0);
    assert!(!old.stderr().contains("WARN"), "{}", old.stderr());
}

#[test]
#[ignore = "builds the release: tests/run --upgrade"]
fn a_released_worker_alone_plays_every_kind_of_run() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let _worker = released_worker(&cluster, &[]);
    let module = cake_tests::repo_root().join("examples/bots/minimax.wasm");
    for command in [
        &["submit", "--grid=paper", "--regret"][..],
        &["submit", "--precision=3"],
        &["duel", "greedy", "dp"],
        &[
            "submit",
            "--games=20",
            "--strategies",
            module.to_str().unwrap(),
        ],
    ] {
        let submit = cluster.on_broker(command);
        let report = submit.finish(PATIENCE).json();
        assert_eq!(report["digest"], local_digest(command), "{command:?}");
        // Not `resent`: on a busy machine this worker cancels a consumer, whose jobs are sent again.
        assert_eq!(cluster.count("refused"), 0);
    }
}

#[test]
#[ignore = "builds the release: tests/run --upgrade"]
fn a_run_outlasts_the_upgrade_of_its_worker_and_then_of_its_coordinator() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let bot = SlowBot::new(0.5);
    let wait_for_games = |more| {
        let goal = bot.games_ended() + more;
        wait_until("more games end", PATIENCE, || bot.games_ended() >= goal);
    };
    let old_worker = released_worker(&cluster, &[&bot.slow()]);
    let old_run = released_submit(
        &cluster,
        &[BOT_GRID, &[&bot.quick(), "--games=400"]].concat(),
    );
    wait_for_games(3);
    old_worker.signal(Signal::TERM);
    assert_eq!(old_worker.wait(PATIENCE), 0);
    let new_worker = cluster.worker_with(&[&bot.slow()]);
    wait_for_games(3);
    old_run.signal(Signal::INT);
    assert_eq!(old_run.wait(PATIENCE), 130);

    bot.set_game_seconds(0.0);
    let resumed = cluster.on_broker(&["resume", "last", &bot.quick()]);
    let report = resumed.finish(PATIENCE).json();
    assert_bot_run_is_clean(&report, &bot, "400");
    for worker in [&old_worker, &new_worker] {
        assert!(games_by(&report, &worker_id(worker)) > 0);
    }
}

#[test]
#[ignore = "builds the release: tests/run --upgrade"]
fn a_released_worker_is_sent_nothing_that_it_does_not_know() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let _old = released_worker(&cluster, &[]);
    let commands: [&[&str]; 3] = [
        &["worst", "greedy", "--budget=9000"],
        &[
            "tune",
            "lookahead:1..3",
            "--against=dp",
            "--games=4",
            "--generations=2",
        ],
        &["duel", "minimax", "greedy", "--by=margin"],
    ];
    let runs = commands.map(|command| cluster.on_broker(command));
    runs.iter()
        .for_each(|run| run.wait_for_log("no worker is new enough"));
    let _new = cluster.worker();
    for (run, command) in runs.iter().zip(commands) {
        assert_eq!(run.finish(PATIENCE).json()["digest"], local_digest(command));
    }
}
