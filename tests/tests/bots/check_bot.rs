//! `coordinator check-bot`.

use crate::support::*;
use serde_json::Value;

#[test]
fn the_examples_pass() {
    let sandbox = classroom("");
    for bot in ["py-greedy", "py-minimax", "wasm-minimax", "minimax.wasm"] {
        let verdict = sandbox.json(&["check-bot", bot, "--bots", "bots.toml"]);
        assert_eq!(
            (&verdict["ok"], &verdict["games"], &verdict["schema"]),
            (&true.into(), &40.into(), &1.into()),
            "{verdict}"
        );
    }
}

#[test]
fn each_common_mistake_is_explained() {
    let declared =
        |command: &str| format!("[bots.misfit]\ncommand = {command}\nstartup_seconds = 0.3");
    for (declaration, reason, advice) in [
        (
            misfit("unflushed always", "move_wall_seconds = 0.3"),
            "timeout",
            "forgot to flush",
        ),
        (misfit("value always", ""), "illegal", "must be its index"),
        (misfit("debug always", ""), "nonsense", "belongs on stderr"),
        (misfit("crash", ""), "crash", "ValueError: no appetite"),
        (
            misfit("dice always", "deterministic = true"),
            "nondeterministic",
            "from `seed`",
        ),
        (declared("['cat']"), "start", "did not say `ready`"),
        (declared("['./greedy.py']"), "start", "chmod +x"),
        (
            declared("['python3 greedy.py']"),
            "start",
            "quotes of its own",
        ),
    ] {
        let sandbox = classroom(&declaration);
        let output = sandbox.run(&words("check-bot misfit --bots bots.toml"));
        assert!(
            output.code == 1 && output.stdout.starts_with(reason) && output.stdout.contains(advice),
            "{output:?}"
        );
    }
}

#[test]
fn json_gives_the_position_at_fault() {
    let sandbox = classroom(&misfit("negative", ""));
    let output = sandbox.run(&words("check-bot misfit --bots bots.toml --format json"));
    let verdict: Value = serde_json::from_str(&output.stdout).unwrap();
    let problem = &verdict["problems"][0];
    assert_eq!(
        (output.code, &verdict["ok"], &problem["reason"]),
        (1, &false.into(), &"illegal".into())
    );
    assert_eq!(problem["position"]["moves"].as_array().unwrap().len(), 3);
}

#[test]
fn a_name_that_is_no_bot_is_bad_input() {
    let sandbox = classroom("");
    for (name, expected) in [
        ("py-gredy", "did you mean 'py-greedy'"),
        ("greedy", "not a bot"),
    ] {
        let output = sandbox.run(&["check-bot", name, "--bots", "bots.toml"]);
        assert!(
            output.code == 2 && output.stderr.contains(expected),
            "{output:?}"
        );
    }
}
