//! Hand-ins as students make them, each of which plays as `greedy` does.

use crate::{CHOOSE, assert_refused, play, run, zipped};
use cake_tests::{Sandbox, repo_root};

const FIRST_LEGAL: &str = "def choose(turn):\n    return turn.legal[0]\n";

#[track_caller]
fn assert_plays_as_greedy(sandbox: &Sandbox, entry: &str) {
    let report = play(
        sandbox,
        &format!("submit --first {entry},greedy --second dp"),
    );
    let cells = &report["cells"];
    assert_eq!(cells[0]["digest"], cells[1]["digest"], "{entry}");
}

#[test]
fn a_tester_with_a_bot_of_its_own_does_not_play() {
    let sandbox = Sandbox::new();
    sandbox.write("ada/mine.py", CHOOSE);
    sandbox.write("ada/try_it.py", format!("import mine\n{FIRST_LEGAL}"));
    assert_plays_as_greedy(&sandbox, "ada/");
    sandbox.write("bob/solver.py", CHOOSE);
    sandbox.write("bob/try_it.py", format!("import solver\n{FIRST_LEGAL}"));
    assert_refused(
        run(&sandbox, "duel bob/ greedy"),
        &["`solver.py`, `try_it.py` could be the bot"],
    );
}

#[test]
fn a_java_file_that_was_renamed_as_advised_plays() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "ada/Demo.java",
        "class Demo { public static void main(String[] a) {} }",
    );
    let program = r#"class Solver {
        public static void main(String[] arguments) {
            var in = new java.util.Scanner(System.in);
            System.out.println("ready");
            while (in.hasNextLine()) System.out.println(in.nextLine().split("legal.:.")[1].split("[],]")[0]);
        }
    }"#;
    sandbox.write("ada/main.java", program);
    let verdict = sandbox.json(&["check-bot", "ada/"]);
    assert_eq!(verdict["ok"], true, "{verdict}");
    assert_eq!(verdict["main"], "main.java");
}

#[test]
fn the_manuals_program_for_many_games_plays_as_an_entry() {
    let manual = std::fs::read_to_string(repo_root().join("docs/bots.md")).unwrap();
    let mut examples = manual.split("```python\n").skip(1);
    let example = examples
        .find(|text| text.contains("print(\"ready batch\""))
        .unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("many.py", example.split("```").next().unwrap());
    assert_plays_as_greedy(&sandbox, "many.py");
}

#[test]
fn names_from_macos_and_a_stray_byte_change_nothing() {
    let sandbox = Sandbox::new();
    let helper = CHOOSE.replace("choose", "pick");
    let main = "import gr\u{f6}ße\ndef choose(turn):\n    return gr\u{f6}ße.pick(turn)\n";
    sandbox.write(
        "mac.zip",
        zipped(&[("bot.py", main), ("gro\u{308}ße.py", &helper)]),
    );
    assert_plays_as_greedy(&sandbox, "mac.zip");
    let checked = format!("assert 'größe' == 'gr\\xf6\\xdfe'\n{CHOOSE}");
    sandbox.write("latin.py", [b"# caf\xe9\n", checked.as_bytes()].concat());
    assert_plays_as_greedy(&sandbox, "latin.py");
}
