use cake_game::Engine;
use cake_tests::{Output, Sandbox};
use std::fs::{self, File};

#[track_caller]
fn assert_one_line(output: Output, code: i32, cause: &str) {
    assert_eq!(output.code, code, "{}", output.stderr);
    assert!(
        output.stdout.is_empty()
            && output.stderr.lines().count() == 1
            && output.stderr.contains(cause),
        "{}",
        output.stderr
    );
}

#[test]
fn bad_input_gets_one_line_and_starts_nothing() {
    let sandbox = Sandbox::new();
    let mut cases = vec![
        (["--strategies", "gredy"], "greedy"),
        (["--games", "0"], "games"),
        (["--values", "uniform:9..1"], "9..1"),
        (["--values", "uniform:1..1000000000000"], "1000000000000"),
        (["--slices", "10000001"], "10,000,000"),
        (["--threads", "0"], "threads"),
        (["--engine", "warp"], "avx2"),
        (["--output", "missing/report.txt"], "missing/report.txt"),
        (["--broker", "localhost"], "amqp://"),
    ];
    if !Engine::Avx512.is_available() {
        cases.push((["--engine", "avx512"], "this CPU cannot"));
    }
    for ([flag, value], cause) in cases {
        assert_one_line(sandbox.run(&["submit", flag, value]), 2, cause);
    }
    assert_one_line(
        sandbox.run(&["report", "nosuchrun"]),
        2,
        "no run `nosuchrun`",
    );
    assert!(!sandbox.db().exists());
}

#[test]
fn an_error_in_any_kind_of_request_names_its_flag() {
    let sandbox = Sandbox::new();
    for (command, flag) in [
        ("duel dp greedy --elo0 x", "elo0"),
        ("duel dp greedy --alpha 2", "alpha"),
        ("duel dp greedy --first dp", "first"),
        ("duel dp greedy --reuse last", "reuse"),
        ("worst dp --budget 0", "budget"),
        ("worst dp --like last", "like"),
        ("worst dp --cakes cakes.csv", "cakes"),
        ("tune lookahead:1..2 --against dp --target 2", "target"),
        ("submit --detach", "detach"),
    ] {
        let output = sandbox.run(&Vec::from_iter(command.split(' ')));
        assert_one_line(output, 2, &format!("error: --{flag}: "));
    }
    assert!(!sandbox.db().exists());
}

#[test]
fn a_file_that_is_not_our_store_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    let database = sandbox.path().join("theirs.db");
    rusqlite::Connection::open(&database)
        .unwrap()
        .execute_batch("CREATE TABLE notes (text)")
        .unwrap();
    for path in [
        database,
        sandbox.write("notes.txt", "my notes\n".repeat(100)),
        sandbox.write("one-byte", "x"),
    ] {
        let before = fs::read(&path).unwrap();
        assert_one_line(
            sandbox.run(&["submit", "--db", path.to_str().unwrap()]),
            3,
            "not a Cake Arena store",
        );
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_newer_store_is_refused_with_both_formats() {
    let sandbox = Sandbox::new();
    sandbox.json(&["submit", "--games", "1"]);
    rusqlite::Connection::open(sandbox.db())
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert_one_line(
        sandbox.run(&["runs"]),
        3,
        "newer format 99, and this version",
    );
}

#[test]
fn a_report_never_overwrites_the_store() {
    let sandbox = Sandbox::new();
    let db = sandbox.db();
    for _ in ["before it exists", "and after"] {
        assert_one_line(
            sandbox.run(&["submit", "--games", "1", "--output", db.to_str().unwrap()]),
            2,
            "choose another name",
        );
        sandbox.json(&["submit", "--games", "1"]);
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is_no_panic() {
    let sandbox = Sandbox::new();
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    let mut submit = sandbox.coordinator(&["submit", "--games", "1"]);
    assert_eq!(
        Output::of(submit.stdout(closed.try_clone().unwrap()).stderr(closed)).code,
        0
    );
    let full = File::options().write(true).open("/dev/full").unwrap();
    assert_one_line(
        Output::of(sandbox.coordinator(&["report", "last"]).stdout(full)),
        1,
        "No space left",
    );
}
