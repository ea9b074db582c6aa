//! How games are grouped: the batch protocol, and the launchers of a `choose` function.

use crate::support::*;
use cake_game::{Referee, Seat, Shape};
use cake_proto::records::{self, Reason};
use cake_proto::{Cakes, Job, PlayerKind, Side};
use cake_runner::bots::{Arena, contestant};
use cake_tests::{Sandbox, repo_root};

const GREEDY: &str = "max(turn.legal, key=turn.cake.__getitem__)";
const INTERLEAVE: &str = "INTERLEAVE_GAMES = True\n";

/// Plays as greedy, but runs `act` at its second move of game 40.
fn acting(act: &str) -> String {
    format!(
        "import os, sys, time\n{INTERLEAVE}kept = []\ndef choose(turn):\n    if turn.game == 40 and len(turn.moves) // 2 == 1:\n        {act}\n    return {GREEDY}\n"
    )
}

fn side(sandbox: &Sandbox, players: [&str; 2], change: impl Fn(Job) -> Job) -> Side {
    let registry = registry_of(sandbox);
    let job = change(job(&registry, players, 0..100));
    play(&mut Arena::new(registry), &job).unwrap().side
}

#[test]
fn a_function_plays_the_games_of_its_twin_against_every_kind_of_player() {
    let sandbox = classroom("");
    let source = format!(
        "def choose(turn):
    print('thinking about', turn)
    assert turn.notes.setdefault('game', turn.game) == turn['game'] and turn.params == {{}}
    assert len(turn.legal) > 1
    assert len(turn.moves) // 2 == len(turn.notes.setdefault('asked', []))
    turn.notes['asked'].append(turn.seed)
    best = {GREEDY}
    turn.cake.clear(), turn.moves.clear(), turn.legal.clear()
    return best
if __name__ == '__main__':
    input()"
    );
    add_function(&sandbox, "mine", &format!("{INTERLEAVE}{source}"), "");
    add_function(&sandbox, "single", &source, "");
    let uneven: Vec<Vec<i64>> = (0..100)
        .map(|game| {
            (0..game % 7 + 1)
                .map(|slice| (game + slice * 5) % 11)
                .collect()
        })
        .collect();
    for other in ["random", "minimax", "mine", "py-greedy", "wasm-minimax"] {
        for (seat, shape) in [(0, "ring"), (1, "row")] {
            let on_uneven = |job| Job {
                cakes: Cakes::Listed(uneven.clone()),
                rules: shape.into(),
                ..job
            };
            let [ours, singles, twins] = [
                ["mine", other],
                ["single", other],
                ["py-greedy", if other == "mine" { "greedy" } else { other }],
            ]
            .map(|mut players| {
                players.rotate_left(seat);
                side(&sandbox, players, on_uneven)
            });
            assert_eq!(
                ours.tally.finished_games(),
                100,
                "{:?}",
                ours.tally.forfeits
            );
            assert_eq!(singles.records, twins.records, "{other}");
            assert_eq!(
                (ours.tally, ours.records),
                (twins.tally, twins.records),
                "{other}"
            );
        }
    }
}

#[test]
fn the_documented_program_gets_many_games_to_a_line() {
    let docs = std::fs::read_to_string(repo_root().join("docs/bots.md")).unwrap();
    let example = docs
        .split("```python\n")
        .find(|block| block.split("```").next().unwrap().contains("ready batch"));
    let example = example.unwrap().split("```").next().unwrap();
    let sandbox = classroom("");
    add_script(
        &sandbox,
        "many",
        &format!("{example}    print(file=open('lines', 'a'))"),
        "",
    );
    let [ours, twins] = ["many", "py-greedy"].map(|bot| side(&sandbox, [bot, "random"], |job| job));
    assert_eq!(ours.records, twins.records);
    // Game by game it would be 400.
    assert!(sandbox.read("lines").lines().count() < 200);
}

/// A program of the batch protocol that notes how many games each of its lines holds.
const COUNTING_PROGRAM: &str = "
import json, sys
print('ready batch', flush=True)
for line in sys.stdin:
    request = json.loads(line)
    legals = request.get('legal') or [game['legal'] for game in request['games']]
    print(len(legals), file=open('program', 'a'), flush=True)
    print([legal[0] for legal in legals], flush=True)
