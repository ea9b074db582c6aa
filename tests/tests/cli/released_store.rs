//! A store that a release wrote must open, whole, in every later one.

use cake_experiment::players::NamedFunction;
use cake_experiment::store::Store;
use cake_experiment::{Executor, Outcome, ResumeOptions, Run, StopToken};
use cake_runner::bots::function::{Function, Turns};
use cake_tests::{Sandbox, repo_root};
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;

/// The format that a new store has.
pub const CURRENT: u32 = 4;

fn released(name: &str) -> Vec<u8> {
    std::fs::read(repo_root().join("tests/tests/cli/released").join(name)).unwrap()
}

fn with_file(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.db(), released(name)).unwrap();
    sandbox
}

pub fn with_store(format: u32) -> Sandbox {
    with_file(&format!("format-{format}.db"))
}

/// Gives the store of a class with its files, and what the release answered of its runs.
pub fn with_class() -> (Sandbox, Vec<Value>) {
    let sandbox = with_file("class-3.db");
    let kept: Value = serde_json::from_slice(&released("class-3.json")).unwrap();
    for (name, text) in kept["files"].as_object().unwrap() {
        sandbox.write(name, text.as_str().unwrap());
    }
    (sandbox, kept["runs"].as_array().unwrap().clone())
}

pub fn id_of<'a>(runs: &'a [Value], label: &str) -> &'a str {
    let run = runs.iter().find(|run| run["report"]["label"] == label);
    run.unwrap()["report"]["run"].as_str().unwrap()
}

/// Each run's label, id and what was reported of it.
pub fn expected_runs(format: u32) -> Vec<Value> {
    serde_json::from_slice(&released(&format!("format-{format}.json"))).unwrap()
}

fn assert_holds(report: &Value, expected: &Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&report[key], value, "{key} of {expected}");
    }
}

#[test]
fn every_run_reports_and_exports_what_it_did() {
    (1..=CURRENT).for_each(check_reports);
}

#[test]
fn its_unfinished_run_resumes_and_its_duel_still_stops_where_it_did() {
    (1..=CURRENT).for_each(check_resume);
}

#[test]
fn runs_of_every_kind_report_the_same_before_and_after_the_upgrade() {
    let (sandbox, runs) = with_class();
    check_runs(&sandbox, &runs);
    assert!(std::fs::read(sandbox.db()).unwrap() == released("class-3.db"));

    let upgraded = sandbox.run(&["token", "add", "member-2"]);
    assert!(
        upgraded.stderr.contains("upgraded the store"),
        "{}",
        upgraded.stderr
    );
    check_runs(&sandbox, &runs);
    let listed = sandbox.json(&["runs"]);
    for expected in &runs {
        let is_same = |run: &&Value| run["run"] == expected["report"]["run"];
        let run = listed["runs"].as_array().unwrap().iter().find(is_same);
        assert_eq!(run.unwrap()["subject"], expected["subject"]);
    }
}

#[test]
fn interrupted_runs_of_every_kind_resume_to_the_digests_of_unbroken_ones() {
    let (sandbox, runs) = with_class();
    let interrupted = Vec::from_iter(runs.iter().filter(|run| run["unbroken_digest"].is_string()));
    assert_eq!(interrupted.len(), 5);
    for expected in interrupted {
        let run = expected["report"]["run"].as_str().unwrap();
        let resumed = sandbox.json(&["resume", run, "--engine", "auto", "--bots", "bots.toml"]);
        assert_eq!(resumed["digest"], expected["unbroken_digest"], "{expected}");
    }
    // Only the program that has a function can play it, and no bots file is asked for it.
    let refused = sandbox.run(&["resume", id_of(&runs, "unfinished function")]);
    assert!(
        refused.code == 2
            && refused.stderr.contains("`lowest`")
            && refused.stderr.contains("function"),
        "{}",
        refused.stderr
    );
}

#[test]
fn a_released_choose_entry_plays_its_games_again_and_a_bots_files_bot_becomes_a_bundle() {
    let (sandbox, runs) = with_class();
    let run = id_of(&runs, "unfinished bots");
    let resumed = sandbox.run(&["resume", run, "--bots=bots.toml", "--format=json"]);
    for words in [
        "playing bot `signed:sign=-1` again",
        "going on from 0 recorded",
    ] {
        assert!(resumed.stderr.contains(words), "{}", resumed.stderr);
    }
    let toolchains = resumed.json()["toolchains"].take();
    assert_eq!(toolchains[0]["bot"], "signed:sign=-1");
    assert_eq!(toolchains[1]["bot"], "program");
}

