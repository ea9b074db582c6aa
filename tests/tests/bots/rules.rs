//! Bots under other rules than the standard ones.

use crate::support::*;
use cake_tests::{Sandbox, repo_root};
use serde_json::Value;

const RULES: &str = "--goal most,least --turns AB,ABBA,AAABB --head-start=-3,fair";

/// Plays as `minimax` does under any rules, and fails if its turn contradicts itself or the game.
const MINIMAX: &str = "
from functools import cache

def best(turn, calls):
    cake, mine, moves, n = turn['cake'], turn['mine'], turn['moves'], len(turn['cake'])
    letters = (turn['turns'] * n)[:n]
    assert mine == [letter == letters[len(moves)] for letter in letters]
    assert turn['first_turn'] == (calls == 0) == (not any(mine[:len(moves)]))
    sign = 1 if turn['goal'] == 'most' else -1

    @cache
    def value(start, left):
        if left == 0:
            return 0
        side = 1 if mine[n - left] else -1
        ends = [(start, (start + 1) % n), ((start + left - 1) % n, start)]
        return side * max(sign * cake[end] + side * value(rest, left - 1) for end, rest in ends)

    def worth(at):
        start = (at + 1) % n if not moves or at == turn['legal'][0] else turn['legal'][0]
        return sign * cake[at] + value(start, n - len(moves) - 1)

    if not moves:
        assert turn['head_start'] in (-3, max(map(worth, turn['legal'])))
    return max(turn['legal'], key=worth)
";

const FUNCTION: &str = "
def choose(turn):
    calls = turn.notes['calls'] = turn.notes.get('calls', -1) + 1
    return best(turn, calls)
";

const PROGRAM: &str = "
import json, sys
print('ready', flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    print(best(turn, sum(turn['mine'][:len(turn['moves'])])), flush=True)
";

const BATCH_PROGRAM: &str = "
import json, sys
print('ready batch', flush=True)
for line in sys.stdin:
    request = json.loads(line)
    games = turns = request['games'] if 'games' in request else games
    if 'active' in request:
        turns = [games[place] for place in request['active']]
        for turn, moves, legal in zip(turns, request['moves'], request['legal']):
            turn['moves'] += [moves] if turn['turns'] == 'AB' else moves
            turn.update(legal=legal, first_turn=False)
    answers = [best(turn, sum(turn['mine'][:len(turn['moves'])])) for turn in turns]
    for turn, answer in zip(turns, answers):
        turn['moves'].append(answer)
    print(answers, flush=True)
";

fn submit(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.json(&words(&format!("submit --bots bots.toml {flags}")))
}

#[test]
fn every_protocol_tells_a_bot_enough_to_play_as_minimax_does() {
    let sandbox = classroom("");
    sandbox.write("single.py", format!("{MINIMAX}{FUNCTION}"));
    sandbox.write(
        "many.py",
        format!("INTERLEAVE_GAMES = True{MINIMAX}{FUNCTION}"),
    );
    add_script(&sandbox, "lines", &format!("{MINIMAX}{PROGRAM}"), "");
    add_script(
        &sandbox,
        "batches",
        &format!("{MINIMAX}{BATCH_PROGRAM}"),
        "",
    );
    sandbox.write(
        "cakes.csv",
        "4\n3,9\n5,1,7\n9,1,8,2,7,7\n1,50,2,3,40,6,7\n5,5,9,1,1,8,2,4,-3\n".repeat(4),
    );
    let bots = "minimax,single.py,many.py,lines,batches";
    for [seat, other] in [["first", "second"], ["second", "first"]] {
        let flags =
            format!("--{seat} {bots} --{other} random --cakes cakes.csv --cost-games 0 {RULES}");
        let report = submit(&sandbox, &flags);
        assert_eq!(digests(&report).len(), 12 * 5);
        for setting in digests(&report).chunks(5) {
            assert_eq!(setting, [setting[0]; 5], "{report}");
        }
    }
    let verdict = sandbox.json(&words(&format!("check-bot many.py --slices 7 {RULES}")));
    assert_eq!(
        (&verdict["ok"], &verdict["warnings"]),
        (&true.into(), &Value::Null)
    );
    // Its costs are measured on turns that are as true as those of the run.
    let report = submit(
        &sandbox,
        "--first greedy --second single.py --slices 8 --games 16 --turns AABB",
    );
    assert!(report["cells"][0]["seats"][1]["plain"]["cpu_seconds_per_game"].is_f64());
}

#[test]
fn a_forfeit_is_charged_to_whoever_was_to_move() {
    let sandbox = classroom("");
    sandbox.write(
        "tired.py",
        "def choose(turn):\n    return turn.legal[0] if turn.first_turn else -1\n",
    );
    let report = submit(
        &sandbox,
        "--first tired.py --second greedy --games 3 --turns AABB --head-start=-9999",
    );
    assert_eq!(report["cells"][0]["seats"][0]["forfeits"], 3);
    assert_eq!(report["cells"][0]["losses"], 3);
    let game = sandbox.json(&words("replay last --first tired --second greedy --game 1"));
    assert_eq!(game["moves"].as_array().unwrap().len(), 1);
    assert_eq!(
        (&game["forfeit"]["seat"], &game["margin"]),
        (&"first".into(), &Value::Null)
    );
}

#[test]
fn check_bot_finds_a_bot_that_assumes_alternate_turns() {
    let sandbox = classroom("");
    let source = "def choose(turn):\n    assert turn.notes.setdefault('seat', len(turn.moves) % 2) == len(turn.moves) % 2\n    return turn.legal[0]\n";
    sandbox.write("naive.py", source);
    sandbox
        .run(&words("check-bot naive.py --goal least"))
        .success();
    let output = sandbox.run(&words("check-bot naive.py --turns ABBA"));
    assert!(
        output.code == 1 && output.stdout.contains("with the turns ABBA"),
        "{output:?}"
    );
}

#[test]
fn a_module_without_the_export_plays_only_the_standard_rules() {
    let sandbox = Sandbox::new();
    let module = std::fs::read(repo_root().join("examples/bots/minimax.wasm"));
    sandbox.write("old.wasm", module.unwrap());
    for (line, code) in [
        ("submit --strategies old.wasm --goal most,least", 2),
        ("duel old.wasm greedy --turns ABBA", 2),
        ("play --first old.wasm --second greedy --head-start 1", 2),
        ("check-bot old.wasm --head-start fair", 1),
    ] {
        let output = sandbox.run(&words(line));
        let text = format!("{}{}", output.stdout, output.stderr);
        assert!(
            output.code == code && text.contains("does not export `rules("),
            "{output:?}"
        );
    }
    assert!(!sandbox.db().exists());
}

#[test]
fn a_module_with_the_export_is_told_the_rules() {
    // It traps unless it is told of `least`, ABBAB and a head start of -12.
    let rules = r#"(func (export "rules") (param i32 i64 i32 i64)
        (if (i32.or (i32.or (i32.ne (local.get 0) (i32.const 1)) (i64.ne (local.get 1) (i64.const 22)))
                    (i32.or (i32.ne (local.get 2) (i32.const 5)) (i64.ne (local.get 3) (i64.const -12))))
            (then unreachable)))"#;
    let sandbox = with_module(&format!("{} {rules}", left_after("")), "");
    let flags =
        "--first module --second greedy --games 4 --goal least --turns ABBAB --head-start=-12,3";
    let report = submit(&sandbox, flags);
    let forfeits = [0, 1].map(|cell| &report["cells"][cell]["seats"][0]["forfeits"]);
    assert_eq!(forfeits, [0, 4]);
}
