//! A mark depends on the bot alone: not on its globals, on the files beside it, or on the machine.

use crate::support::*;
use cake_tests::{Machine, Output, PATIENCE, Python, Sandbox};
use std::collections::BTreeMap;
use std::io::Write;

const GLOBAL_MEMO: &str = include_str!("bots/global_memo.py");
const FORCED_MOVE: &str = include_str!("bots/forced_move.py");
const TESTER: &str = include_str!("bots/try_it.py");

fn mark_with(sandbox: &Sandbox, python: &Python) -> BTreeMap<String, Row> {
    let mut marking = sandbox.coordinator(&words(MARK));
    marking.env("PATH", python.path());
    sandbox.spawn(marking).finish(PATIENCE).success();
    marks(sandbox)
}

#[test]
fn perfect_bots_as_students_write_them_get_full_marks_and_their_file_is_named() {
    let asks_to_interleave = format!("INTERLEAVE_GAMES = True\n{GLOBAL_MEMO}");
    let sandbox = class_of(&[
        ("globals.py", GLOBAL_MEMO),
        ("eager.py", &asks_to_interleave),
        ("forced.py", FORCED_MOVE),
        ("tested/mine.py", FLAWLESS),
        ("tested/try_it.py", TESTER),
    ]);
    let summary = run(&sandbox, MARK).success();
    let rows = marks(&sandbox);
    for (entry, main) in [
        ("globals", "globals.py"),
        ("eager", "eager.py"),
        ("forced", "forced.py"),
        ("tested", "mine.py"),
    ] {
        assert_eq!(fields(&rows[entry], "mark main"), format!("100.0|{main}"));
        let line = summary.lines().find(|line| line.starts_with(entry));
        assert!(line.unwrap().trim_end().ends_with(main), "{summary}");
        let page = sandbox.read(&format!("results/feedback/{entry}.html"));
        assert!(page.contains(&format!("plays is <code>{main}</code>, with Python 3.")));
    }
    let table = sandbox.read("results/marks.csv");
    assert!(table.starts_with("\u{feff}entry,name,id,email,status,mark,late,main,"));
    let players = plans(&sandbox, "league")
        .into_iter()
        .flat_map(|plan| plan.players);
    let limits = Vec::from_iter(players.filter_map(|player| player.limits()));
    assert!(!limits.is_empty() && limits.iter().all(|limits| !limits.may_interleave));
}

#[test]
fn an_entry_with_several_bots_has_no_mark_until_one_is_named() {
    let sandbox = class_of(&[("ada/first.py", GREEDY), ("ada/second.py", FLAWLESS)]);
    let ada = &mark(&sandbox)["ada"];
    assert_eq!(fields(ada, "status mark main"), "unmarked||");
    assert!(ada["cause"].contains("`first.py`") && ada["cause"].contains("`second.py`"));
    let folder = sandbox.path().join("class/ada");
    std::fs::rename(folder.join("second.py"), folder.join("mine.py")).unwrap();
    assert_eq!(fields(&mark(&sandbox)["ada"], "mark main"), "100.0|mine.py");
}

#[test]
fn a_hand_in_that_needs_a_package_gets_its_mark_once_the_package_is_there() {
    let in_choose =
        |line: &str| FLAWLESS.replace("    cake, n =", &format!("    {line}\n    cake, n ="));
    let sandbox = class_of(&[
        ("at-top.py", &format!("import numpy\n{FLAWLESS}")),
        ("in-choose.py", &in_choose("import numpy")),
        (
            "by-name.py",
            &in_choose("turn.moves and __import__('num' + 'py')"),
        ),
    ]);
    let python = Python::default();
    let without = mark_with(&sandbox, &python);
    assert_eq!(without.len(), 3);
    for row in without.values() {
        assert_eq!(fields(row, "status mark"), "unmarked|");
        assert!(row["cause"].contains("the package `numpy`"), "{row:?}");
    }
    let runs = run_ids(&sandbox);
    mark_with(&sandbox, &python);
    assert_eq!(run_ids(&sandbox), runs, "nothing has changed yet");
    python.install("numpy", 1, "");
    for row in mark_with(&sandbox, &python).values() {
        assert_eq!(fields(row, "status mark"), "ok|100.0");
    }
}

