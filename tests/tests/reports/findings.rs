//! What the report says of real runs.

use crate::{figure, json, list, text};
use cake_tests::{Sandbox, repo_root};
use serde_json::json;

#[test]
fn a_leader_that_loses_head_to_head_is_not_called_the_strongest() {
    let sandbox = Sandbox::new();
    let grid = "submit --strategies greedy,minimax,exploit:greedy,dp --shape row --games 2000";
    let run = json(&sandbox, &format!("{grid} --slices 15"));
    let headline = run["conclusion"][0].as_str().unwrap();
    assert!(
        headline.starts_with("exploit:greedy has the best score")
            && headline.contains("loses to minimax head to head"),
        "{headline}"
    );
    assert_eq!(run["settings"][0]["leader_loses_to"], json!(["minimax"]));
    let sweep = text(&sandbox, &format!("{grid} --slices 13,15"));
    assert!(sweep.contains("exploit:greedy!"), "{sweep}");
}

#[test]
fn those_that_tie_share_the_lead() {
    // Whoever moves first takes the only slice.
    let run = json(
        &Sandbox::new(),
        "submit --first greedy,dp,minimax --second dfs --slices 1 --games 9",
    );
    let headline = run["conclusion"][0].as_str().unwrap();
    assert!(
        headline.ends_with("dfs: greedy, dp and minimax tie for the best score, 100.0%."),
        "{headline}"
    );
}

#[test]
fn every_level_of_difficulty_has_its_result() {
    let sandbox = Sandbox::new();
    let grid = repo_root().join("examples/grids/difficulty.toml");
    let run = sandbox.json(&[
        "submit",
        "--precision",
        "5",
        "--grid",
        grid.to_str().unwrap(),
    ]);
    let report = text(&sandbox, "report last");
    for cell in list(&run["cells"]) {
        let rate = format!("{:.1}", 100.0 * figure(&cell["win_rate"]));
        let wanted = [
            cell["shape"].as_str().unwrap(),
            cell["second"].as_str().unwrap(),
            &rate,
        ];
        assert!(
            report
                .lines()
                .any(|line| line.split_whitespace().take(3).eq(wanted)),
            "{wanted:?} is not in {report}"
        );
    }
}

#[test]
fn a_bot_that_was_left_out_is_named_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "bots.toml",
        "[bots.absent]\ncommand = [\"./no-such-program\"]\n",
    );
    let run = json(
        &sandbox,
        "submit --bots bots.toml --strategies absent,greedy --skip-broken --games 2",
    );
    assert_eq!(run["skipped"][0]["name"], "absent");
    assert!(
        run["skipped"][0]["cause"]
            .as_str()
            .unwrap()
            .contains("no-such-program")
    );
    for format in ["table", "markdown", "html"] {
        let report = text(&sandbox, &format!("report last --format {format}"));
        assert!(
            report.contains("absent could not start") && report.contains("no-such-program"),
            "{format}"
        );
    }
    let csv = text(&sandbox, "report last --format csv");
    let [header, row] = [0, 1].map(|line| csv.lines().nth(line).unwrap().rsplit(','));
    assert!(header.zip(row).any(|cell| cell == ("skipped", "absent")));
}
