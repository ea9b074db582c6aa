//! The formats of a real run.

use crate::{figure, follow, json, list, text, words};
use cake_tests::Sandbox;
use serde_json::{Value, json};

#[test]
fn the_papers_grid_is_reported_alike_in_every_format() {
    let sandbox = Sandbox::new();
    let run = json(&sandbox, "submit --grid paper");
    let order: Vec<_> = list(&run["ranking"])
        .iter()
        .map(|entry| &entry["strategy"])
        .collect();
    assert_eq!(order, ["minimax", "greedy", "dp", "dfs"]);
    assert_eq!(run["paper"]["same_ranking"], true);
    assert_eq!(json(&sandbox, "report last"), run);

    let rate = figure(&run["cells"][0]["win_rate"]);
    for format in ["table --details", "markdown", "html"] {
        let report = text(&sandbox, &format!("report last --format {format}"));
        for part in [
            &format!("{:.1}", 100.0 * rate),
            "*74.7",
            "3.612 s",
            "KiB",
            "occupation",
            run["digest"].as_str().unwrap(),
        ] {
            assert!(report.contains(part), "{part} is not in the {format}");
        }
    }
    assert!(
        text(&sandbox, "report last")
            .lines()
            .all(|line| line.chars().count() <= 80)
    );

    let csv = text(&sandbox, "report last --format csv");
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let field = |row: usize, name: &str| {
        rows[row][rows[0].iter().position(|heading| *heading == name).unwrap()]
    };
    assert_eq!(rows.len(), 17);
    assert_eq!(field(1, "win_rate").parse(), Ok(rate));
    assert_eq!(
        field(16, "first_rating").parse(),
        Ok(figure(&run["ranking"][0]["rating"]))
    );
}

#[test]
fn the_printed_command_reproduces_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("cakes.csv", "3,1,4\n1,5,9,2,6\n");
    for grid in [
        "--first dp,random --second greedy --slices 5,8 --values uniform:-5..5 --values permutation --shape row,ring --games 40 --seed 9",
        "--strategies noisy:0.25:greedy,dp --cakes cakes.csv --shape row",
    ] {
        let run = json(&sandbox, &format!("submit {grid}"));
        let again = follow(&sandbox, &run["command"]);
        assert_eq!(
            (&again["digest"], &again["grid"]),
            (&run["digest"], &run["grid"])
        );
    }
}

#[test]
fn a_sweep_ranks_each_setting_and_fits_growth() {
    let run = json(
        &Sandbox::new(),
        "submit --strategies greedy,minimax --slices 16,32,64 --games 64",
    );
    let ranked: Vec<_> = list(&run["ranking"])
        .iter()
        .map(|entry| json!([entry["slices"], entry["strategy"]]))
        .collect();
    assert_eq!(
        ranked,
        [16, 32, 64]
            .map(|slices| ["minimax", "greedy"].map(|name| json!([slices, name])))
            .concat()
    );
    for growth in list(&run["growth"]) {
        let expected = if growth["strategy"] == "minimax" {
            2.0
        } else {
            1.0
        };
        assert_eq!(
            figure(&growth["positions_exponent"]).round(),
            expected,
            "{growth}"
        );
    }
    assert_eq!(list(&run["growth"]).len(), 4);
}

/// The file has the release's keys by JSON pointer, and its CSV header, for each command.
#[test]
fn the_released_keys_and_columns_keep_their_order() {
    let sandbox = Sandbox::new();
    let released: Value = serde_json::from_str(include_str!("released_keys.json")).unwrap();
    for (command, places) in released.as_object().unwrap() {
        let run = json(&sandbox, command);
        for (place, keys) in places.as_object().unwrap() {
            let keys = keys.as_str().unwrap();
            if place == "csv" {
                let csv = text(&sandbox, "report last --format csv");
                assert!(csv.starts_with(&format!("{keys},")), "{command}");
                continue;
            }
            let keys = words(keys);
            let found = run.pointer(place).unwrap().as_object().unwrap().keys();
            let kept: Vec<_> = found.filter(|key| keys.contains(&key.as_str())).collect();
            assert_eq!(kept, keys, "{command}: {place}");
        }
    }
}

#[test]
fn no_format_passes_on_control_characters_or_direction_marks() {
    const NAME: &str = "a\u{1b}[2Jb\u{202e}c\u{9b}d\u{2066}e\u{7f}f";
    let sandbox = Sandbox::new();
    sandbox.write("cakes.json", json!({NAME: [3, 1, 4]}).to_string());
    let run = sandbox.json(&["submit", "--cakes", "cakes.json", "--label", NAME]);
    assert_eq!(run["label"], NAME);
    let replay = "replay last --first dp --second dp --game 0";
    assert_eq!(json(&sandbox, replay)["name"], NAME);
    let all = "table json csv markdown";
    for (command, formats) in [
        ("report last", "table json csv markdown html"),
        ("export last", "csv json"),
        (replay, all),
        ("runs", all),
        ("status last", all),
        ("solve --cakes cakes.json", all),
        ("play --cakes cakes.json --first dp --second dp", all),
    ] {
        for format in words(formats) {
            let output = text(&sandbox, &format!("{command} --format {format}"));
            let passed = NAME
                .chars()
                .find(|&c| !c.is_ascii_graphic() && output.contains(c));
            assert_eq!(passed, None, "{command} as {format}");
        }
    }
}

#[test]
fn the_workers_table_is_a_detail() {
    let sandbox = Sandbox::new();
    let short = text(&sandbox, "submit --strategies greedy --games 8");
    let run = json(&sandbox, "report last");
    let worker = run["workers"][0]["id"].as_str().unwrap();
    assert!(short.contains("CPU occupation was") && short.contains("--details"));
    assert!(!short.contains("engines  threads"), "{short}");
    for flags in ["--format markdown", "--format html"] {
        let whole = text(&sandbox, &format!("report last {flags}"));
        assert!(whole.replace("<wbr>", "").contains(worker), "{flags}");
    }
    for command in ["report last --details", "status last"] {
        let whole = text(&sandbox, command);
        assert!(whole.contains("engines  threads"), "{whole}");
        assert!(!whole.contains("--details"));
    }
}

#[test]
fn a_tex_file_gets_the_tables_with_their_figures() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --grid paper --cost-games 2 -o tables.tex");
    let latex = sandbox.read("tables.tex");
    assert_eq!(latex, text(&sandbox, "report last --format latex"));
    assert!(latex.contains(r"\toprule") && latex.contains("minimax & 69.8 & 68.6--70.9"));
}

#[test]
fn a_report_names_its_machine_even_if_all_its_games_are_a_deleted_runs() {
    let sandbox = Sandbox::new();
    let first = json(&sandbox, "submit --games 4");
    let [machine] = list(&first["machines"]) else {
        panic!("{}", first["machines"]);
    };
    assert_eq!(&first["workers"][0]["machine"], machine);
    let [cpu, compiler] = ["cpu", "compiler"].map(|key| machine[key].as_str().unwrap());
    assert!(compiler.starts_with("rustc 1."), "{compiler}");

    text(&sandbox, "submit --games 4 --reuse last");
    sandbox
        .run(&["delete", first["run"].as_str().unwrap()])
        .success();
    let reusing = json(&sandbox, "report last");
    assert!(list(&reusing["workers"]).is_empty());
    assert_eq!(reusing["machines"], first["machines"]);
    let short = text(&sandbox, "report last").replace('\n', " ");
    assert!(short.contains(cpu) && short.contains(compiler), "{short}");
}
