//! What a failed start and a forfeit tell their bot's author.

use crate::support::{Class, PLAY};

const SANDBOX: &str = "the sandbox refused it";

/// The one line in which a run says why this entry does not start.
fn failed_start(file: &str, source: &str) -> String {
    let class = Class::new();
    class.write(file, source);
    let output = class.run(class.coordinator(&["submit", "--strategies", file]));
    let line = output.stderr.lines().find(|line| line.contains("`ready`"));
    line.expect(&output.stderr).to_owned()
}

fn java(statement: &str) -> String {
    format!(
        "class Bot {{ public static void main(String[] args) throws Exception {{ {statement} }} }}"
    )
}

#[test]
fn a_failed_start_shows_the_exception() {
    for (file, source, exception) in [
        (
            "Bot.java",
            &*java("new java.io.FileReader(\"weights.txt\");"),
            "java.io.FileNotFoundException: weights.txt",
        ),
        ("Bot.java", &java("main(args);"), "StackOverflowError"),
        (
            "bot.py",
            &format!("raise ValueError('no weights\\nat all'){PLAY}"),
            "ValueError: no weights",
        ),
        (
            "bot.js",
            "require('./helper'); exports.choose = (turn) => 0;",
            "Cannot find module './helper'",
        ),
        (
            "bot.cpp",
            "#include <stdexcept>\nint main() { throw std::range_error(\"no weights\"); }",
            "'std::range_error' what(): no weights",
        ),
        (
            "bot.rs",
            "fn main() { panic!(\"no weights\"); }",
            "bot.rs:1:13: no weights",
        ),
    ] {
        let line = failed_start(file, source);
        assert!(
            line.contains(exception) && !line.contains(SANDBOX),
            "{line}"
        );
    }
}

#[test]
fn a_refusal_by_the_sandbox_says_so() {
    let outside = Class::new();
    let file = outside.write("weights.txt", "");
    for (name, source) in [
        (
            "Bot.java",
            java(&format!("new java.io.FileReader({file:?});")),
        ),
        (
            "bot.js",
            "require('child_process').execSync('true'); exports.choose = (turn) => 0;".to_owned(),
        ),
        ("bot.py", format!("import socket; socket.socket(){PLAY}")),
    ] {
        let line = failed_start(name, &source);
        assert!(line.contains(SANDBOX), "{line}");
    }
    let class = Class::new();
    class.write("late.py", format!("def choose(turn): open({file:?})"));
    class.assert_problem("late.py", SANDBOX);
}

#[test]
fn openmp_is_told_not_to_choose_its_cpu() {
    let class = Class::new();
    let check = "import os; assert os.environ['KMP_AFFINITY'] == 'disabled'";
    class.write("bot.py", [check, PLAY].concat());
    class.assert_plays("bot.py");
}
