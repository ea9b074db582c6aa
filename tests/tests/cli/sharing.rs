//! Several processes on one store, while one of them is suspended.

use cake_tests::{PATIENCE, Process, Sandbox, Signal, wait_until};
use rusqlite::Connection;
use std::time::Duration;

const WAITING: &str = "waiting for another process to finish its turn at the store";
const SMALL: &[&str] = &["submit", "--games", "5"];

/// A run that never ends, and is nearly always writing.
fn endless(sandbox: &Sandbox) -> (Process, String) {
    let grid = [
        "--strategies",
        "greedy",
        "--games",
        "1000000000",
        "--batch-games",
        "1",
    ];
    let mut command = sandbox.coordinator(&["submit", "--threads", "1"]);
    let submit = sandbox.spawn(command.args(grid));
    submit.wait_for_log(" games");
    (submit, last_id(sandbox))
}

fn last_id(sandbox: &Sandbox) -> String {
    sandbox.json(&["status", "last"])["run"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Suspends `writer` again and again, until it is caught holding the store's write lock. The
/// `other` run can hold the lock too, so it counts only when that says that it has to wait.
fn suspend_in_a_write(sandbox: &Sandbox, writer: &Process, other: &Process) {
    let probe = Connection::open(sandbox.db()).unwrap();
    probe.busy_timeout(Duration::from_millis(300)).unwrap();
    wait_until("the run is suspended in a write", PATIENCE, || {
        let waits = || other.stderr().matches(WAITING).count();
        let before = waits();
        writer.signal(Signal::STOP);
        let is_free = || probe.execute_batch("BEGIN IMMEDIATE; ROLLBACK").is_ok();
        std::thread::sleep(Duration::from_millis(20));
        while !is_free() {
            if waits() > before {
                return true;
            }
        }
        writer.signal(Signal::CONT);
        false
    });
}

#[test]
fn others_say_that_they_wait_for_a_suspended_writer_obey_ctrl_c_and_do_not_fail() {
    let sandbox = Sandbox::new();
    let digest = sandbox.json(SMALL)["digest"].clone();
    let finished = last_id(&sandbox);
    let (stopped, interrupted) = endless(&sandbox);
    stopped.signal(Signal::INT);
    stopped.wait(PATIENCE);
    let (suspended, suspended_id) = endless(&sandbox);
    let (running, running_id) = endless(&sandbox);
    suspend_in_a_write(&sandbox, &suspended, &running);

    for command in ["status", "report"] {
        assert_eq!(sandbox.json(&[command, &finished])["digest"], digest);
    }
    let start = |args: &[&str]| sandbox.spawn(sandbox.coordinator(args).args(["--format", "json"]));
    let changes = [
        SMALL,
        &["duel", "dp", "greedy"],
        &["resume", &interrupted],
        &["cancel", &suspended_id],
        &["delete", &finished],
    ];
    for waiting in changes.map(start) {
        waiting.wait_for_log(WAITING);
        waiting.signal(Signal::INT);
        assert_eq!(waiting.wait(PATIENCE), 130);
    }
    let patient = [SMALL, &["cancel", &suspended_id], &["delete", &finished]].map(start);
    patient
        .iter()
        .for_each(|process| process.wait_for_log(WAITING));
    running.signal(Signal::INT);
    assert_eq!(running.wait(PATIENCE), 130);
    assert!(
        running
            .stderr()
            .contains(&format!("coordinator resume {running_id}"))
    );

    suspended.signal(Signal::CONT);
    let [submitted, cancelled, deleted] = patient.map(|process| process.finish(PATIENCE).json());
    assert_eq!(submitted["digest"], digest);
    assert!(cancelled["status"] == "cancelled" && deleted["status"] == "deleted");
    assert_eq!(suspended.wait(PATIENCE), 1);
}
