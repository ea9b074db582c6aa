//! Duels and `--precision`: runs that decide when to stop.

use crate::{figure, follow, json, list, text};
use cake_tests::Sandbox;
use serde_json::{Value, json};

const WAYS_TO_RUN: [&str; 3] = [
    "--threads 1 --batch-games 3 --engine plain",
    "--threads 4 --batch-games 50",
    "--threads 2 --batch-games 100000",
];

/// Checks that no way of running changes the result, and returns it.
fn however_it_is_run(command: &str, keys: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    let result = json(&sandbox, command);
    let others = WAYS_TO_RUN.map(|way| json(&sandbox, &format!("{command} {way}")));
    for other in others.iter().chain([&follow(&sandbox, &result["command"])]) {
        for key in keys {
            assert!(!result[key].is_null(), "{key} is missing");
            assert_eq!(other[key], result[key], "{key}");
        }
    }
    result
}

#[test]
fn a_duel_ends_at_the_same_cake_however_it_is_run() {
    let keys = [
        "verdict",
        "cakes",
        "pentanomial",
        "llr",
        "llr_path",
        "elo",
        "games",
        "digest",
    ];
    let duel = however_it_is_run("duel minimax greedy --slices 12 --elo1 10", &keys);
    assert_eq!(duel["verdict"], "stronger");
    assert!(figure(&duel["llr"]) >= 2.944);
    let (end, before) = list(&duel["llr_path"]).split_last().unwrap();
    assert_eq!(
        (end, &before[0][0]),
        (&json!([duel["cakes"], duel["llr"]]), &json!(4))
    );
    assert!(before.iter().all(|step| figure(&step[1]).abs() < 2.945));
    assert_eq!(figure(&duel["games"]), 2.0 * figure(&duel["cakes"]));
    let [low, high] = [0, 1].map(|end| figure(&duel["elo_ci"][end]));
    assert!(0.0 < low && low < figure(&duel["elo"]) && figure(&duel["elo"]) < high);
}

#[test]
fn a_duel_counts_the_games_of_its_cakes_and_no_more() {
    let sandbox = Sandbox::new();
    let duel = json(&sandbox, "duel greedy minimax --slices 12");
    assert_eq!(duel["verdict"], "not-stronger");
    assert!(figure(&duel["elo"]) < 0.0);
    let grid = json(
        &sandbox,
        &format!(
            "submit --strategies greedy,minimax --slices 12 --games {}",
            duel["cakes"]
        ),
    );
    for side in 0..2 {
        assert_eq!(
            duel["cells"][side]["digest"],
            grid["cells"][1 + side]["digest"]
        );
    }
    assert!(
        text(
            &sandbox,
            &format!("report {}", duel["run"].as_str().unwrap())
        )
        .contains("minimax is stronger than greedy")
    );
}

#[test]
fn a_strategy_against_itself_is_not_stronger() {
    let duel = json(&Sandbox::new(), "duel greedy greedy");
    assert_eq!(duel["verdict"], "not-stronger");
    assert_eq!(duel["pentanomial"], json!([0, 0, 204, 0, 0]));
    assert_eq!(figure(&duel["elo"]), 0.0);
}

#[test]
fn a_duel_that_one_side_always_wins_ends_without_an_elo() {
    let sandbox = Sandbox::new();
    let duel = json(
        &sandbox,
        "duel greedy random --slices 601 --values exponential:1000",
    );
    assert_eq!(duel["verdict"], "stronger");
    assert_eq!(duel["pentanomial"][4], duel["cakes"]);
    assert_eq!(
        (&duel["elo"], &duel["elo_ci"][1]),
        (&Value::Null, &Value::Null)
    );
    assert!(figure(&duel["elo_ci"][0]) > 600.0);
    assert!(text(&sandbox, "report last --format markdown").contains("no finite Elo"));
}

#[test]
fn a_duel_at_its_cap_is_inconclusive() {
    let sandbox = Sandbox::new();
    let duel = json(&sandbox, "duel minimax greedy --games 30");
    assert_eq!(
        (&duel["verdict"], &duel["cakes"]),
        (&json!("inconclusive"), &json!(30))
    );
    assert!(text(&sandbox, "report last").contains("inconclusive"));
}

#[test]
fn precision_stops_each_cell_soon_after_it_is_reached() {
    let run = however_it_is_run(
        "submit --strategies greedy,minimax --slices 10 --precision 3",
        &["games", "digest"],
    );
    for cell in list(&run["cells"]) {
        let ends = list(&cell["win_rate_ci"]).iter();
        let reach = ends
            .map(|end| (figure(end) - figure(&cell["win_rate"])).abs())
            .fold(0.0, f64::max);
        assert!(reach <= 0.03 && reach > 0.02, "{cell}");
    }
    assert!(figure(&run["cells"][3]["games"]) < figure(&run["cells"][1]["games"]));
}
