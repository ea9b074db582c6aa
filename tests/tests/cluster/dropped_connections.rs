//! A lost connection is no death, and loses no game that is under way.

use crate::support::{Cluster, assert_bot_run_is_clean, wait_for_more};
use cake_tests::{Broker, PATIENCE, Proxy, SlowBot, wait_until};
use std::thread::sleep;
use std::time::Duration;

/// More than would fail a run if each were a death.
const DROPS: usize = 7;

fn assert_one_game_outlasts_drops(of_worker: bool, of_coordinator: bool) {
    let url = Broker::shared_vhost().url();
    let proxy = Proxy::to(&url);
    let [workers, coordinators] = [of_worker, of_coordinator]
        .map(|is_cut| Cluster::new(if is_cut { proxy.url() } else { &url }.to_owned()));
    let bot = SlowBot::new(f64::INFINITY);
    let worker = workers.worker_with(&[&bot.slow()]);
    let submit = coordinators.submit_bot(&bot, "1");
    wait_until("the game begins", PATIENCE, || {
        !bot.games_begun().is_empty()
    });
    for _ in 0..DROPS {
        if of_coordinator {
            wait_for_more(&submit, "connected to the broker again", || proxy.cut());
        } else {
            wait_for_more(&worker, "ready for jobs", || proxy.cut());
        }
        // Time for the job to be delivered again, and for both sides to act on that.
        sleep(Duration::from_millis(1500));
        assert!(submit.is_running());
    }

    // The game ends while there is no connection.
    proxy.set_refusing(true);
    proxy.cut();
    bot.set_game_seconds(0.1);
    wait_until("the game ends", PATIENCE, || bot.games_ended() > 0);
    proxy.set_refusing(false);

    let output = submit.finish(PATIENCE);
    assert!(!output.stderr.contains("died"), "{}", output.stderr);
    assert_bot_run_is_clean(&output.json(), &bot, "1");
    assert_eq!(coordinators.count("failures"), 0);
    assert_eq!(bot.games_begun().len(), 1, "the game was played again");
}

#[test]
fn a_game_outlasts_drops_of_the_workers_connection() {
    assert_one_game_outlasts_drops(true, false);
}

#[test]
fn a_game_outlasts_drops_of_the_coordinators_connection() {
    assert_one_game_outlasts_drops(false, true);
}

#[test]
fn a_game_outlasts_drops_of_both_connections() {
    assert_one_game_outlasts_drops(true, true);
}

#[test]
fn a_run_ends_though_no_connection_lasts_as_long_as_a_game() {
    let url = Broker::shared_vhost().url();
    let (proxy, bot) = (Proxy::to(&url), SlowBot::new(4.0));
    let (workers, cluster) = (Cluster::new(proxy.url().to_owned()), Cluster::new(url));
    let _worker = workers.worker_with(&[&bot.slow()]);
    let submit = cluster.submit_bot(&bot, "3");
    wait_until("the run ends", PATIENCE, || {
        sleep(Duration::from_secs(2));
        proxy.cut();
        !submit.is_running()
    });
    assert_bot_run_is_clean(&submit.finish(PATIENCE).json(), &bot, "3");
    assert_eq!(cluster.count("failures"), 0);
}
