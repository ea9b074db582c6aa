//! Playing in the terminal.

use crate::*;
use serde_json::json;

#[test]
fn a_person_gets_hints_and_is_asked_again() {
    let sandbox = Sandbox::new();
    let command = "play --cake 3,2,10,4 --shape row --first human --second greedy --format json";
    let output = run_with_stdin(&sandbox, command, "cake\n2\n\nundo\nhelp\nhint\n0\nR\n");
    for said in [
        "slice [0] 1   2 [3]\nvalue [3] 2  10 [4]\n",
        "Slice 0 (left, worth 3) or 3 (right, worth 4)",
        "`cake` is not a move",
        "Slice 2 cannot be taken",
        "no move to undo",
        "take back your last move",
        "perfect play takes slice 0",
        "greedy takes slice 3",
    ] {
        assert!(output.stderr.contains(said), "{said}: {output:?}");
    }
    assert_eq!(output.json()["moves"], json!([0, 3, 2, 1]));
    let cut_short = run_with_stdin(&sandbox, command, "0\n");
    assert!(
        cut_short.code == 1 && cut_short.stderr.contains("ended before"),
        "{cut_short:?}"
    );
}

#[test]
fn with_no_cake_typed_a_person_plays_the_first_cake_of_a_run() {
    let sandbox = Sandbox::new();
    for flags in ["", "--slices 301 --values uniform:-99999..99999 --seed 7"] {
        let moves = "0\n".to_owned() + &"l\n".repeat(200);
        let output = run_with_stdin(
            &sandbox,
            &format!("play --first human {flags} --format json"),
            &moves,
        );
        assert_fits_a_terminal(&output.stderr);
        let game = output.json();
        json(
            &sandbox,
            &format!("submit --strategies greedy --games 1 {flags}"),
        );
        let exported = &json_lines(&sandbox, "export last")[0];
        assert_eq!(
            (&game["cake"], &game["values"]),
            (&exported["cake"], &exported["values"])
        );
        assert_eq!(game["second"], "minimax");
    }
    assert_refused(run(&sandbox, "play --first dp"), &["--second"]);
    assert_refused(
        run(&sandbox, "play --first human --cake 1,2 --slices 5"),
        &["--slices"],
    );
}

/// It takes the ends by turns, counting from the start of its game.
const COUNTING_BOT: &str = "import json, sys
print('ready', flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    count = 0 if len(turn['moves']) < 2 else count + 1
    print(turn['legal'][-(count % 2)], flush=True)
";

#[test]
fn undone_moves_leave_no_trace_in_the_opponent() {
    let sandbox = Sandbox::new();
    sandbox.write("bot.py", COUNTING_BOT);
    sandbox.write(
        "bots.toml",
        "[bots.counting]\ncommand = ['python3', 'bot.py']",
    );
    for opponent in ["random", "noisy:0.5:minimax", "mcts:3", "counting", "human"] {
        for seats in [
            format!("--first human --second {opponent}"),
            format!("--first {opponent} --second human"),
        ] {
            let command =
                format!("play {seats} --slices 20 --shape row --bots bots.toml --format json");
            let moves = |typed: &str| {
                let typed = typed.replace(' ', "\n") + &"\nl".repeat(20) + "\n";
                run_with_stdin(&sandbox, &command, &typed).json()["moves"].clone()
            };
            assert_eq!(
                moves("r undo l l r u u r l l u"),
                moves("l r l"),
                "{command}"
            );
        }
    }
}
