//! An audit counts only if it compared something.

use crate::support::Cluster;
use cake_tests::{Broker, PATIENCE, SlowBot};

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
