//! An audit counts only if it compared something, and workers do those that the coordinator cannot.

use crate::support::{BOT_GRID, Cluster, assert_bot_run_is_clean};
use cake_tests::{Broker, PATIENCE, SlowBot, wait_until};

/// It times out on the worker and not on the coordinator, so their games cannot be compared.
fn bot_that_times_out() -> SlowBot {
    SlowBot::with_keys(
        f64::INFINITY,
        "deterministic = true\nmove_wall_seconds = 0.5",
    )
}

#[test]
fn an_audit_that_could_compare_nothing_has_not_passed() {
    let (cluster, bot) = (
        Cluster::new(Broker::shared_vhost().url()),
        bot_that_times_out(),
    );
    let _worker = cluster.worker_with(&[&bot.slow()]);
    let report = cluster.submit_bot(&bot, "2").finish(PATIENCE).json();
    assert_eq!(report["cells"][0]["seats"][0]["forfeits"], 2);
    assert_eq!(cluster.count("audited"), 0);
}

#[test]
fn a_worker_whose_first_audit_compared_nothing_is_audited_again() {
    let (cluster, bot) = (
        Cluster::new(Broker::shared_vhost().url()),
        bot_that_times_out(),
    );
    let _liar = cluster.start_faulty("lie", &["--threads=1", &bot.slow()]);
    let grid = [
        &bot.quick(),
        "--first=slow,greedy",
        "--second=greedy",
        "--games=2",
    ];
    let failed = cluster.submit(&grid).finish(PATIENCE);
    assert_eq!(failed.code, 1, "{}", failed.stderr);
    assert!(
        failed.stderr.contains("gave a wrong result"),
        "{}",
        failed.stderr
    );
}

#[test]
fn workers_confirm_first_batches_while_the_coordinator_is_busy() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let keys = "deterministic = true\nmove_wall_seconds = 120";
    let [theirs, ours] = [(); 2].map(|()| SlowBot::with_keys(f64::INFINITY, keys));
    let _workers = [(); 10].map(|()| cluster.worker_with(&[&theirs.slow()]));
    let run = cluster.submit(&[BOT_GRID, &[&ours.slow(), "--games=40"]].concat());
    wait_until("each worker begins a game", PATIENCE, || {
        theirs.games_begun().len() == 10
    });
    theirs.set_game_seconds(0.0);
    wait_until("an audit by a worker", PATIENCE, || {
        cluster.count("audited") > 0
    });
    ours.set_game_seconds(0.0);
    assert_bot_run_is_clean(&run.finish(PATIENCE).json(), &theirs, "40");
    assert_eq!(
        ["audited", "duplicates"].map(|key| cluster.count(key)),
        [10, 0]
    );
}
