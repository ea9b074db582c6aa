//! A fault of the machine is never a forfeit or a verdict, and a bot's own failure is never the machine's.

mod interruptions;
mod shortages;

use cake_tests::Sandbox;
use serde_json::Value;

/// The end of a Python bot that plays as `greedy`, and calls `each_game` at its first move.
const GREEDY: &str = "
def choose(turn):
    if len(turn.moves) < 2:
        each_game(turn.game)
    return max(turn.legal, key=turn.cake.__getitem__)
";

/// The arguments of a run of these bots against `greedy`.
fn run_of(bots: &str, games: u64) -> Vec<String> {
    let grid = format!("--first {bots} --second greedy --slices 8 --games {games}");
    let line = format!("submit {grid} --format json");
    line.split(' ').map(str::to_owned).collect()
}

/// Each of the report's cells must hold the games that `greedy` plays, and so no forfeit.
#[track_caller]
fn assert_plays_as_greedy(report: &Value, cells: usize, games: u64) {
    let arguments = run_of("greedy", games);
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let twin = Sandbox::new().run(&arguments).json();
    let played = report["cells"].as_array().unwrap();
    assert_eq!(played.len(), cells);
    for cell in played {
        assert_eq!(cell["seats"][0]["forfeits"], 0, "{cell}");
        assert_eq!(cell["digest"], twin["cells"][0]["digest"]);
    }
}
