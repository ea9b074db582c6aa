//! Bots on workers, over a real broker.

use crate::support::*;
use cake_tests::{Broker, PATIENCE, Process, Sandbox, Signal, Vhost, binary};
use serde_json::Value;

const WITH_BOTS: &[&str] = &["--threads", "1", "--bots", "bots.toml"];

fn submit(sandbox: &Sandbox, vhost: &Vhost, flags: &str) -> Process {
    let command = format!(
        "submit --bots bots.toml --broker {} --format json {flags}",
        vhost.url()
    );
    sandbox.spawn(sandbox.coordinator(&words(&command)))
}

fn report(run: Process) -> Value {
    run.finish(PATIENCE).json()
}

#[test]
fn the_examples_give_their_twins_digests_beside_a_worker_without_bots() {
    let (vhost, home, away) = (Broker::shared_vhost(), classroom(""), classroom(""));
    let _workers = [
        away.worker(&vhost.url(), WITH_BOTS),
        away.worker(&vhost.url(), &["--threads", "1"]),
    ];
    let grid = "--games 30 --slices 11 --batch-games 4";
    let bots = report(submit(
        &home,
        &vhost,
        &format!("{grid} --first py-greedy,py-minimax --second wasm-minimax,py-greedy"),
    ));
    let twins = home.json(&words(&format!(
        "submit {grid} --first greedy,minimax --second minimax,greedy"
    )));
    assert_eq!(digests(&bots), digests(&twins));
    assert_eq!(bots["workers"].as_array().unwrap().len(), 1);
}

#[test]
fn a_run_waits_for_a_missing_bot_while_the_worker_does_other_work() {
    let (vhost, home, away) = (
        Broker::shared_vhost(),
        classroom(&misfit("nothing", "")),
        classroom(&misfit("nothing", "")),
    );
    append(&away, "misfit.py", "# another version");
    let _worker = away.worker(&vhost.url(), WITH_BOTS);
    let waiting = submit(&home, &vhost, "--first misfit --second greedy --games 10");
    waiting.wait_for_log("misfit");
    // A module needs nothing on the worker.
    std::fs::remove_file(away.path().join("minimax.wasm")).unwrap();
    assert_eq!(
        report(submit(
            &home,
            &vhost,
            "--strategies minimax.wasm --games 10"
        ))["games"],
        10
    );
    assert!(waiting.is_running() && !away.path().join("starts").exists());
    away.write("misfit.py", home.read("misfit.py"));
    assert_eq!(report(waiting)["games"], 10);
}

#[test]
fn a_worker_takes_up_a_bot_added_to_its_file() {
    let (vhost, home, away) = (
        Broker::shared_vhost(),
        classroom(&misfit("crash", "")),
        classroom(""),
    );
    let _worker = away.worker(&vhost.url(), WITH_BOTS);
    let waiting = submit(&home, &vhost, "--first misfit --second greedy --games 4");
    waiting.wait_for_log("misfit");
    away.write("bots.toml", home.read("bots.toml"));
    assert_eq!(report(waiting)["cells"][0]["seats"][0]["forfeits"], 1);
}

#[test]
fn a_random_bot_is_audited_only_if_it_claims_to_be_deterministic() {
    for (keys, code) in [("", 0), ("deterministic = true", 1)] {
        let (vhost, sandbox) = (
            Broker::shared_vhost(),
            classroom(&misfit("dice always", keys)),
        );
        let _worker = sandbox.worker(&vhost.url(), WITH_BOTS);
        // One batch, as a single game played twice at random has the same totals once in 300.
        let output = submit(
            &sandbox,
            &vhost,
            "--first misfit --second greedy --games 20 --batch-games 20",
        )
        .finish(PATIENCE);
        assert_eq!(output.code, code, "{}", output.stderr);
    }
}

#[test]
fn a_bot_does_not_inherit_the_brokers_credentials() {
    let (vhost, home, away) = (
        Broker::shared_vhost(),
        classroom(&misfit("environment", "")),
        classroom(&misfit("environment", "")),
    );
    let variables = [
        ("CAKE_BROKER", vhost.url()),
        ("COPY", vhost.url()),
        ("RABBITMQ_DEFAULT_PASS", "guest".into()),
        ("TZ", "UTC".into()),
    ];
    let _worker = away.spawn(
        away.command(binary("worker"))
            .args(WITH_BOTS)
            .envs(variables.clone()),
    );
    report(submit(
        &home,
        &vhost,
        "--first misfit --second greedy --games 2",
    ));
    let inherited: Value = serde_json::from_str(&away.read("environment.json")).unwrap();
    assert_eq!(
        variables.map(|(name, _)| inherited.get(name).is_some()),
        [false, false, false, true]
    );
}

#[test]
fn kill_9_of_a_worker_ends_its_bot_and_all_that_it_started() {
    let (vhost, sandbox) = (
        Broker::shared_vhost(),
        classroom(&misfit("family", "move_wall_seconds = 120")),
    );
    let worker = sandbox.worker(&vhost.url(), WITH_BOTS);
    let _run = submit(&sandbox, &vhost, "--first misfit --second greedy --games 2");
    let pids = family(&sandbox);
    assert!(pids.iter().all(|pid| is_alive(pid)));
    worker.signal(Signal::KILL);
    wait_for_deaths(&pids);
}

#[test]
fn a_bot_that_does_not_start_on_a_worker_is_played_by_the_coordinator_without_a_forfeit() {
    // The same bot on both, but it needs a file that is not among its own.
    let picky = "[bots.picky]\ncommand = ['sh', '-c', 'test -e library && exec python3 greedy.py']\nsandbox = false";
    let (vhost, equipped, bare) = (Broker::shared_vhost(), classroom(picky), classroom(picky));
    equipped.write("library", "");
    let grid = "--first picky --second greedy --games 10";
    let twin = equipped.json(&words("submit --first greedy --second greedy --games 10"));
    let _unable = bare.worker(&vhost.url(), WITH_BOTS);
    let output = submit(&equipped, &vhost, grid).finish(PATIENCE);
    assert_eq!(
        output.stderr.matches("played here").count(),
        1,
        "{}",
        output.stderr
    );
    assert_eq!(digests(&output.json()), digests(&twin));
    assert_eq!(equipped.json(&["status", "last"])["resent"], 0);
}

#[test]
fn a_bot_that_starts_only_once_forfeits_its_games() {
    let once = "[bots.once]\ncommand = ['sh', '-c', 'mkdir cache && exec python3 greedy.py']\nsandbox = false";
    // In a folder of its own the worker starts it once, and the coordinator cannot audit it.
    for (is_apart, forfeits) in [(false, 10), (true, 0)] {
        let table = format!("{once}\ndeterministic = true");
        let (vhost, home, away) = (Broker::shared_vhost(), classroom(&table), classroom(&table));
        let _worker = if is_apart { &away } else { &home }.worker(&vhost.url(), WITH_BOTS);
        let report = report(submit(
            &home,
            &vhost,
            "--first once --second greedy --games 10",
        ));
        assert_eq!(report["cells"][0]["seats"][0]["forfeits"], forfeits);
    }
}
