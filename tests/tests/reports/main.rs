//! Statistics and reports, through the real coordinator.

mod browser;
mod claims;
mod comparable;
mod costs;
mod fairness;
mod files;
mod findings;
mod formats;
mod regret;
mod stopping;

use cake_tests::Sandbox;
use serde_json::Value;

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// Runs the coordinator, which must succeed, for its JSON.
#[track_caller]
fn json(sandbox: &Sandbox, line: &str) -> Value {
    sandbox.json(&words(line))
}

/// Runs the coordinator, which must succeed, for its output.
#[track_caller]
fn text(sandbox: &Sandbox, line: &str) -> String {
    sandbox.run(&words(line)).success()
}

/// Runs a command that a report printed.
#[track_caller]
fn follow(sandbox: &Sandbox, command: &Value) -> Value {
    json(
        sandbox,
        command
            .as_str()
            .unwrap()
            .strip_prefix("coordinator ")
            .unwrap(),
    )
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
