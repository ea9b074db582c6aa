//! Workers whose Pythons differ from each other's, and from the coordinator's.

use crate::support::*;
use cake_tests::{
    ADMIN, Broker, PATIENCE, Process, Python, Sandbox, Service, Signal, TASTING_ENTRY, binary,
    optional_tool, wait_until,
};
use serde_json::{Value, json};

/// Python understands `match` from version 3.10 on.
const MODERN_ENTRY: &str = "def choose(turn):
    match turn.legal:
        case [first, *_]:
            return first
";

fn worker_on(cluster: &Cluster, python: &Python, flags: &[&str]) -> Process {
    let mut command = cluster.sandbox.command(binary("worker"));
    command.args(["--threads=1", "--accept-bots", "--broker", &cluster.url]);
    connected(
        cluster
            .sandbox
            .spawn(command.args(flags).env("PATH", python.path())),
    )
}

fn with_taste(version: u32) -> Python {
    let python = Python::default();
    python.install_taste(version);
    python
}

/// The digest of the same command on the threads of a machine with this Python.
fn digest_on(python: &Python, command: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    let mut local = sandbox.coordinator(&[command, &["--format=json"]].concat());
    let run = sandbox.spawn(local.env("PATH", python.path()));
    run.finish(PATIENCE).json()["digest"].take()
}

fn stop(worker: Process) {
    worker.signal(Signal::TERM);
    assert_eq!(worker.wait(PATIENCE), 0);
}

#[test]
fn an_entry_plays_on_one_version_and_is_checked_on_that_one() {
    let Some(older) = optional_tool("python-3.9/bin/python3") else {
        return;
    };
    let older = Python::from_interpreter(older);
    let own = Python::default();
    assert_ne!(
        own.version, older.version,
        "the test needs a newer python3 on PATH"
    );
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let old_worker = worker_on(&cluster, &older, &[]);
    let source =
        "import sys\ndef choose(turn):\n    return turn.legal[-(sys.version_info < (3, 10))]\n";
    let by_version = cluster.write_entry("by_version.py", source);
    let command = games_of(&by_version);
    let report = cluster.on_broker(&command).finish(PATIENCE).json();
    assert_eq!(report["toolchains"][0]["version"], "3.9");
    assert_eq!(report["digest"], digest_on(&older, &command));
    assert_ne!(report["digest"], digest_on(&own, &command));

    // It starts on this machine, and would forfeit every game on the worker.
    let modern = cluster.write_entry("modern.py", MODERN_ENTRY);
    let refused = cluster.on_broker(&games_of(&modern)).finish(PATIENCE);
    assert!(
        refused.code == 2 && refused.stderr.contains("SyntaxError"),
        "{}",
        refused.stderr
    );

    let _new_worker = worker_on(&cluster, &own, &[]);
    let rerun = cluster.on_broker(&[&command[..], &["--reuse=last"]].concat());
    let report = rerun.finish(PATIENCE).json();
    assert!(
        rerun.stderr().contains("had Python 3.9"),
        "{}",
        rerun.stderr()
    );
    assert_eq!(report["digest"], digest_on(&own, &command));
    assert_eq!(games_by(&report, &worker_id(&old_worker)), 0);
}

#[test]
fn a_run_that_begins_without_workers_takes_the_packages_that_come() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let entry = cluster.write_entry("mine.py", TASTING_ENTRY);
    let command = games_of(&entry);
    let run = cluster.submit(&command[1..]);
    run.wait_for_log("no worker is attached");
    let python = with_taste(2);
    let _worker = worker_on(&cluster, &python, &[]);
    let report = run.finish(PATIENCE).json();
    assert_eq!(report["toolchains"][0]["packages"], json!({"taste": "2"}));
    assert_eq!(report["digest"], digest_on(&python, &command));
    assert_eq!([cluster.count("resent"), cluster.count("failures")], [0, 0]);
}

