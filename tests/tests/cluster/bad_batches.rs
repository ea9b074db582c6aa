use crate::rig::{GRID, Rig, games_by, worker_id};
use cake_tests::{Broker, PATIENCE, wait_until};

const POISON: &str = "games 40 to 49 of cell 0 (greedy against greedy) failed 3 times";

#[test]
fn a_batch_that_always_panics_fails_the_run_and_spares_the_worker() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let worker = rig.faulty("panic");
    let failed = rig.submit(GRID).finish(PATIENCE);
    assert_eq!(failed.code, 1);
    assert!(
        failed.stderr.contains(POISON) && failed.stderr.contains("a bad slice"),
        "{}",
        failed.stderr
    );
    assert!(worker.is_running());
    assert_eq!(rig.status()["status"], "failed");
    drop(worker);
    rig.finish(&rig.on_broker(&["resume", "last"]));
}

#[test]
fn a_batch_that_kills_its_workers_fails_the_run_and_no_other_is_blamed() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let submit = rig.submit(GRID);
    let mut worker = rig.start_faulty("abort", "3");
    wait_until("the run fails", PATIENCE, || {
        if !worker.is_running() {
            worker = rig.start_faulty("abort", "3");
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
    assert_eq!(rig.count("failures"), 3, "{}", failed.stderr);
    drop(worker);
    rig.finish(&rig.on_broker(&["resume", "last"]));
}

#[test]
fn an_audit_names_a_worker_that_lies_and_resume_plays_its_batches_again() {
    let rig = Rig::new(Broker::shared_vhost().url());
    let (honest, submit) = (rig.faulty("slow"), rig.submit(GRID));
    wait_until("an audit passes", PATIENCE, || rig.count("audited") > 0);
    let liar = rig.faulty("lie");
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
    let report = rig.finish(&rig.on_broker(&["resume", "last"]));
    assert_eq!(games_by(&report, &liar_id), 0);
    assert!(games_by(&report, &worker_id(&honest)) > 0);
}