/// The function that played the class's runs. It takes a row's slices from left to right.
struct Lowest;

impl Function for Lowest {
    fn choose(&self, turns: Turns) -> Option<(Vec<i64>, Duration)> {
        let slices = turns.games.iter().map(|(_, moves)| moves.len() as i64);
        Some((slices.collect(), Duration::ZERO))
    }
}

#[test]
fn an_upgraded_run_of_a_function_resumes_with_that_function() {
    let (sandbox, runs) = with_class();
    let store = Store::open(&sandbox.db()).unwrap();
    let key = store.find(id_of(&runs, "unfinished function")).unwrap();
    let options = ResumeOptions {
        functions: vec![NamedFunction::new("lowest", Arc::new(Lowest))],
        ..ResumeOptions::default()
    };
    let run = Run::resume(&store, &key, options).unwrap();
    let outcome = run.play(&Executor::threads(1).unwrap(), &StopToken::new(), |_| {});
    assert_eq!(outcome.unwrap(), Outcome::Complete);
    let unbroken = sandbox.json(&["report", id_of(&runs, "function")]);
    assert_eq!(store.status(&key).unwrap().digest, unbroken["digest"]);
}

#[test]
fn a_new_run_reuses_only_the_upgraded_bots_that_are_pinned() {
    let (sandbox, runs) = with_class();
    let earlier = id_of(&runs, "bots");
    let like = [
        "submit",
        "--like",
        earlier,
        "--bots",
        "bots.toml",
        "--games",
        "5",
    ];
    let output = sandbox.run(&[&like[..], &["--reuse", earlier, "--format=json"]].concat());
    for bot in ["program:a=2", "signed:sign=-1"] {
        let sentence = format!("playing bot `{bot}` again");
        assert!(output.stderr.contains(&sentence), "{}", output.stderr);
    }
    let topped_up = output.json();
    let of_release = sandbox.json(&["report", id_of(&runs, "reused")]);
    assert_eq!(topped_up["digest"], of_release["digest"]);
    // The module keeps three of its five games.
    assert_eq!(topped_up["workers"][0]["games"], 12);

    let hand_ins = sandbox.run(&["report", id_of(&runs, "hand-ins")]).success();
    assert!(
        hand_ins.contains("Student 6") && hand_ins.contains("Student 7"),
        "{hand_ins}"
    );
}

fn check_reports(format: u32) {
    let sandbox = with_store(format);
    let listed = sandbox.json(&["runs", "--league"]);
    assert_eq!(
        listed["runs"].as_array().unwrap().len(),
        expected_runs(format).len()
    );
    check_runs(&sandbox, &expected_runs(format));
}

fn check_runs(sandbox: &Sandbox, runs: &[Value]) {
    for expected in runs {
        let run = expected["report"]["run"].as_str().unwrap();
        assert_holds(&sandbox.json(&["report", run]), &expected["report"]);
        let status = sandbox.json(&["status", run]);
        assert_eq!(status["digest"], expected["report"]["digest"]);
        // A search's games are not those that it counts.
        if expected["last_game"].is_null() {
            continue;
        }
        let games = sandbox
            .run(&["export", run, "--unfinished", "--format=json"])
            .success();
        assert_eq!(games.lines().count(), expected["report"]["games"]);
        assert_holds(
            &serde_json::from_str(games.lines().last().unwrap()).unwrap(),
            &expected["last_game"],
        );
    }
}

fn check_resume(format: u32) {
    let sandbox = with_store(format);
    let runs = expected_runs(format);
    let report_of = |label: &str| {
        &runs
            .iter()
            .find(|run| run["report"]["label"] == label)
            .unwrap()["report"]
    };
    let resumed = sandbox.json(&[
        "resume",
        report_of("unfinished")["run"].as_str().unwrap(),
        "--engine",
        "auto",
    ]);
    assert_eq!(
        resumed["digest"],
        sandbox.json(&["submit", "--strategies", "dfs", "--games", "5000"])["digest"]
    );
    assert_eq!(
        sandbox.json(&["duel", "greedy", "dp"])["digest"],
        report_of("duel")["digest"]
    );
}
