//! A broker that will not take a message says why, and so must we.

use crate::support::{Cluster, GRID, assert_clean, games_of};
use cake_tests::{Broker, Endpoint, PATIENCE};
use std::thread::sleep;
use std::time::Duration;

/// Longer than it takes to give up a silent worker.
const ALARM_TIME: Duration = Duration::from_secs(8);

#[test]
fn both_programs_report_an_alarm_and_the_run_goes_on_after_it() {
    let broker = Broker::start();
    let cluster = Cluster::new(broker.url());
    let endpoints = [(); 2].map(|()| Endpoint::free());
    let assert_blocked = |is_blocked: bool| {
        for endpoint in &endpoints {
            endpoint.wait_for_status("/readyz", if is_blocked { 503 } else { 200 });
            let gauge = endpoint.scrape().values("cake_broker_blocked", &[]);
            assert_eq!(gauge, [f64::from(is_blocked)]);
            assert_eq!(endpoint.status("/healthz"), 200);
        }
    };

    // Both start during the first alarm, and the second comes in mid-run.
    broker.set_memory_alarm(true);
    let worker = cluster.start_faulty(
        "slow",
        &["--threads=1", "--metrics-addr", &endpoints[0].addr],
    );
    let submit = cluster.submit(&[GRID, &endpoints[1].flag()].concat());
    for process in [&worker, &submit] {
        process.wait_for_log("low on memory");
    }
    assert_blocked(true);
    sleep(ALARM_TIME);
    broker.set_memory_alarm(false);
    assert_blocked(false);
    cluster.wait_for_progress();

    broker.set_disk_alarm(true);
    for process in [&worker, &submit] {
        process.wait_for_log("low on disk");
    }
    assert_blocked(true);
    sleep(ALARM_TIME);
    broker.set_disk_alarm(false);
    assert_blocked(false);

    cluster.finish(&submit);
    assert_eq!(cluster.count("failures"), 0);
    let log = submit.stderr();
    assert!(!log.contains("start one"), "wrong advice: {log}");
}

#[test]
fn a_job_a_module_or_a_result_over_the_brokers_limit_fails_the_run_and_no_other() {
    const LIMIT: &str = "2048";
    let broker = Broker::start_with(&format!("max_message_size = {LIMIT}"), &[]);
    let cluster = Cluster::new(broker.url());
    cluster.sandbox.write("large.txt", "1000000 ".repeat(2000));
    let large_job = ["submit", "--strategies=greedy", "--cakes=large.txt"];
    // A result holds a kilobyte of its stderr for each seat in which it crashed.
    let script = "echo ready; read turn; printf %02000d 0 >&2; exit 1";
    let bots = format!("[bots.crasher]\ncommand = ['sh', '-c', '{script}']");
    cluster.sandbox.write("bots/bots.toml", bots);
    let large_result = ["duel", "crasher", "greedy", "--bots=bots/bots.toml"];
    let _worker = cluster.worker_with(&["--bots=bots/bots.toml"]);
    let module = cluster.write_module("large", 3000);
    for command in [&large_job[..], &games_of(&module), &large_result] {
        let failed = cluster.on_broker(command).finish(PATIENCE);
        assert_eq!(failed.code, 1, "{command:?}: {}", failed.stderr);
        let cause = cluster.status()["cause"].to_string();
        assert!(
            cause.contains("max_message_size") && cause.replace(',', "").contains(LIMIT),
            "{cause}"
        );
    }
    assert_clean(cluster.submit(GRID).finish(PATIENCE).json());
}