";

#[test]
fn games_interleave_only_if_the_bot_asks_and_its_limits_allow() {
    for may_interleave in [true, false] {
        let sandbox = classroom("");
        for (name, setting) in [("plain", ""), ("asking", INTERLEAVE)] {
            let source = format!(
                "{setting}def choose(turn):\n    print(turn.game, file=open('{name}', 'a'), flush=True)\n    return turn.legal[0]"
            );
            add_function(&sandbox, name, &source, "");
        }
        add_script(&sandbox, "program", COUNTING_PROGRAM, "");
        let logged = |bot: &str| -> Vec<u64> {
            side(&sandbox, ["greedy", bot], |mut job| {
                if let PlayerKind::Command { limits, .. } = &mut job.players[1].kind {
                    limits.may_interleave = may_interleave;
                }
                job
            });
            let log = sandbox.read(bot);
            log.lines().map(|line| line.parse().unwrap()).collect()
        };
        // The second player has four of the eight moves, and the last is forced.
        let plain = logged("plain");
        assert!(plain.is_sorted() && plain.len() == 300, "{plain:?}");
        let asking = logged("asking");
        assert_eq!((asking.is_sorted(), asking.len()), (!may_interleave, 300));
        let widths = logged("program");
        assert_eq!(widths.iter().sum::<u64>(), 400);
        assert_eq!(widths.iter().any(|&games| games > 1), may_interleave);
    }
}

#[test]
fn interleaving_bots_of_two_languages_play_in_lockstep() {
    let sandbox = Sandbox::new();
    // It takes the right end in a game that interleaves with another, and otherwise the left.
    let watcher = "last = None\ndef choose(turn):\n    global last\n    is_mixed = len(turn.moves) > 1 and last != turn.game\n    last = turn.game\n    return turn.legal[is_mixed]";
    sandbox.write("watcher.py", format!("{INTERLEAVE}{watcher}"));
    let left = "function choose(turn) { return turn.legal[0]; }";
    sandbox.write("plain.js", left);
    sandbox.write(
        "asking.js",
        format!("const INTERLEAVE_GAMES = true;\n{left}"),
    );
    let report = sandbox.json(&words(
        "submit --first watcher.py,plain.js --second plain.js,asking.js --games 50 --batch-games 50",
    ));
    let digests = digests(&report);
    let is_as_alone: Vec<bool> = digests.iter().map(|one| *one == digests[3]).collect();
    assert_eq!(is_as_alone, [true, false, true, true]);
}

/// The act forfeits game 40 and no other, in either seat.
fn check(act: &str, limits: &str, reason: Reason, detail: &str) -> Sandbox {
    let sandbox = classroom("");
    add_function(&sandbox, "mine", &acting(act), limits);
    for (seat, players) in [["mine", "greedy"], ["greedy", "mine"]]
        .into_iter()
        .enumerate()
    {
        let side = side(&sandbox, players, |job| job);
        let forfeits = &side.tally.forfeits[seat];
        assert_eq!(
            forfeits.by_reason,
            counts([(reason.name(), 1)]),
            "{forfeits:?}"
        );
        let first = forfeits.first.as_ref().unwrap();
        assert!(
            first.game == 40 && first.detail.contains(detail),
            "{first:?}"
        );
        assert!(!first.stderr_tail.contains("launcher"), "{first:?}");
        let moves: Vec<_> = records::read(&side.records)
            .map(|game| game.unwrap().moves.len())
            .collect();
        assert_eq!((moves.len(), &moves[39..42]), (100, &[8, 2 + seat, 8][..]));
    }
    sandbox
}

#[test]
fn a_wrong_answer_or_an_exception_costs_its_own_game_and_no_start() {
    for (act, reason, detail) in [
        ("return turn.moves[0]", Reason::Illegal, "already taken"),
        (
            "return",
            Reason::Nonsense,
            "does every path of `choose` return",
        ),
        (
            "return float(turn.legal[0])",
            Reason::Nonsense,
            "no decimal point",
        ),
        ("return str(turn.legal[0])", Reason::Nonsense, "the text"),
        ("return object()", Reason::Nonsense, "object"),
        (
            "raise ValueError('no appetite')",
            Reason::Crash,
            "ValueError: no appetite",
        ),
        ("input()", Reason::Crash, "EOFError"),
        ("sys.exit()", Reason::Crash, "SystemExit"),
    ] {
        let sandbox = check(act, "", reason, detail);
        assert_eq!(
            sandbox.read("starts").lines().count(),
            2,
            "once for each seat"
        );
    }
}

