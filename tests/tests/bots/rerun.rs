//! `replay --rerun` plays a stored game again, and shows what the bots print.

use crate::support::*;
use cake_tests::{Output, Sandbox};

/// Its moves follow from its seed, which it prints. It fails in game 2.
const SEEDED: &str = "import random
def choose(turn):
    print('seed', turn.seed)
    assert turn.game != 2, 'no appetite'
    return random.Random(turn.seed + len(turn.moves)).choice(turn.legal)
";
const SAME: &str = "This game is the same as the stored one.";

fn replay(sandbox: &Sandbox, [first, second]: [&str; 2], flags: &str) -> Output {
    let command = format!("replay last --first {first} --second {second} --format json {flags}");
    sandbox.run(&words(&command))
}

/// Returns what the rerun says on stderr.
#[track_caller]
fn assert_same(sandbox: &Sandbox, players: [&str; 2], game: u64) -> String {
    let stored = replay(sandbox, players, &format!("--game {game}"));
    let rerun = replay(sandbox, players, &format!("--game {game} --rerun"));
    assert!(rerun.stderr.contains(SAME), "{rerun:?}");
    let said = rerun.stderr.clone();
    assert_eq!(rerun.json(), stored.json());
    said
}

#[test]
fn each_seat_of_a_grid_and_of_a_duel_gets_its_own_seed_again() {
    let sandbox = Sandbox::new();
    for command in ["submit --strategies mine.py,random", "duel mine.py random"] {
        let bot = sandbox.write("mine.py", SEEDED);
        sandbox.json(&words(&format!("{command} --games 8 --slices 20 --seed 5")));
        std::fs::remove_file(bot).unwrap();
        assert!(assert_same(&sandbox, ["mine", "random"], 3).contains("mine, move 1 | seed "));
        assert!(assert_same(&sandbox, ["random", "mine"], 3).contains("mine, move 2 | seed "));
        assert!(assert_same(&sandbox, ["random", "mine"], 2).contains("no appetite"));
    }
}

#[test]
fn modules_commands_and_built_ins_play_again_without_their_files() {
    let sandbox = classroom("");
    let grid = "--first wasm-minimax,random --second py-greedy,random --games 3";
    sandbox.json(&words(&format!("submit --bots bots.toml {grid}")));
    for file in ["bots.toml", "minimax.wasm", "greedy.py"] {
        std::fs::remove_file(sandbox.path().join(file)).unwrap();
    }
    assert_same(&sandbox, ["wasm-minimax", "py-greedy"], 2);
    assert_same(&sandbox, ["random", "random"], 2);
}

#[test]
fn a_game_that_differs_is_called_so() {
    let sandbox = classroom(&misfit("crash", ""));
    sandbox.json(&words(
        "submit --bots bots.toml --first misfit --second greedy --games 2",
    ));
    let players = ["misfit", "greedy"];
    assert!(assert_same(&sandbox, players, 1).contains("as it is today"));
    sandbox.write("bots.toml", misfit("nothing", ""));
    let rerun = replay(&sandbox, players, "--game 1 --rerun");
    for expected in [
        "misfit, move 3 | last words",
        "DIFFERS from the stored one. At move 3, `misfit` takes slice",
        "and forfeits (crash) in the stored game",
    ] {
        assert!(rerun.stderr.contains(expected), "{rerun:?}");
    }
    assert!(rerun.json()["forfeit"].is_null());
}

#[test]
fn it_says_why_where_it_cannot_work() {
    let sandbox = Sandbox::new();
    sandbox.json(&words("worst greedy --against dp --slices 5 --budget 100"));
    let refused = replay(&sandbox, ["greedy", "dp"], "--game 0 --rerun");
    assert!(refused.code == 2 && refused.stderr.contains("a search keeps no game's seed"));
}
