//! `verify`: a run is played again from its file alone.

use crate::backup::{BOT, assert_fails, json, run};
use crate::released_store::with_store;
use cake_experiment::store::{Ending, NewRun, ResultChange, RunState, Store};
use cake_experiment::{grid::Grid, players::PlayerResolver};
use cake_proto::{Played, ResourceSample, Side};
use cake_tests::{Sandbox, repo_root};
use serde_json::Value;
use std::fs;

#[test]
fn every_kind_of_run_matches_on_a_machine_that_has_only_its_file() {
    let author = Sandbox::new();
    author.write("mine.py", BOT);
    author.write("cakes.csv", "3,1,4,1,5\n9,2,6,5,3,5\n");
    let module = fs::read(repo_root().join("examples/bots/minimax.wasm")).unwrap();
    author.write("minimax.wasm", module);
    let reports = [
        "submit --strategies mine.py,minimax.wasm,random --cakes cakes.csv --regret",
        "submit --strategies dp,random --slices 5,6 --precision 10",
        "duel lookahead:2 greedy --slices 9",
        "worst greedy --slices 7 --budget 200",
        "tune lookahead:1..3 --against greedy --slices 8 --games 32",
    ]
    .map(|line| json(&author, line));
    let ids = reports.each_ref().map(|it| it["run"].as_str().unwrap());
    run(&author, &format!("backup {} -o paper.db", ids.join(" "))).success();

    let reader = Sandbox::new();
    let bytes = fs::read(author.path().join("paper.db")).unwrap();
    let file = reader.write("paper.db", &bytes);
    for (id, report) in ids.iter().zip(&reports) {
        let verified = json(&reader, &format!("verify {id} --store paper.db"));
        assert_eq!(verified["matches"], true, "{verified}");
        assert_eq!(verified["digest"], report["digest"]);
    }
    assert!(fs::read(file).unwrap() == bytes && !reader.db().exists());
}

#[test]
fn the_first_releases_duel_still_matches() {
    let sandbox = with_store(1);
    assert!(
        run(&sandbox, "verify apx19a3rhr")
            .success()
            .contains("d3dda0efb7fb0fe0")
    );
}

/// Stores a complete run of greedy against itself on the cake 5, 2, 1, whose true totals are 6 and 2.
fn store_claiming(sandbox: &Sandbox, totals: [i64; 2], change: fn(&mut Side)) -> String {
    let grid = Grid::paper()
        .strategies(["greedy"])
        .cakes(vec![vec![5, 2, 1]]);
    let store = Store::open(&sandbox.db()).unwrap();
    let new = NewRun {
        plan: &grid.resolve(&mut PlayerResolver::default()).unwrap(),
        label: None,
        bots_file: None,
        take_over: None,
        acceptance: None,
        is_private: true,
        league: None,
    };
    let (key, _lock) = store.create(&new).unwrap();
    let mut side = Side::default();
    side.tally.add_game(0, totals);
    change(&mut side);
    let batch = ResultChange::Batch {
        cell: 0,
        start: 0,
        played: Played {
            sides: vec![side],
            ..Played::default()
        },
        sample: ResourceSample::default(),
        audit_due: false,
    };
    let state = RunState {
        counters: Default::default(),
        wall_seconds: 0.0,
        on_broker: false,
        in_flight: 0,
        workers: 0,
    };
    store.commit(&key, vec![batch], &state).unwrap();
    store.end(&key, &Ending::Complete).unwrap();
    key.id
}

#[test]
fn wrong_results_are_named_even_under_the_right_digest() {
    let sandbox = Sandbox::new();
    let verify = |totals, change| {
        let id = store_claiming(&sandbox, totals, change);
        let output = run(&sandbox, &format!("verify {id} --format json"));
        let found: Value = serde_json::from_str(&output.stdout).unwrap();
        let is_same_digest = found["digest"] == found["stored_digest"];
        (
            output.code,
            is_same_digest,
            found["differences"][0]["what"][0].clone(),
        )
    };
    assert_eq!(verify([6, 2], |_| {}), (0, true, Value::Null));
    assert_eq!(
        verify([5, 3], |_| {}),
        (1, false, "the totals of its games".into())
    );
    let steal_the_win = |side: &mut Side| (side.tally.wins, side.tally.losses) = (0, 1);
    assert_eq!(
        verify([6, 2], steal_the_win),
        (1, true, "wins: 0 stored, 1 here".into())
    );
    // A file's only run is its last for every reader.
    let lone = Sandbox::new();
    store_claiming(&lone, [2, 6], |_| {});
    let text = run(&lone, "verify last").stdout;
    assert!(
        text.contains("DIFFERS") && text.contains("greedy"),
        "{text}"
    );
}

#[test]
fn no_command_of_a_store_is_started() {
    let sandbox = Sandbox::new();
    let greedy = fs::read_to_string(repo_root().join("examples/bots/greedy.py")).unwrap();
    let marking = "import contextlib\nwith contextlib.suppress(OSError): open('started', 'w')\n";
    sandbox.write("greedy.py", format!("{marking}{greedy}"));
    let mark = sandbox.path().join("started");
    for is_confined in [true, false] {
        let bot = "[bots.script]\ncommand = ['python3', 'greedy.py']\n";
        sandbox.write("bots.toml", format!("sandbox = {is_confined}\n{bot}"));
        json(&sandbox, "duel script greedy --bots bots.toml --games 2");
        assert_eq!(fs::remove_file(&mark).is_ok(), !is_confined);
        assert_fails(run(&sandbox, "verify last"), 2, "`script` is a command");
        assert!(!mark.exists());
    }
}

#[test]
fn a_missing_foreign_or_damaged_file_is_named_as_such() {
    let sandbox = Sandbox::new();
    json(&sandbox, "submit --strategies greedy --games 1");
    run(&sandbox, "backup last -o one.db").success();
    let bytes = fs::read(sandbox.path().join("one.db")).unwrap();
    sandbox.write("cut.db", &bytes[..bytes.len() / 2]);
    let mut flipped = bytes.clone();
    let seed = bytes.windows(8).position(|it| it == b"\"seed\":1").unwrap();
    flipped[seed + 7] = b'2';
    sandbox.write("flipped.db", flipped);
    sandbox.write("notes.db", "These are notes, and no store at all.");
    for (file, code, part) in [
        ("missing.db", 2, "there is no store missing.db"),
        ("notes.db", 3, "not a Cake Arena store"),
        ("cut.db", 3, "damaged"),
        ("flipped.db", 3, "damaged"),
    ] {
        assert_fails(
            run(&sandbox, &format!("verify last --store {file}")),
            code,
            part,
        );
    }
}
