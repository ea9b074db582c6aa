//! The formats of a real run.

use crate::{figure, follow, json, list, text};
use cake_tests::Sandbox;
use serde_json::json;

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
    for format in ["table", "markdown", "html"] {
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
