//! Upgrading a store of an older format to today's.

use crate::released_store::{CURRENT, expected_runs, id_of, with_class, with_store};
use cake_tests::{PATIENCE, Sandbox, Signal};
use rusqlite::{Connection, config::DbConfig};
use std::fs::{self, File};

const SUBMIT: &[&str] = &["submit", "--games", "1", "--cost-games", "0"];
const UNFINISHED: &str = "qkcvhg35x2";

fn pragma(sandbox: &Sandbox, name: &str) -> u32 {
    let db = Connection::open(sandbox.db()).unwrap();
    db.pragma_query_value(None, name, |row| row.get(0)).unwrap()
}

fn format(sandbox: &Sandbox) -> u32 {
    pragma(sandbox, "user_version")
}

fn all_output(sandbox: &Sandbox) -> Vec<String> {
    let mut output = vec![sandbox.run(&["runs", "--format", "csv"]).success()];
    for expected in expected_runs(1) {
        let run = expected["report"]["run"].as_str().unwrap();
        for [command, format] in [
            ["status", "json"],
            ["status", "table"],
            ["report", "json"],
            ["report", "html"],
        ] {
            output.push(sandbox.run(&[command, run, "--format", format]).success());
        }
        output.push(sandbox.run(&["export", run, "--unfinished"]).success());
    }
    output
}

#[test]
fn reading_leaves_format_1_as_it_is_and_the_upgrade_changes_no_output() {
    let sandbox = with_store(1);
    // As kill -9 leaves it: the last commit is still in the log.
    let killed = Connection::open(sandbox.db()).unwrap();
    killed
        .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
        .unwrap();
    killed
        .execute_batch("UPDATE runs SET label = 'logged' WHERE seq = 1")
        .unwrap();
    drop(killed);
    let files =
        || ["cake.db", "cake.db-wal"].map(|name| fs::read(sandbox.path().join(name)).unwrap());
    let bytes = files();
    let before = all_output(&sandbox);
    assert!(before[0].contains("logged") && files() == bytes);

    let upgraded = sandbox.run(SUBMIT);
    assert!(
        upgraded.stderr.contains(&format!("to format {CURRENT}")),
        "{}",
        upgraded.stderr
    );
    sandbox.run(&["delete", "last"]).success();
    for (after, before) in all_output(&sandbox).iter().zip(&before) {
        assert_eq!(after, before);
    }
    assert_eq!(pragma(&sandbox, "freelist_count"), 0, "it has not shrunk");
}

