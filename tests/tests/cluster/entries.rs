//! Entries on workers that accept them.

use crate::support::*;
use cake_tests::{Broker, Endpoint, Output, PATIENCE, Process, Signal, binary, wait_until};
use serde_json::Value;

fn accepting_worker(away: &Cluster, endpoint: &Endpoint) -> Process {
    away.worker_with(&["--accept-bots", "--metrics-addr", &endpoint.addr])
}

fn forfeits(report: &Value) -> &Value {
    &report["cells"][0]["seats"][0]["forfeits"]
}

#[test]
fn entries_wait_for_a_worker_that_accepts_them_and_give_the_local_digest() {
    let url = Broker::shared_vhost().url();
    let [home, away] = [(); 2].map(|()| Cluster::new(url.clone()));
    let refusing = away.worker();
    home.write_entry("handins/ann.py", GREEDY_ENTRY);
    home.write_entry(
        "handins/bob/main.py",
        "import ends\ndef choose(turn):\n    return ends.last(turn)\n",
    );
    home.write_entry(
        "handins/bob/ends.py",
        "def last(turn):\n    return turn.legal[-1]\n",
    );
    let bots = format!("--bots={}/handins", home.sandbox.path().display());
    let command = [
        "submit",
        &bots,
        "--strategies=@bots,dp",
        "--games=20",
        "--batch-games=5",
    ];
    let run = home.on_broker(&command);
    run.wait_for_log("no worker plays entries in python");
    run.wait_for_log("--accept-bots");
    let endpoint = Endpoint::free();
    let accepting = accepting_worker(&away, &endpoint);
    let report = run.finish(PATIENCE).json();
    assert_eq!(report["digest"], local_digest(&command));
    let games = [&refusing, &accepting].map(|worker| games_by(&report, &worker_id(worker)));
    assert_eq!(
        games,
        [20, 160],
        "the first has only the cell without entries"
    );
    assert_eq!(endpoint.scrape().sum("cake_cache_fetches_total", &[]), 2.0);
    assert_eq!(home.count("resent"), 0);
}

#[test]
fn an_entry_is_in_the_sandbox_on_a_worker() {
    let url = Broker::shared_vhost().url();
    let [home, away] = [(); 2].map(|()| Cluster::new(url.clone()));
    let worker = away.worker_with(&["--accept-bots"]);
    let planted = away.write_entry("planted", "0");
    let source =
        format!("def choose(turn):\n    return turn.legal[int(open({planted:?}).read())]\n");
    let run = home.on_broker(&games_of(&home.write_entry("reader.py", source)));
    let report = run.finish(PATIENCE).json();
    assert_eq!(games_by(&report, &worker_id(&worker)), 40);
    assert_eq!(*forfeits(&report), 40);
}

#[test]
fn an_entrys_folder_goes_when_it_is_evicted_and_when_the_worker_stops() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let temporary = cluster.sandbox.path().join("tmp");
    std::fs::create_dir(&temporary).unwrap();
    let mut command = cluster.sandbox.command(binary("worker"));
    command.args([
        "--threads=1",
        "--accept-bots",
        "--cache-mib=1",
        "--broker",
        &cluster.url,
    ]);
    let worker = connected(cluster.sandbox.spawn(command.env("TMPDIR", &temporary)));
    let is_unpacked = |file: &str| {
        let mut find = cluster.sandbox.command("find");
        !Output::of(find.arg(&temporary).args(["-name", file]))
            .stdout
            .is_empty()
    };
    for name in ["ann", "bob"] {
        cluster.write_entry(&format!("{name}/main.py"), GREEDY_ENTRY);
        cluster.write_entry(&format!("{name}/{name}.dat"), [0; 600_000]);
        let run = cluster.on_broker(&games_of(&format!("./{name}")));
        run.finish(PATIENCE).success();
        assert!(is_unpacked(&format!("{name}.dat")));
    }
    wait_until("the first folder goes", PATIENCE, || {
        !is_unpacked("ann.dat")
    });
    assert!(is_unpacked("bob.dat"));
    worker.signal(Signal::TERM);
    assert_eq!(worker.wait(PATIENCE), 0);
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
}

#[test]
fn an_entry_that_does_not_start_on_the_workers_is_played_by_the_coordinator() {
    let url = Broker::shared_vhost().url();
    let [home, away] = [(); 2].map(|()| Cluster::new(url.clone()));
    let worker = away.worker_with(&["--accept-bots"]);
    // Stands for a library that only the coordinator's machine has. The sandbox allows `stat`.
    let library = home.write_entry("library", "");
    let source = format!("import os\nos.stat({library:?})\n{GREEDY_ENTRY}");
    let entry = home.write_entry("picky.py", source);
    worker.signal(Signal::STOP);
    let run = home.submit(&games_of(&entry)[1..]);
    std::fs::remove_file(library).unwrap();
    worker.signal(Signal::CONT);
    let output = run.finish(PATIENCE);
    assert_eq!(
        output.stderr.matches("played here").count(),
        1,
        "{}",
        output.stderr
    );
    let report = output.json();
    assert_eq!(games_by(&report, &worker_id(&worker)), 0);
    assert_eq!(*forfeits(&report), 40);
    assert_eq!([home.count("resent"), home.count("failures")], [0, 0]);
}

#[test]
fn a_worker_that_cannot_play_entries_refuses_to_accept_them() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    for (name, value, cause) in [
        ("CAKE_ACCEPT_BOTS", "nope", "give true or false"),
        ("CAKE_LANDLOCK_ABI", "0", "needs the sandbox"),
        ("PATH", "/nowhere", "needs a toolchain"),
    ] {
        let mut command = cluster.sandbox.command(binary("worker"));
        command
            .args(["--broker", &cluster.url])
            .env("CAKE_ACCEPT_BOTS", "true");
        let output = cluster
            .sandbox
            .spawn(command.env(name, value))
            .finish(PATIENCE);
        assert!(
            output.code == 2 && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
    }
}
