use crate::support::{Cluster, GRID, games_by, worker_id};
use cake_tests::{Broker, PATIENCE, wait_until};

const POISON: &str = "games 40 to 49 of cell 0 (greedy against greedy) failed 3 times";

#[test]
fn a_batch_that_always_panics_fails_the_run_and_spares_the_worker() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let worker = cluster.faulty("panic");
    let failed = cluster.submit(GRID).finish(PATIENCE);
    assert_eq!(failed.code, 1);
    assert!(
        failed.stderr.contains(POISON) && failed.stderr.contains("a bad slice"),
        "{}",
        failed.stderr
    );
    assert!(worker.is_running());
    assert_eq!(cluster.status()["status"], "failed");
    drop(worker);
    cluster.finish(&cluster.on_broker(&["resume", "last"]));
}

#[test]
fn a_batch_that_kills_its_workers_fails_the_run_and_no_other_is_blamed() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let submit = cluster.submit(GRID);
    let mut worker = cluster.start_faulty("abort", &["--threads=3"]);
    wait_until("the run fails", PATIENCE, || {
        if !worker.is_running() {
            worker = cluster.start_faulty("abort", &["--threads=3"]);
        }
        !submit.is_running()
    });
    let failed = submit.finish(PATIENCE);
    assert_eq!(failed.code, 1);
    assert!(
        failed.stderr.contains(POISON) && failed.stderr.contains("died while playing it alone"),
        "{}",
        failed.stderr
    );
    assert_eq!(cluster.count("failures"), 3, "{}", failed.stderr);
    drop(worker);
    cluster.finish(&cluster.on_broker(&["resume", "last"]));
}

#[test]
fn an_audit_names_a_worker_that_lies_and_resume_plays_its_batches_again() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let (honest, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
    wait_until("an audit passes", PATIENCE, || cluster.count("audited") > 0);
    let liar = cluster.faulty("lie");
    let (failed, liar_id) = (submit.finish(PATIENCE), worker_id(&liar));
    assert_eq!(failed.code, 1);
    assert!(
        failed
            .stderr
            .contains(&format!("worker {liar_id} gave a wrong result")),
        "{}",
        failed.stderr
    );
    drop(liar);
    let report = cluster.finish(&cluster.on_broker(&["resume", "last"]));
    assert_eq!(games_by(&report, &liar_id), 0);
    assert!(games_by(&report, &worker_id(&honest)) > 0);
}