#[test]
fn a_bot_that_does_not_start_on_the_workers_that_come_loses_no_game() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let run = cluster.submit(&games_of(&cluster.write_entry("mine.py", TASTING_ENTRY))[1..]);
    let python = Python::default();
    python.install("taste", 1, "raise KeyError('spoilt')");
    let _worker = worker_on(&cluster, &python, &[]);
    let failed = run.finish(PATIENCE);
    for words in ["cannot start with Python", "(taste 1) on worker", "spoilt"] {
        assert!(
            failed.code == 1 && failed.stderr.contains(words),
            "{}",
            failed.stderr
        );
    }
    assert_eq!(cluster.count("games"), 0);
}

#[test]
fn a_worker_judges_a_mistyped_import_where_the_coordinator_cannot_stand_in() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let python = with_taste(2);
    let _worker = worker_on(&cluster, &python, &[]);
    let source = "import taste\ndef choose(turn):\n    if turn.moves: import mistyped\n    return turn.legal[0]\n";
    let entry = cluster.write_entry("mine.py", source);
    let command = games_of(&entry);
    let report = cluster.on_broker(&command).finish(PATIENCE).json();
    assert_eq!(report["cells"][0]["seats"][0]["forfeits"], 40);
    assert_eq!(report["digest"], digest_on(&python, &command));
}

#[test]
fn a_worker_offers_a_package_that_is_installed_while_it_runs() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let pythons = [Python::default(), Python::default()];
    let [bare, learning] = pythons
        .each_ref()
        .map(|python| worker_on(&cluster, python, &[]));
    let entry = cluster.write_entry("mine.py", TASTING_ENTRY);
    let refused = cluster.on_broker(&games_of(&entry)).finish(PATIENCE);
    assert!(
        refused.code != 0 && refused.stderr.contains("`taste`"),
        "{}",
        refused.stderr
    );

    wait_for_more(&learning, "group=", || pythons[1].install_taste(2));
    let report = cluster.on_broker(&games_of(&entry)).finish(PATIENCE).json();
    let games = [&bare, &learning].map(|worker| games_by(&report, &worker_id(worker)));
    assert_eq!(games, [0, 40]);
}

#[test]
fn a_command_of_a_bots_file_plays_only_on_the_workers_with_its_packages() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let bots = Python::write_tasting_command(&cluster.sandbox, "");
    let pythons = [2, 3].map(with_taste);
    let workers = pythons
        .each_ref()
        .map(|python| worker_on(&cluster, python, &[&bots]));
    let command = [&games_of("own")[..], &[&bots]].concat();
    let report = cluster.on_broker(&command).finish(PATIENCE).json();
    assert_eq!(report["toolchains"][0]["packages"], json!({"taste": "3"}));
    let games = workers
        .each_ref()
        .map(|worker| games_by(&report, &worker_id(worker)));
    assert_eq!(games, [0, 40]);
}

#[test]
fn a_services_run_whose_toolchain_is_gone_waits_until_its_owner_gives_that_up() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let mut service = Service::start(&["--broker", &cluster.url]);
    let pythons = [1, 2].map(with_taste);
    let first = worker_on(&cluster, &pythons[0], &[]);
    let announced = json!(format!("Python {}", pythons[0].version));
    wait_until("the service knows the worker", PATIENCE, || {
        let offered = service.get("/cluster")["workers"][0]["toolchains"].take();
        offered
            .as_array()
            .is_some_and(|offered| offered.contains(&announced))
    });
    let entry = cluster.write_entry("mine.py", TASTING_ENTRY);
    let command = games_of(&entry);
    let user = &cluster.sandbox;
    service
        .run(user, ADMIN, &[&command[..], &["--detach"]].concat())
        .success();
    service.wait_for("last", |run| run["games"] != 0);
    stop(first);
    let _second = worker_on(&cluster, &pythons[1], &[]);
    assert_eq!(service.stop(Signal::TERM), 0);
    service.start_again();

    let following = user.spawn(service.client(user, ADMIN, &["resume", "last"]));
    following.wait_for_log("(taste 1), and the workers have only Python");
    following.wait_for_log("--play-again");
    let resumed = service.run(
        user,
        ADMIN,
        &["resume", "last", "--play-again", "--format=json"],
    );
    assert!(
        resumed.stderr.contains("playing bot `mine` again"),
        "{}",
        resumed.stderr
    );
    assert_eq!(resumed.json()["digest"], digest_on(&pythons[1], &command));
}
