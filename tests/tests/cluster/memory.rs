//! Workers and coordinators that run for months must not grow.

use crate::client::Client;
use crate::support::Cluster;
use cake_tests::{Broker, PATIENCE, Process, SlowBot, wait_until};
use std::thread::sleep;
use std::time::Duration;

const MIB: u64 = 1 << 20;

/// `work` is first given a fifth as much to do, so that caches and buffers have their size.
fn assert_flat(
    what: &str,
    count: u64,
    allowance: u64,
    processes: [&Process; 2],
    work: impl Fn(u64),
) {
    work(count / 5);
    let before = processes.map(Process::anonymous_bytes);
    work(count);
    let after = processes.map(Process::anonymous_bytes);
    let growth =
        format!("[worker, coordinator] over {count} {what}: {before:?} to {after:?} bytes");
    println!("{growth}");
    assert!(
        (0..2).all(|i| after[i] <= before[i] + allowance),
        "{growth}"
    );
}

fn announce(count: u64) {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    // It lacks the run's bot, so the coordinator only listens.
    let (worker, bot) = (cluster.worker(), SlowBot::new(0.0));
    let submit = cluster.submit_bot(&bot, "1");
    assert_flat("announcements", count, MIB, [&worker, &submit], |count| {
        Client::new(&cluster.url).draw_announcements(count);
    });
}

fn play_batches(count: u64) {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let worker = cluster.worker();
    let submit = cluster.submit(&[
        "--strategies=greedy",
        "--slices=4",
        "--games=1e12",
        "--batch-games=1",
    ]);
    // SQLite's page cache alone may grow to 2 MiB.
    assert_flat("batches", count, 4 * MIB, [&worker, &submit], |count| {
        let mut games = cluster.count("games");
        let goal = games + count;
        while games < goal {
            let before = games;
            wait_until("more games are recorded", PATIENCE, || {
                sleep(Duration::from_secs(1));
                games = cluster.count("games");
                games > before
            });
        }
    });
}

#[test]
fn announcements_leave_memory_flat() {
    announce(5_000);
}

#[test]
fn batches_leave_memory_flat() {
    play_batches(15_000);
}

#[test]
#[ignore = "takes minutes: tests/run --soak"]
fn soak_memory_over_50_000_announcements_and_500_000_batches() {
    announce(50_000);
    play_batches(500_000);
}