#[test]
fn kill_9_during_the_upgrade_loses_nothing() {
    let sandbox = with_store(1);
    // So many runs that the upgrade writes to the log long before it commits.
    let copies = "CREATE TEMP TABLE copies AS WITH RECURSIVE n(n) AS
            (SELECT 100 UNION ALL SELECT n + 1 FROM n WHERE n < 124) SELECT n FROM n;
        INSERT INTO runs (seq, id, owner, version) SELECT n, 'copy' || n, 'release', '0.1.0' FROM copies;
        INSERT INTO plans SELECT n, json FROM copies, plans WHERE run = 3;
        INSERT INTO cells SELECT n, cell, first, second, 0, 0, cap, stopped_at, NULL, games, wins, draws
            FROM copies, cells WHERE run = 3;
        INSERT INTO batches SELECT n, cell, start, games, wins, draws, worker, 0, sample, pentanomial, side, records
            FROM copies, batches WHERE run = 3";
    Connection::open(sandbox.db())
        .unwrap()
        .execute_batch(copies)
        .unwrap();
    let original = fs::read(sandbox.db()).unwrap();
    let state = || ["copy100", "copy124", UNFINISHED].map(|run| sandbox.json(&["status", run]));
    let before = state();
    let log = sandbox.path().join("cake.db-wal");
    let mut formats = Vec::new();
    // Within the migration, and within the rewriting that follows it.
    for log_bytes in [1, 1 << 20, 6 << 20] {
        format(&sandbox);
        fs::write(sandbox.db(), &original).unwrap();
        let submit = sandbox.spawn(sandbox.coordinator(SUBMIT));
        while submit.is_running() && !log.metadata().is_ok_and(|log| log.len() >= log_bytes) {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        submit.signal_if_running(Signal::KILL);
        submit.wait(PATIENCE);
        assert_eq!(state(), before);
        formats.push(format(&sandbox));
    }
    assert_eq!(formats[0], 1, "the first kill came too late");
    sandbox.run(SUBMIT).success();
    assert_eq!((format(&sandbox), state()), (CURRENT, before));
}

/// Takes the lock that a released coordinator holds while it drives a run, or serves the store.
fn hold_lock(sandbox: &Sandbox, name: &str) -> File {
    let lock = File::create(sandbox.path().join(format!("cake.db-{name}.lock"))).unwrap();
    lock.lock().unwrap();
    lock
}

fn assert_refused(sandbox: &Sandbox, args: &[&str], cause: &str) {
    let refused = sandbox.run(args);
    assert!(
        refused.code == 3 && refused.stderr.contains(cause),
        "{args:?}: {}",
        refused.stderr
    );
}

fn listed_runs(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    sandbox.json(&["runs"])["runs"].as_array().unwrap().clone()
}

#[test]
fn no_upgrade_happens_while_an_older_program_holds_a_lock() {
    for old_format in 1..CURRENT {
        let sandbox = with_store(old_format);
        let runs = expected_runs(old_format);
        let run = id_of(&runs, "unfinished");
        let bytes = fs::read(sandbox.db()).unwrap();
        let upgrade = format!("from format {old_format} to {CURRENT}");

        let lock = hold_lock(&sandbox, run);
        let cause = format!("{upgrade}, as an older coordinator is driving run {run}");
        for args in [SUBMIT, &["resume", run], &["cancel", run], &["delete", run]] {
            assert_refused(&sandbox, args, &cause);
        }
        assert_eq!(sandbox.json(&["status", run])["status"], "running");
        drop(lock);

        let lock = hold_lock(&sandbox, "service");
        assert_refused(
            &sandbox,
            SUBMIT,
            &format!("{upgrade}, as an older service is using it"),
        );
        drop(lock);
        assert!(fs::read(sandbox.db()).unwrap() == bytes);

        assert_eq!(sandbox.json(&["cancel", run])["status"], "cancelled");
        assert_eq!(format(&sandbox), CURRENT);
    }
}

#[test]
fn an_older_coordinator_that_has_the_store_open_can_change_nothing_afterwards() {
    let sandbox = with_store(1);
    let older = Connection::open(sandbox.db()).unwrap();
    let commit = "UPDATE runs SET wall_seconds = 77 WHERE id = ?";
    older.execute(commit, [UNFINISHED]).unwrap();
    sandbox.run(SUBMIT).success();
    for change in [
        "INSERT INTO runs (id, owner, version) VALUES ('late', 'release', '0.1.0')",
        "UPDATE runs SET status = 'unfinished'",
        "DELETE FROM runs",
    ] {
        assert!(older.execute(change, []).is_err());
    }
    assert_eq!(sandbox.json(&["status", UNFINISHED])["wall_seconds"], 77.0);
}

#[test]
fn commands_that_start_together_upgrade_the_store_once() {
    let sandbox = with_store(1);
    let submits = [(); 4].map(|()| sandbox.spawn(sandbox.coordinator(SUBMIT)));
    let outputs = submits.map(|submit| submit.finish(PATIENCE));
    let upgrades = outputs
        .iter()
        .filter(|output| output.stderr.contains("upgraded the store"));
    assert_eq!(upgrades.count(), 1);
    for output in outputs {
        output.success();
    }
    assert_eq!(listed_runs(&sandbox).len(), expected_runs(1).len() + 4);
}

/// Checks that a damaged run is named, listed and kept, and that all other runs are whole.
fn check_damaged(sandbox: &Sandbox, runs: &[serde_json::Value], damaged: &str, cause: &str) {
    let check = || {
        assert_refused(
            sandbox,
            &["report", damaged],
            &format!("is damaged: {cause}"),
        );
        let listed = listed_runs(sandbox);
        let unreadable = listed.iter().filter(|run| run["subject"] == "(unreadable)");
        assert_eq!(Vec::from_iter(unreadable.map(|run| &run["run"])), [damaged]);
        for expected in runs.iter().map(|run| &run["report"]) {
            let run = expected["run"].as_str().unwrap();
            if run != damaged {
                assert_eq!(sandbox.json(&["report", run])["digest"], expected["digest"]);
            }
        }
    };
    check();
    let upgraded = sandbox.run(SUBMIT);
    assert!(
        upgraded.code == 0
            && upgraded.stderr.contains(damaged)
            && upgraded
                .stderr
                .contains(&format!("was not upgraded: {cause}")),
        "{}",
        upgraded.stderr
    );
    assert_eq!(format(sandbox), CURRENT);
    check();
}

#[test]
fn a_damaged_run_of_format_1_holds_up_no_other_and_is_kept_until_it_is_deleted() {
    let sandbox = with_store(1);
    let sql = |sql: &str| Connection::open(sandbox.db()).unwrap().execute_batch(sql);
    sql("UPDATE batches SET side = replace(side, 'wins', 'wint') WHERE run = 7 AND start = 0")
        .unwrap();
    let cause = format!("a batch of run {UNFINISHED}");
    check_damaged(&sandbox, &expected_runs(1), UNFINISHED, &cause);

    let old_rows = "SELECT side FROM format1_batches WHERE run = 7";
    assert!(sql(old_rows).is_ok());
    sandbox.run(&["delete", UNFINISHED]).success();
    assert!(sql(old_rows).is_err());
    assert_eq!(listed_runs(&sandbox).len(), 7);
}

#[test]
fn a_damaged_page_of_format_1_costs_only_the_run_that_is_on_it() {
    const PAGE: usize = 4096;
    let sandbox = with_store(1);
    // The batches of the last run fill the last leaves of their table.
    let last_leaf = "SELECT pageno FROM dbstat WHERE name = 'batches' AND pagetype = 'leaf'
                     ORDER BY path DESC LIMIT 1";
    let page: usize = Connection::open(sandbox.db())
        .unwrap()
        .query_row(last_leaf, [], |row| row.get(0))
        .unwrap();
    let mut bytes = fs::read(sandbox.db()).unwrap();
    bytes[(page - 1) * PAGE..page * PAGE].fill(0);
    fs::write(sandbox.db(), bytes).unwrap();
    check_damaged(
        &sandbox,
        &expected_runs(1),
        UNFINISHED,
        "database disk image is malformed",
    );
    sandbox.run(&["delete", UNFINISHED]).success();
    assert_eq!(listed_runs(&sandbox).len(), 7);
}

#[test]
fn the_upgrade_gives_no_new_checksum_to_a_damaged_plan_of_format_3() {
    let (sandbox, runs) = with_class();
    let damaged = id_of(&runs, "precision");
    let damage = r#"UPDATE run_plan SET json = replace(json, '"seed":1', '"seed":3')
                    WHERE run = (SELECT seq FROM run WHERE id = ?)"#;
    Connection::open(sandbox.db())
        .unwrap()
        .execute(damage, [damaged])
        .unwrap();
    let cause = format!("the checksum of the plan of run {damaged} is wrong");
    check_damaged(&sandbox, &runs, damaged, &cause);
    sandbox.run(&["delete", damaged]).success();
}
