//! Bots that are made as the docs say: starters, and modules from C and C++.

use crate::support::*;
use cake_tests::{Output, Sandbox, repo_root};

const LANGUAGES: [(&str, &str); 6] = [
    ("Python", "mine.py"),
    ("js", "mine.js"),
    ("java", "Mine.java"),
    ("c", "mine.c"),
    ("C++", "mine.cpp"),
    ("rust", "mine.rs"),
];

fn plays_as_greedy(sandbox: &Sandbox, bot: &str, slices: &str) -> bool {
    let grid = format!(
        "--games 3 --cost-games 0 --slices {slices} --shape ring,row --values uniform:-2..2 --values uniform:-100000000000..100000000000"
    );
    let [ours, twin] = [bot, "greedy"].map(|player| {
        sandbox.json(&words(&format!(
            "submit {grid} --first {player} --second {player},random"
        )))
    });
    digests(&ours) == digests(&twin)
}

#[test]
fn each_starter_passes_the_check_that_it_suggests_and_plays_as_greedy() {
    for (language, file) in LANGUAGES {
        let sandbox = Sandbox::new();
        let told = sandbox.run(&["new-bot", "--language", language]).success();
        let check = words(told.lines().nth(1).unwrap());
        assert_eq!(check, ["coordinator", "check-bot", file]);
        let verdict = sandbox.run(&check[1..]).success();
        assert!(
            verdict.contains("is ok") && !verdict.contains("warning"),
            "{verdict}"
        );
        sandbox.run(&["new-bot", "-l", language, "own"]).success();
        assert!(
            plays_as_greedy(&sandbox, "./own", "1,2,9,120"),
            "{language}"
        );
    }
}

#[test]
fn a_starter_goes_where_it_is_told_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("taken/mine.c", "mine");
    sandbox.write("taken/cake.h", "mine too");
    for (arguments, file, bot) in [
        ("clever.cc", "clever.cc", "clever.cc"),
        (
            "-l java new/2nd-try.java",
            "new/2nd-try.java",
            "new/2nd-try.java",
        ),
        ("-l py alice", "alice/mine.py", "./alice"),
        ("-l cpp taken", "taken/mine.cpp", "taken/mine.cpp"),
        ("-l py taken", "taken/mine.py", "taken/mine.py"),
    ] {
        let told = sandbox
            .run(&words(&format!("new-bot {arguments}")))
            .success();
        assert!(
            told.contains(&format!("check-bot {bot}\n")) && sandbox.read(file).contains("choose"),
            "{told}"
        );
    }
    sandbox
        .run(&words("check-bot new/2nd-try.java ./alice"))
        .success();
    for (arguments, expected) in [
        ("-l c taken", "exists already"),
        ("-l c mine.py", "extension"),
        ("alice", "--language"),
        ("-l go", "python, javascript, java, c, cpp, rust"),
        ("cake.rs", "declares `Turn`"),
    ] {
        let output = sandbox.run(&words(&format!("new-bot {arguments}")));
        assert!(
            output.code == 2 && output.stderr.contains(expected),
            "{output:?}"
        );
    }
    assert_eq!(sandbox.read("taken/mine.c"), "mine");
    assert_eq!(sandbox.read("taken/cake.h"), "mine too");
}

/// This is what an editor needs of the file beside the starter.
#[test]
fn a_starter_compiles_without_the_arena_and_without_warnings() {
    let sandbox = Sandbox::new();
    for (file, command) in [
        ("mine.c", "cc -std=c99 -Wall -Wextra -pedantic -Werror -c"),
        ("mine.cpp", "c++ -std=c++17 -Wall -Wextra -Werror -c"),
        ("Mine.java", "javac -Xlint:all -Werror"),
        (
            "mine.rs",
            "rustc --edition=2021 --crate-type=lib -Dwarnings",
        ),
    ] {
        sandbox.run(&["new-bot", file]).success();
        let command = words(command);
        Output::of(sandbox.command(command[0]).args(&command[1..]).arg(file)).success();
    }
}

fn documented(beginning: &str) -> String {
    let docs = std::fs::read_to_string(repo_root().join("docs/bots.md")).unwrap();
    let line = docs.lines().find(|line| line.starts_with(beginning));
    line.expect(beginning).to_owned()
}

/// A folder with `tiny.wasm`.
fn built(command: &str, source: &str) -> Sandbox {
    let (sandbox, command) = (Sandbox::new(), words(command));
    sandbox.write(command[command.len() - 1], source);
    Output::of(sandbox.command(command[0]).args(&command[1..])).success();
    sandbox
}

#[test]
fn the_documented_commands_build_ordinary_c_and_cpp() {
    for (command, source) in [
        ("clang --target=wasm32 ", include_str!("modules/bare.c")),
        (
            "clang --target=wasm32-wasi ",
            include_str!("modules/library.c"),
        ),
        (
            "clang++ --target=wasm32-wasi ",
            include_str!("modules/library.cpp"),
        ),
    ] {
        let sandbox = built(&documented(command), source);
        assert!(plays_as_greedy(&sandbox, "tiny.wasm", "1,12"), "{command}");
    }
}

#[test]
fn constructors_that_run_before_every_call_get_a_warning_and_a_fix() {
    let command = documented("clang --target=wasm32 ") + "pp";
    let source = include_str!("modules/bare.cpp");
    let mended = [
        source,
        &documented("extern \"C\" void __wasm_call_ctors"),
        &documented("__attribute__((export_name(\"_initialize\")))"),
    ];
    for (source, is_right) in [(source, false), (&mended.join("\n"), true)] {
        let sandbox = built(&command, source);
        let verdict = sandbox.json(&words("check-bot tiny.wasm"));
        assert_eq!(
            verdict["warnings"][0]["reason"] == "constructors",
            !is_right,
            "{verdict}"
        );
        assert_eq!(plays_as_greedy(&sandbox, "tiny.wasm", "12"), is_right);
    }
}
