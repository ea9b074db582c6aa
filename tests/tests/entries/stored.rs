//! The store holds a run's entries, so their files may change or go.

use crate::*;
use cake_tests::PATIENCE;
use rustix::process::Signal;
use std::fs;

fn stored_contents(sandbox: &Sandbox) -> i64 {
    let store = rusqlite::Connection::open(sandbox.db()).unwrap();
    let count = store.query_row("SELECT count(*) FROM content", [], |row| row.get(0));
    count.unwrap()
}

#[test]
fn only_a_late_or_changed_hand_in_plays_again() {
    let sandbox = Sandbox::new();
    for name in ["ada", "bob", "cy"] {
        sandbox.write(&format!("class/{name}/bot.py"), "from helper import choose");
        sandbox.write(&format!("class/{name}/helper.py"), CHOOSE);
    }
    let first = play(&sandbox, "submit --bots class");
    assert_eq!(stored_contents(&sandbox), 1);

    sandbox.write("class/cy/helper.py", CHOOSE.replace("max", "min"));
    sandbox.write("class/bob/.DS_Store", "");
    sandbox.write("class/abe.py", PROGRAM);
    let as_stored = play(&sandbox, "submit --like last");
    assert_eq!(as_stored["digest"], first["digest"]);

    let late = play(
        &sandbox,
        "submit --like last --reuse last --strategies @bots",
    );
    let cells = late["cells"].as_array().unwrap();
    assert_eq!(cells.len(), 16);
    for cell in cells {
        let is_old = |seat: &str| cell[seat] == "ada" || cell[seat] == "bob";
        let is_reused = cell["reused_from"].is_string();
        assert_eq!(is_reused, is_old("first") && is_old("second"));
    }
    assert_eq!(stored_contents(&sandbox), 3);
    run(&sandbox, "delete last").success();
    assert_eq!(stored_contents(&sandbox), 1);

    fs::remove_dir_all(sandbox.path().join("class")).unwrap();
    let without_files = play(&sandbox, "submit --like last");
    assert_eq!(without_files["digest"], first["digest"]);
    assert_eq!(without_files["entries"], first["entries"]);
}

#[test]
fn an_entry_is_read_again_only_if_it_is_named_again() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", CHOOSE);
    let first = play(&sandbox, "submit --strategies mine.py");
    let like = format!("submit --like {}", first["run"].as_str().unwrap());
    let entries = |flags| play(&sandbox, &format!("{like} {flags}"))["entries"].clone();
    sandbox.write("mine.py", PROGRAM);
    sandbox.write("other/mine.py", PROGRAM);
    assert_eq!(entries("--first dp"), first["entries"]);

    let in_both_seats = entries("--first ./mine.py");
    assert_eq!(column(&in_both_seats, "id"), ["mine"]);
    assert_ne!(in_both_seats, first["entries"]);

    let beside_another = entries("--first other/mine.py");
    assert_eq!(column(&beside_another, "id"), ["other-mine", "mine"]);
    assert_eq!(beside_another[1], first["entries"][0]);
}

#[test]
fn a_run_is_resumed_without_its_files() {
    let sandbox = Sandbox::new();
    let slow = format!("import time\n{CHOOSE}").replace("return", "time.sleep(0.01); return");
    sandbox.write("class/slow.py", slow);
    let grid = "--second dp --games 60 --slices 6 --batch-games 2 --threads 1";
    let command = format!("submit --bots class {grid}");
    let submit = sandbox.spawn(sandbox.coordinator(&words(&command)));
    submit.wait_for_log("1 cell");
    submit.signal(Signal::TERM);
    assert_eq!(submit.wait(PATIENCE), 143);

    fs::remove_dir_all(sandbox.path().join("class")).unwrap();
    let resumed = sandbox.json(&["resume", "last"]);
    let twin = sandbox.json(&words(&format!("submit --first greedy {grid}")));
    assert_eq!(resumed["cells"][0]["digest"], twin["cells"][0]["digest"]);
}

#[test]
fn an_inherited_entry_with_parameters_keeps_its_id_to_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("old/mine.py", CHOOSE);
    sandbox.write("new/mine.py", PROGRAM);
    play(
        &sandbox,
        "submit --first old/mine.py:depth=3 --second greedy",
    );
    let both = play(&sandbox, "submit --like last --second new/mine.py");
    assert_eq!(both["cells"][0]["first"], "mine:depth=3");
    assert_eq!(both["cells"][0]["second"], "new-mine");
    assert_eq!(column(&both["entries"], "id"), ["mine:depth=3", "new-mine"]);
}
