use cake_game::Engine;
use cake_tests::{Output, PATIENCE, Sandbox};
use serde_json::Value;

/// Can never change: the same seed keeps giving the same games.
const PAPER_DIGEST: &str = "e6471a5b34a42fcf";

#[test]
fn the_digest_is_the_same_for_every_engine_thread_count_and_batch_size() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.json(&["submit", "--grid", "paper"])["digest"],
        PAPER_DIGEST
    );
    for engine in Engine::available().iter().map(Engine::to_string) {
        for (threads, batch) in [("1", "500"), ("3", "37")] {
            let report = sandbox.json(&[
                "submit",
                "--engine",
                &engine,
                "--threads",
                threads,
                "--batch-games",
                batch,
                "--cost-games",
                "0",
            ]);
            assert_eq!(
                report["digest"], PAPER_DIGEST,
                "{engine}, {threads} threads"
            );
        }
    }
    assert_ne!(
        sandbox.json(&["submit", "--seed", "2"])["digest"],
        PAPER_DIGEST
    );
}

#[test]
fn strategies_use_no_more_cpu_than_their_worker() {
    let report = Sandbox::new().json(&["submit"]);
    let seats = report["cells"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|cell| cell["seats"].as_array().unwrap());
    let seconds: f64 = seats
        .flat_map(|seat| seat["cpu_seconds_by_engine"].as_object().unwrap().values())
        .filter_map(Value::as_f64)
        .sum();
    assert!(seconds > 0.0 && seconds <= report["workers"][0]["cpu_seconds"].as_f64().unwrap());
}

#[test]
fn the_list_says_who_plays_in_a_run_that_has_no_label() {
    let sandbox = Sandbox::new();
    for command in [
        "submit --strategies dp,dfs --games 1",
        "submit --strategies dp,dfs,greedy,random,parity --games 1",
        "duel minimax greedy",
        "worst dp --slices 3 --values uniform:0..1",
        "tune lookahead:1..2 --against dp --games 2 --generations 1 --label mine",
    ] {
        sandbox.json(&Vec::from_iter(command.split(' ')));
    }
    let runs = sandbox.json(&["runs"])["runs"].clone();
    let subjects = Vec::from_iter(runs.as_array().unwrap().iter().map(|run| &run["subject"]));
    let expected = [
        "tune lookahead:1..2",
        "worst dp",
        "duel minimax greedy",
        "5 players",
        "dp, dfs",
    ];
    assert_eq!(subjects, expected);
    let table = sandbox.run(&["runs"]).success();
    assert!(
        table.contains("  mine\n") && table.contains("  worst dp\n"),
        "{table}"
    );
}

#[test]
fn runs_are_listed_reported_and_deleted() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&["runs"])["runs"], serde_json::json!([]));
    assert!(
        sandbox
            .run(&["runs", "--format", "csv"])
            .success()
            .starts_with("run,status,")
    );
    assert!(!sandbox.db().exists());
    let first = sandbox.json(&[
        "submit",
        "--games",
        "5",
        "--label",
        "'); DROP TABLE runs; --",
    ]);
    let second = sandbox.json(&["submit", "--games", "6"]);
    assert_eq!(sandbox.json(&["report", "last"]), second);
    assert_eq!(
        sandbox.json(&["resume", first["run"].as_str().unwrap()]),
        first
    );
    assert_eq!(sandbox.run(&["cancel", "last"]).code, 2);
    assert_eq!(sandbox.json(&["delete", "last"])["run"], second["run"]);
    let runs = sandbox.json(&["runs"])["runs"].clone();
    assert_eq!(
        (runs.as_array().unwrap().len(), &runs[0]["label"]),
        (1, &"'); DROP TABLE runs; --".into())
    );
}

#[test]
fn last_is_the_callers_own() {
    let sandbox = Sandbox::new();
    let as_owner = |owner: &str, args: &[&str]| {
        Output::of(
            sandbox
                .coordinator(args)
                .args(["--format", "json"])
                .env("CAKE_OWNER", owner),
        )
    };
    let own = as_owner("one", &["submit", "--games", "1"]).json();
    as_owner("two", &["submit", "--games", "1"]).success();
    assert_eq!(
        as_owner("one", &["status", "last"]).json()["run"],
        own["run"]
    );
    assert_eq!(as_owner("three", &["delete", "last"]).code, 2);
}

#[test]
fn an_empty_flag_undoes_its_variable() {
    let sandbox = Sandbox::new();
    for (flag, variable) in [("--bots", "CAKE_BOTS"), ("--server", "CAKE_SERVER")] {
        let mut submit = sandbox.coordinator(&["submit", "--games", "1"]);
        submit.env(variable, "missing");
        assert_eq!(Output::of(&mut submit).code, 2, "{variable}");
        Output::of(submit.args([flag, ""])).success();
    }
}

#[test]
fn submits_share_a_store_from_its_first_moment() {
    let sandbox = Sandbox::new();
    let args = [
        "submit",
        "--batch-games",
        "20",
        "--cost-games",
        "0",
        "--format",
        "json",
    ];
    let submits: Vec<_> = (0..4)
        .map(|_| sandbox.spawn(sandbox.coordinator(&args)))
        .collect();
    for submit in submits {
        assert_eq!(submit.finish(PATIENCE).json()["digest"], PAPER_DIGEST);
    }
    assert_eq!(sandbox.json(&["runs"])["runs"].as_array().unwrap().len(), 4);
}

#[test]
fn the_ending_of_the_output_file_chooses_the_format() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .run(&["submit", "--games", "2", "--output", "out.json"])
            .success(),
        ""
    );
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read("out.json")).unwrap()["games"],
        32
    );
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new().run(&["completions", shell]).success();
        assert!(
            script.contains("resume") && script.contains("batch-games"),
            "{shell}"
        );
    }
}
