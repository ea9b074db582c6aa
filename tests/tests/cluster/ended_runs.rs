//! A run that is over costs the workers nothing more.

use crate::support::{Cluster, assert_bot_run_is_clean, assert_clean};
use cake_tests::{Broker, PATIENCE, Process, Signal, SlowBot, wait_for, wait_until};
use std::path::Path;

/// The bot's games never end by themselves, and the worker has one thread.
fn assert_is_dropped(end: impl Fn(&Cluster, &Process), code: i32) {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let bot = SlowBot::new(f64::INFINITY);
    let _worker = cluster.worker_with(&[&bot.slow()]);
    let submit = cluster.submit_bot(&bot, "20");
    let pid = wait_for("a game to begin", PATIENCE, || bot.games_begun().pop());
    let run = cluster.status()["run"].take();
    end(&cluster, &submit);
    assert_eq!(submit.wait(PATIENCE), code);
    // Well before the bot's own time limit would end it.
    wait_until("the bot's process is gone", PATIENCE / 2, || {
        !Path::new(&format!("/proc/{pid}")).exists()
    });
    assert_clean(cluster.submit(&["--grid", "paper"]).finish(PATIENCE).json());
    assert_eq!(bot.games_begun(), [pid]);

    // The worker does not hold it against the run.
    bot.set_game_seconds(0.0);
    let resumed = cluster.on_broker(&["resume", run.as_str().unwrap(), &bot.quick()]);
    assert_bot_run_is_clean(&resumed.finish(PATIENCE).json(), &bot, "20");
}

#[test]
fn the_games_of_an_interrupted_run_are_dropped() {
    assert_is_dropped(|_, submit| submit.signal(Signal::INT), 130);
}

#[test]
fn the_games_of_a_cancelled_run_are_dropped() {
    assert_is_dropped(
        |cluster, _| drop(cluster.sandbox.json(&["cancel", "last"])),
        1,
    );
}

#[test]
fn the_games_of_a_killed_coordinator_are_dropped() {
    assert_is_dropped(|_, submit| submit.signal(Signal::KILL), 128 + 9);
}
