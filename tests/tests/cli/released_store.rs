//! A store that a release wrote must open, whole, in every later one.

use cake_tests::{Sandbox, repo_root};
use serde_json::Value;

fn released(name: &str) -> Vec<u8> {
    std::fs::read(repo_root().join("tests/tests/cli/released").join(name)).unwrap()
}

pub fn with_store(format: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.db(), released(&format!("format-{format}.db"))).unwrap();
    sandbox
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
    (1..=3).for_each(check_reports);
}

#[test]
fn its_unfinished_run_resumes_and_its_duel_still_stops_where_it_did() {
    (1..=3).for_each(check_resume);
}

fn check_reports(format: u32) {
    let sandbox = with_store(format);
    assert_eq!(
        sandbox.json(&["runs"])["runs"].as_array().unwrap().len(),
        expected_runs(format).len()
    );
    for expected in expected_runs(format) {
        let run = expected["report"]["run"].as_str().unwrap();
        assert_holds(&sandbox.json(&["report", run]), &expected["report"]);
        let status = sandbox.json(&["status", run]);
        assert_eq!(status["digest"], expected["report"]["digest"]);
        // A search's games are not those that it counts.
        if expected["last_game"].is_null() {
            continue;
        }
        let games = sandbox.run(&["export", run, "--format", "json"]).success();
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
