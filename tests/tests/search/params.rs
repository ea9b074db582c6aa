//! Parameters in a bot's name.

use crate::{again, assert_refused, json, list, run};
use cake_tests::{Sandbox, repo_root};

const PYTHON: &str = "
def choose(turn):
    assert type(turn.params.get('end', 0)) is int and turn.params.get('half', 0.5) == 0.5
    return turn.legal[-turn.params.get('end', 0)]
";
const NODE: &str = "function choose(turn) { return turn.legal.at(-(turn.params.end ?? 0)); }";
const LINES: &str = "
import json, sys
print('ready', flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    print(turn['legal'][-turn.get('params', {}).get('end', 0)], flush=True)
";

#[test]
fn they_reach_every_kind_of_program_and_make_players_of_their_own() {
    let sandbox = Sandbox::new();
    sandbox.write("function.py", PYTHON);
    sandbox.write("script.js", NODE);
    sandbox.write("lines.py", LINES);
    sandbox.write(
        "bots.toml",
        "[bots.declared]\ncommand = ['python3', 'lines.py']",
    );
    let digests = ["function.py", "script.js", "declared"].map(|bot| {
        let first = format!("{bot},{bot}:end=0,{bot}:half=.5:end=1.0");
        let report = json(
            &sandbox,
            &format!("submit --first {first} --second dp --games 9 --bots bots.toml"),
        );
        let cells = list(&report["cells"]);
        assert!(
            cells[2]["first"]
                .as_str()
                .unwrap()
                .ends_with(":end=1:half=0.5")
        );
        assert!(
            cells[0]["digest"] == cells[1]["digest"] && cells[1]["digest"] != cells[2]["digest"]
        );
        assert_eq!(cells[2]["seats"][0]["forfeits"], 0);
        for other in [
            json(&sandbox, "submit --like last"),
            again(&sandbox, &report),
        ] {
            assert_eq!(other["digest"], report["digest"]);
        }
        report["digest"].clone()
    });
    assert!(digests.iter().all(|digest| *digest == digests[0]));
    assert!(
        run(&sandbox, "submit --like last --reuse last")
            .stderr
            .contains("taking over 3 of 3")
    );
}

#[test]
fn the_starters_play_on_with_parameters_that_are_named_like_a_turns_keys() {
    let sandbox = Sandbox::new();
    for (language, file) in [("c", "mine.c"), ("cpp", "mine.cpp"), ("java", "Mine.java")] {
        run(&sandbox, &format!("new-bot -l {language}")).success();
        let report = json(
            &sandbox,
            &format!("submit --first {file},{file}:cake=1:legal=-2.5 --second dp --games 9"),
        );
        assert_eq!(
            report["cells"][0]["digest"], report["cells"][1]["digest"],
            "{language}"
        );
    }
}

#[test]
fn wrong_ones_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", PYTHON);
    sandbox.write(
        "m.wasm",
        std::fs::read(repo_root().join("examples/bots/minimax.wasm")).unwrap(),
    );
    assert_refused(
        &sandbox,
        &[
            ("duel mine.py:end=one dp", "`one` is not a number"),
            ("duel mine.py:end=1:half dp", "as NAME=NUMBER"),
            ("duel greedy:end=1 dp", "no named parameters"),
            ("duel m.wasm:end=1 dp", "is given no turn"),
            ("duel mien.py:end=1 dp", "did you mean 'mine.py'"),
        ],
    );
}
