use crate::rig::{GAMES, GRID, Rig, assert_clean, games_by, worker_id};
use cake_tests::{Broker, PATIENCE, Signal, wait_until};
use std::time::Duration;

const TIME_TO_STOP: Duration = Duration::from_secs(10);

#[test]
fn a_worker_is_killed_in_mid_batch() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let (victim, submit) = (rig.faulty("hang"), rig.submit(GRID));
    victim.wait_for_log("hanging");
    let _survivor = rig.worker();
    rig.wait_for_progress();
    victim.signal(Signal::KILL);
    assert_clean(submit.finish(PATIENCE).json());
    assert!(rig.count("resent") > 0);
}

#[test]
fn all_workers_are_killed_and_others_come_later() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let (workers, submit) = ([rig.faulty("slow"), rig.faulty("slow")], rig.submit(GRID));
    rig.wait_for_progress();
    workers
        .iter()
        .for_each(|worker| worker.signal(Signal::KILL));
    submit.wait_for_log("no worker is attached");
    rig.finish(&submit);
    assert_eq!(rig.count("failures"), 0);
}

#[test]
fn workers_end_while_they_hold_many_tiny_batches() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let submit = rig.submit(&["--games", "500", "--batch-games", "1"]);
    for (signal, code) in [(Signal::TERM, 0), (Signal::KILL, 128 + 9)] {
        let (before, worker) = (rig.count("games"), rig.worker());
        wait_until("the worker fetches ahead", PATIENCE, || {
            rig.count("games") >= GAMES.min(before + 200)
        });
        worker.signal(signal);
        assert_eq!(worker.wait(TIME_TO_STOP), code);
    }
    rig.finish(&submit);
    assert_eq!(rig.count("failures"), 0);
}

#[test]
fn thirty_restarts_of_a_worker_fail_no_batch() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let submit = rig.submit(GRID);
    for _ in 0..30 {
        let worker = rig.faulty("slow");
        rig.wait_for_progress();
        worker.signal(Signal::TERM);
        assert_eq!(worker.wait(TIME_TO_STOP), 0);
    }
    rig.finish(&submit);
    assert_eq!(rig.count("failures"), 0);
}

#[test]
fn a_worker_asked_to_stop_returns_a_batch_that_it_cannot_finish() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let (worker, submit) = (rig.faulty("hang"), rig.submit(GRID));
    worker.wait_for_log("hanging");
    worker.signal(Signal::TERM);
    assert_eq!(worker.wait(TIME_TO_STOP), 0);
    rig.finish(&submit);
    // Neither it nor those queued behind it were taken for lost.
    let log = submit.stderr();
    assert!(
        !log.contains("games 0 to 9 of cell 0 ") && !log.contains("no worker has it"),
        "{log}"
    );
}

#[test]
fn the_run_does_not_wait_for_a_stopped_worker_and_its_late_result_changes_nothing() {
    // With this heartbeat the broker never gives the worker up, so the coordinator has to.
    let rig = Rig::new(format!("{}?heartbeat=600", Broker::shared_vhost().url()));
    let (sleeper, submit) = (rig.faulty("slow"), rig.submit(GRID));
    rig.wait_for_progress();
    sleeper.signal(Signal::STOP);
    let _other = rig.faulty("slow");
    submit.wait_for_log("no worker has it any more");
    wait_until("it is sent again", PATIENCE, || rig.count("resent") > 0);
    sleeper.signal(Signal::CONT);
    wait_until("the late result is counted", PATIENCE, || {
        rig.count("duplicates") > 0
    });
    sleeper.signal(Signal::STOP);
    rig.finish(&submit);
}

#[test]
fn a_killed_coordinator_resumes_without_playing_recorded_batches_again() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let (early, submit) = (rig.faulty("slow"), rig.submit(GRID));
    rig.wait_for_progress();
    submit.signal(Signal::KILL);
    early.signal(Signal::TERM);
    early.wait(TIME_TO_STOP);
    let recorded = rig.count("games");
    assert_eq!(rig.status()["status"], "interrupted");
    let report = rig.finish(&rig.on_broker(&["resume", "last"]));
    assert_eq!(
        (
            games_by(&report, &worker_id(&early)),
            rig.count("duplicates")
        ),
        (recorded, 0)
    );
}

#[test]
fn a_run_moves_from_the_cluster_to_local_threads() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let (_worker, submit) = (rig.faulty("slow"), rig.submit(GRID));
    rig.wait_for_progress();
    submit.signal(Signal::INT);
    assert_eq!(submit.wait(PATIENCE), 130);
    let report = assert_clean(rig.sandbox.json(&["resume", "last"]));
    assert_eq!(report["workers"].as_array().unwrap().len(), 2);
}

#[test]
fn a_run_moves_from_local_threads_to_the_cluster() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let grid = [
        "submit",
        "--strategies",
        "dfs",
        "--engine",
        "plain",
        "--games",
        "30000",
        "--threads",
        "1",
    ];
    let submit = rig.sandbox.spawn(rig.sandbox.coordinator(&grid));
    submit.wait_for_log("INFO run ");
    wait_until("games are recorded", PATIENCE, || rig.count("games") > 0);
    submit.signal(Signal::KILL);
    submit.wait(PATIENCE);
    let _worker = rig.worker();
    let resumed = rig
        .on_broker(&["resume", "last", "--engine", "auto"])
        .finish(PATIENCE)
        .json();
    assert_eq!(resumed["workers"].as_array().unwrap().len(), 2);
    assert_eq!(
        resumed["digest"],
        rig.sandbox
            .json(&["submit", "--strategies", "dfs", "--games", "30000"])["digest"]
    );
}