#[test]
fn a_rerun_plays_again_only_the_games_whose_package_has_changed() {
    let sandbox = class_of(&[
        ("ada.py", "from idea import choose\n\nchoose = choose\n"),
        ("bob.py", QUIRKY),
    ]);
    let python = Python::default();
    python.install("idea", 1, GREEDY);
    assert_eq!(mark_with(&sandbox, &python)["ada"]["regret_points"], "0.00");
    let runs = run_ids(&sandbox);
    python.install("unrelated", 1, "");
    mark_with(&sandbox, &python);
    assert_eq!(run_ids(&sandbox), runs);

    python.install("idea", 2, FLAWLESS);
    let ada = &mark_with(&sandbox, &python)["ada"];
    let toolchain = format!("Python {} with idea 2", python.version);
    assert_eq!(fields(ada, "mark toolchain"), format!("100.0|{toolchain}"));
    assert_eq!(runs_of(&sandbox, "final baselines").len(), 3);
    let afresh = class_of(&[("ada.py", FLAWLESS), ("bob.py", QUIRKY)]);
    mark(&afresh);
    assert_eq!(standings(&sandbox), standings(&afresh));

    // With no Python to compare with, the games that were played last count.
    let mut without_python = sandbox.coordinator(&words(MARK));
    without_python.env("PATH", "/nowhere");
    sandbox.spawn(without_python).finish(PATIENCE).success();
    assert_eq!(marks(&sandbox)["ada"], *ada);
}

/// Each entry is flawless, and differs from the others in a comment.
fn machine_with_class(size: usize) -> Option<Machine> {
    let machine = Machine::with_room(64)?;
    machine.folder.write(
        "rules.toml",
        "baselines = 'greedy'\ncakes = { final = 2, practice = 1, standings = 0 }\ntiers = { slices = 13, cakes = 1 }\n",
    );
    for number in 0..size {
        let source = format!("{FLAWLESS}# {number}\n");
        machine.folder.write(&format!("class/s{number}.py"), source);
    }
    Some(machine)
}

fn mark_on(machine: &Machine, tasks: u64) -> BTreeMap<String, Row> {
    let mut marking = machine.command("coordinator", tasks);
    marking.args(words(MARK)).args(["--threads", "2"]);
    machine.folder.spawn(marking).finish(PATIENCE).success();
    marks(&machine.folder)
}

#[test]
fn a_full_temporary_folder_gives_no_mark_and_the_next_marking_plays_the_games() {
    let Some(machine) = machine_with_class(2) else {
        return;
    };
    // The marking waits for its rules on this pipe, while its temporary folder is being filled.
    let home = &machine.folder;
    Output::of(home.command("mkfifo").args(["-m", "666", "pipe"])).success();
    let mut marking = machine.command("coordinator", 500);
    let marking = home.spawn(marking.args(words(&MARK.replace("rules.toml", "pipe"))));
    let mut pipe = std::fs::File::create(home.path().join("pipe")).unwrap();
    machine.fill_temp(&marking);
    pipe.write_all(home.read("rules.toml").as_bytes()).unwrap();
    drop(pipe);
    let summary = marking.finish(PATIENCE).success();
    assert!(
        summary.contains("s0 is unmarked") && summary.contains("is full"),
        "{summary}"
    );
    for row in marks(home).values() {
        assert_eq!(fields(row, "status mark"), "unmarked|");
    }

    let rows = mark_on(&machine, 500);
    assert!(
        rows.len() == 2 && rows.values().all(|row| row["mark"] == "100.0"),
        "{rows:?}"
    );
}

#[test]
fn a_limit_of_processes_costs_nobody_a_point() {
    // Each entry has a bot for each stage, so their processes together are far past the limit.
    let Some(machine) = machine_with_class(10) else {
        return;
    };
    for row in mark_on(&machine, 32).values() {
        let outcome = fields(row, "status mark");
        assert!(outcome == "ok|100.0" || outcome == "unmarked|", "{row:?}");
    }
    let rows = mark_on(&machine, 500);
    assert!(
        rows.len() == 10 && rows.values().all(|row| row["mark"] == "100.0"),
        "{rows:?}"
    );
}
