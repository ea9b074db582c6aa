//! `worst`, `tune`, bots' parameters and duels on margin, through the real binaries.

mod params;
mod places;
mod tuning;
mod worst;

use cake_tests::{Output, Sandbox};
use serde_json::Value;

/// Greedy, but for a crash when both ends are equal and over 90.
const FRAGILE: &str = "
def choose(turn):
    ends = [turn.cake[at] for at in turn.legal]
    if len(ends) == 2 and ends[0] == ends[1] > 90:
        raise ValueError('a high tie')
    return max(turn.legal, key=turn.cake.__getitem__)
";

/// Plays the worse end with a chance that grows with the distance of `a` and `b` from 0.3 and -1.
const PEAKED: &str = "
import random
def choose(turn):
    distance = abs(turn.params['a'] - 0.3) + abs(turn.params['b'] + 1) / 4
    errs = random.Random(turn.seed + len(turn.moves)).random() < distance
    return (min if errs else max)(turn.legal, key=turn.cake.__getitem__)
";

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

fn run(sandbox: &Sandbox, command: &str) -> Output {
    sandbox.run(&words(command))
}

#[track_caller]
fn json(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.json(&words(command))
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Runs the command that a report gives for itself.
fn again(sandbox: &Sandbox, report: &Value) -> Value {
    let command = report["command"].as_str().unwrap().replace('\'', "");
    json(sandbox, command.strip_prefix("coordinator").unwrap())
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    for (command, cause) in cases {
        let output = run(sandbox, command);
        let is_refused = output.code == 2 && output.stderr.contains(cause);
        assert!(
            is_refused && output.stdout.is_empty(),
            "{command}: {output:?}"
        );
    }
}
