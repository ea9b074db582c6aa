//! Runs share workers by time, and do not take each other for faults.

use crate::support::{Cluster, connected};
use cake_tests::{Broker, PATIENCE, Process, SlowBot, wait_until};
use std::time::Instant;

/// Small batches, in some dozens of rounds that each wait for the one before.
const PRECISION: &[&str] = &["--strategies=greedy,dp", "--precision=1"];

fn assert_saw_no_fault(cluster: &Cluster, submit: &Process) {
    let log = submit.stderr();
    assert!(!log.contains("WARN") && !log.contains("again"), "{log}");
    assert_eq!(
        [cluster.count("resent"), cluster.count("duplicates")],
        [0, 0]
    );
}

/// Plays the precision run alone, and then beside an endless run of the bot. Gives the seconds
/// that it took alone, and the slow games that ended during the second time.
fn precision_beside(bot: &SlowBot, threads: usize) -> (f64, usize) {
    let url = Broker::shared_vhost().url();
    let [ours, theirs] = [(); 2].map(|()| Cluster::new(url.clone()));
    let flags = [&bot.slow(), "--threads", &threads.to_string()];
    let worker = connected(ours.sandbox.worker(&url, &flags));
    let began = Instant::now();
    let alone = ours.submit(PRECISION).finish(PATIENCE).json();
    let seconds_alone = began.elapsed().as_secs_f64();

    let endless = theirs.submit(&[
        &bot.quick(),
        "--first=slow",
        "--second=greedy",
        "--games=1e9",
    ]);
    wait_until("the bot's run is under way", PATIENCE, || {
        theirs.count("games") > 0
    });
    let before = bot.games_ended();
    let submit = ours.submit(PRECISION);
    assert_eq!(submit.finish(PATIENCE).json()["digest"], alone["digest"]);
    let slow_games = bot.games_ended() - before;

    theirs.wait_for_progress();
    assert_saw_no_fault(&ours, &submit);
    assert_saw_no_fault(&theirs, &endless);
    assert!(!worker.stderr().contains("WARN"), "{}", worker.stderr());
    (seconds_alone, slow_games)
}

#[test]
fn a_precision_run_does_not_wait_for_a_slow_game_in_each_round() {
    const GAME_SECONDS: f64 = 3.0;
    for threads in [1, 2] {
        let (seconds_alone, slow_games) = precision_beside(&SlowBot::new(GAME_SECONDS), threads);
        // For each thread: the game under way, three times the run's own time, and one to spare.
        let most = threads * (2 + (3.0 * seconds_alone / GAME_SECONDS).ceil() as usize);
        let found =
            format!("{slow_games} slow games on {threads} threads; {seconds_alone:.1} s alone");
        println!("{found}");
        assert!(slow_games <= most, "{found}");
    }
}

#[test]
fn nothing_is_sent_again_beside_a_quick_bot() {
    precision_beside(&SlowBot::new(0.0), 2);
}
