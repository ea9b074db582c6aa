use crate::support::{
    Cluster, GAMES, GREEDY_ENTRY, GRID, assert_clean, connected, games_by, worker_id,
};
use cake_tests::{Broker, PATIENCE, Signal, wait_until};

#[test]
fn a_worker_is_killed_in_mid_batch() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let (victim, submit) = (cluster.faulty("hang"), cluster.submit(GRID));
    victim.wait_for_log("hanging");
    let _survivor = cluster.worker();
    cluster.wait_for_progress();
    victim.signal(Signal::KILL);
    assert_clean(submit.finish(PATIENCE).json());
    assert!(cluster.count("resent") > 0);
}

#[test]
fn all_workers_are_killed_and_others_come_later() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let (workers, submit) = (
        [cluster.faulty("slow"), cluster.faulty("slow")],
        cluster.submit(GRID),
    );
    cluster.wait_for_progress();
    workers
        .iter()
        .for_each(|worker| worker.signal(Signal::KILL));
    submit.wait_for_log("no worker is attached");
    cluster.finish(&submit);
    assert_eq!(cluster.count("failures"), 0);
}

#[test]
fn workers_end_while_they_hold_many_tiny_batches() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let submit = cluster.submit(&["--games", "500", "--batch-games", "1"]);
    for (signal, code) in [(Signal::TERM, 0), (Signal::KILL, 128 + 9)] {
        let (before, worker) = (cluster.count("games"), cluster.worker());
        wait_until("the worker fetches ahead", PATIENCE, || {
            cluster.count("games") >= GAMES.min(before + 200)
        });
        worker.signal(signal);
        assert_eq!(worker.wait(PATIENCE), code);
    }
    cluster.finish(&submit);
    assert_eq!(cluster.count("failures"), 0);
}

#[test]
fn thirty_restarts_of_a_worker_fail_no_batch() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let submit = cluster.submit(GRID);
    for _ in 0..30 {
        let worker = cluster.faulty("slow");
        cluster.wait_for_progress();
        worker.signal(Signal::TERM);
        assert_eq!(worker.wait(PATIENCE), 0);
    }
    cluster.finish(&submit);
    assert_eq!(cluster.count("failures"), 0);
}

#[test]
fn a_worker_asked_to_stop_returns_a_batch_that_it_cannot_finish() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let (worker, submit) = (cluster.faulty("hang"), cluster.submit(GRID));
    worker.wait_for_log("hanging");
    worker.signal(Signal::TERM);
    assert_eq!(worker.wait(PATIENCE), 0);
    cluster.finish(&submit);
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
    let cluster = Cluster::new(format!("{}?heartbeat=600", Broker::shared_vhost().url()));
    let (frozen, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
    cluster.wait_for_progress();
    frozen.signal(Signal::STOP);
    let _other = cluster.faulty("slow");
    submit.wait_for_log("no worker has it any more");
    wait_until("it is sent again", PATIENCE, || cluster.count("resent") > 0);
    frozen.signal(Signal::CONT);
    wait_until("the late result is counted", PATIENCE, || {
        cluster.count("duplicates") > 0
    });
    frozen.signal(Signal::STOP);
    cluster.finish(&submit);
}

#[test]
fn a_killed_coordinator_resumes_without_playing_recorded_batches_again() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let (early, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
    cluster.wait_for_progress();
    submit.signal(Signal::KILL);
    early.signal(Signal::TERM);
    early.wait(PATIENCE);
    let recorded = cluster.count("games");
    assert_eq!(cluster.status()["status"], "interrupted");
    let report = cluster.finish(&cluster.on_broker(&["resume", "last"]));
    assert_eq!(
        (
            games_by(&report, &worker_id(&early)),
            cluster.count("duplicates")
        ),
        (recorded, 0)
    );
}

#[test]
fn a_run_moves_from_the_cluster_to_local_threads() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let (_worker, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
    cluster.wait_for_progress();
    submit.signal(Signal::INT);
    assert_eq!(submit.wait(PATIENCE), 130);
    let report = assert_clean(cluster.sandbox.json(&["resume", "last"]));
    assert_eq!(report["workers"].as_array().unwrap().len(), 2);
}

#[test]
fn a_run_moves_from_local_threads_to_the_cluster() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    // The local thread would need 10 s.
    let sleepy = GREEDY_ENTRY.replace("    return", "    time.sleep(0.05)\n    return");
    cluster.write_entry("slow.py", format!("import time\n{sleepy}"));
    let grid = [
        "submit",
        "--second=greedy",
        "--slices=4",
        "--games=100",
        "--batch-games=1",
    ];
    let local = [
        &grid[..],
        &["--first=slow.py", "--threads=1", "--engine=plain"],
    ]
    .concat();
    let submit = cluster.sandbox.spawn(cluster.sandbox.coordinator(&local));
    submit.wait_for_log("INFO run ");
    wait_until("games are recorded", PATIENCE, || {
        cluster.count("games") > 0
    });
    submit.signal(Signal::KILL);
    submit.wait(PATIENCE);
    let flags = ["--threads=8", "--accept-bots"];
    let _worker = connected(cluster.sandbox.worker(&cluster.url, &flags));
    let resume = cluster.on_broker(&["resume", "last", "--engine=auto"]);
    let resumed = resume.finish(PATIENCE).json();
    assert_eq!(resumed["workers"].as_array().unwrap().len(), 2);
    let clean = cluster
        .sandbox
        .json(&[&grid[..], &["--first=greedy"]].concat());
    assert_eq!(resumed["cells"][0]["digest"], clean["cells"][0]["digest"]);
}