#[test]
fn a_broken_limit_is_charged_to_the_right_game() {
    check("os._exit(3)", "", Reason::Crash, "code 3");
    check(
        "while True: pass",
        "move_cpu_seconds = 0.2",
        Reason::Timeout,
        "CPU time",
    );
    check(
        "time.sleep(1000)",
        "move_wall_seconds = 0.2",
        Reason::Timeout,
        "idle",
    );
    check("print('x' * (2 << 20))", "", Reason::Flood, "stderr");
    check(
        "kept.append(b'x' * (200 << 20))",
        "memory_mib = 100\nmove_cpu_seconds = 20",
        Reason::Memory,
        "100 MiB",
    );
}

#[test]
fn what_only_many_games_together_use_costs_no_game() {
    let sandbox = classroom("");
    for (name, act, limits) in [
        (
            "sleeper",
            "time.sleep(0.02 * (turn.game >= 60 and not turn.moves))",
            "move_wall_seconds = 0.3",
        ),
        ("talker", "print('x' * 20_000)", ""),
        (
            "hoarder",
            "turn.notes['table'] = b'x' * (turn.game // 60 * 5 << 20)",
            "memory_mib = 100",
        ),
    ] {
        add_function(
            &sandbox,
            name,
            &format!("import time\n{INTERLEAVE}def choose(turn):\n    {act}\n    return {GREEDY}"),
            limits,
        );
        let tally = side(&sandbox, [name, "greedy"], |job| job).tally;
        assert_eq!(tally.finished_games(), 100, "{name}: {:?}", tally.forfeits);
    }
}

#[test]
fn a_function_follows_a_game_in_which_its_move_was_overruled() {
    let sandbox = classroom("");
    add_function(
        &sandbox,
        "mine",
        "def choose(turn):\n    print(turn.moves)\n    return turn.legal[0]",
        "",
    );
    let registry = registry_of(&sandbox);
    let mut bot = contestant(&player(&registry, "mine"), &registry, 1).unwrap();
    let cake = [1; 8];
    let mut referee = Referee::new(&cake, Shape::Row);
    bot.begin(&cake, referee.rules(), 0, Seat::First);
    for (seen, moves) in [("[]", [0, 1]), ("[0, 1]", [7, 2]), ("[0, 1, 7, 2]", [3, 4])] {
        bot.choose(&referee.position()).unwrap();
        assert_eq!(bot.take_debug_text(), seen);
        moves
            .into_iter()
            .for_each(|slice| referee.take(slice).unwrap());
    }
}

#[test]
fn a_javascript_function_plays_however_it_is_written() {
    let sandbox = classroom("");
    let body = "(turn) { console.log(turn.moves); process.stdout.write('x'); turn.notes.seen = true; return best(turn); }";
    let reader = "require('readline').createInterface({ input: process.stdin });";
    let best = "const best = (turn) => turn.legal.reduce((a, b) => (turn.cake[b] > turn.cake[a] ? b : a));";
    sandbox.write(
        "in/bare.js",
        format!("\u{feff}#!/usr/bin/env node\r\n{best}\r\nfunction choose{body} // the end"),
    );
    sandbox.write(
        "in/exported.js",
        format!("{reader}\n{best}\nexports.choose = function {body};"),
    );
    sandbox.write(
        "in/waiting.mjs",
        format!("import process from 'node:process';\n{best}\nexport async function choose{body}"),
    );
    sandbox.write(
        "in/modules/main.js",
        format!("import {{ best }} from './best.js';\nfunction choose{body}"),
    );
    sandbox.write("in/modules/best.js", format!("export {best}"));
    let report = sandbox.json(&words(
        "submit --bots in --first @bots,greedy --second random --games 100",
    ));
    let digests = digests(&report);
    assert_eq!(digests, [digests[4]; 5]);
}
