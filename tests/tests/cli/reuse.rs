//! `--reuse`: what is taken over from an earlier run.

use cake_tests::{Broker, PATIENCE, Python, Sandbox, Signal, binary, wait_until};
use serde_json::Value;

fn submit(sandbox: &Sandbox, flags: &str) -> Value {
    let words = ["submit"].into_iter().chain(flags.split(' '));
    sandbox.json(&words.collect::<Vec<_>>())
}

pub fn games_played(report: &Value) -> u64 {
    let workers = report["workers"].as_array().unwrap().iter();
    workers
        .map(|worker| worker["games"].as_u64().unwrap())
        .sum()
}

#[test]
fn a_cell_is_topped_up_to_what_a_fresh_run_gives() {
    for rule in ["--regret", "--precision 4"] {
        let sandbox = Sandbox::new();
        let grid = format!("--strategies random,greedy,dp --slices 9 --cost-games 150 {rule}");
        let fresh = submit(&sandbox, &format!("{grid} --games 2000"));
        let mut earlier = 0;
        // Between two checkpoints; on one; past the stops of some cells; past those of all.
        for games in [100, 128, 400, 2000] {
            let reuse = if earlier > 0 { " --reuse last" } else { "" };
            let report = submit(&sandbox, &format!("{grid} --games {games}{reuse}"));
            let games = report["games"].as_u64().unwrap();
            assert_eq!(games_played(&report), games - earlier, "{rule}");
            earlier = games;
        }
        let topped_up = sandbox.json(&["report", "last"]);
        assert_eq!(topped_up["digest"], fresh["digest"], "{rule}");
        for cell in 0..9 {
            for key in [
                "/margins",
                "/worst_game/points",
                "/seats/0/plain/games",
                "/seats/1/regret_per_game",
            ] {
                let [ours, theirs] =
                    [&topped_up, &fresh].map(|report| report["cells"][cell].pointer(key).unwrap());
                assert_eq!(ours, theirs, "{key} with {rule}");
            }
        }
    }
}

#[test]
fn another_seed_is_named_with_the_flag_that_helps() {
    let sandbox = Sandbox::new();
    let earlier = submit(&sandbox, "--games 5 --seed 2");
    let output = sandbox.run(&["submit", "--games", "5", "--reuse", "last"]);
    let advice = format!(
        "its seed is another; add --like {}",
        earlier["run"].as_str().unwrap()
    );
    assert!(
        output.code == 0 && output.stderr.contains(&advice),
        "{}",
        output.stderr
    );
}

#[test]
fn nothing_is_taken_of_a_worker_whose_audit_is_pending() {
    let sandbox = Sandbox::new();
    let url = Broker::shared_vhost().url();
    let bots =
        Python::write_tasting_command(&sandbox, "move_wall_seconds = 120\ndeterministic = true");
    // Only the coordinator's copy of the package hangs, so only its audit is held.
    let [hanging, quick] = [Python::default(), Python::default()];
    hanging.install("taste", 2, "import time\ndef pick(legal): time.sleep(3600)");
    quick.install_taste(2);
    let start = |python: &Python, program: &str, line: &str| {
        let mut command = sandbox.command(binary(program));
        command.args(line.split(' ')).arg(&bots);
        sandbox.spawn(command.env("PATH", python.path()))
    };
    let grid = "submit --first own --second greedy,dp --games 4 --format json";
    let _worker = start(&quick, "worker", &format!("--broker {url} --threads 1"));
    let coordinator = start(&hanging, "coordinator", &format!("{grid} --broker {url}"));
    coordinator.wait_for_log(" games");
    let status = || sandbox.json(&["status", "last"]);
    wait_until("all is played", PATIENCE, || status()["games"] == 8);
    coordinator.signal(Signal::INT);
    assert_eq!(coordinator.wait(PATIENCE), 130);
    let run = status()["run"].as_str().unwrap().to_owned();

    let report = |line: &str| start(&quick, "coordinator", line).finish(PATIENCE).json();
    let again = format!("{grid} --reuse {run}");
    assert_eq!(games_played(&report(&again)), 8);
    assert_eq!(
        report(&format!("resume {run} --format json"))["status"],
        "complete"
    );
    assert_eq!(games_played(&report(&again)), 0);
}
