//! Regret as reported, against the solver and against replayed games.

use crate::{figure, follow, json, list, text};
use cake_game::{CakeKind, Shape, move_losses, solve};
use cake_tests::Sandbox;
use serde_json::Value;

#[test]
fn margin_is_the_value_less_the_firsts_regret_plus_the_seconds() {
    let sandbox = Sandbox::new();
    let run = json(
        &sandbox,
        "submit --strategies greedy,minimax,random --slices 9 --shape ring,row --games 100 --seed 5 --regret",
    );
    for cell in list(&run["cells"]) {
        let shape: Shape = cell["shape"].as_str().unwrap().parse().unwrap();
        let kind = CakeKind::new(shape, 9, "uniform:1..100".parse().unwrap()).unwrap();
        let totals = (0..100).map(|game| solve(&kind.cake(5, game), shape).totals);
        let value = totals.map(|[first, second]| first - second).sum::<i64>() as f64 / 100.0;
        let [first, second] = [0, 1].map(|seat| figure(&cell["seats"][seat]["regret_per_game"]));
        assert!(
            (figure(&cell["mean_margin"]) - (value - first + second)).abs() < 1e-9,
            "{cell}"
        );

        for seat in list(&cell["seats"]) {
            let [all, opening, later, optimal] = [
                "regret_per_game",
                "opening_regret_per_game",
                "later_regret_per_game",
                "optimal_move_share",
            ]
            .map(|key| figure(&seat[key]));
            assert!((all - opening - later).abs() < 1e-9);
            let is_perfect = seat["strategy"] == "minimax";
            assert_eq!(
                (all == 0.0, optimal == 1.0),
                (is_perfect, is_perfect),
                "{seat}"
            );
        }
    }
}

#[test]
fn each_cells_command_replays_its_worst_game() {
    let sandbox = Sandbox::new();
    let grid = "--first random --second greedy --slices 7,10 --values permutation --values normal:5:9 --shape ring,row";
    for cell in list(&json(&sandbox, &format!("submit {grid} --games 50 --regret"))["cells"]) {
        let game = follow(&sandbox, &cell["worst_game"]["replay"]);
        let cake: Vec<i64> = serde_json::from_value(game["cake"].clone()).unwrap();
        let moves: Vec<usize> = serde_json::from_value(game["moves"].clone()).unwrap();
        let losses = move_losses(
            &cake,
            cell["shape"].as_str().unwrap().parse::<Shape>().unwrap(),
            &moves,
        );
        assert_eq!(cell["worst_game"]["points"], losses.iter().sum::<i64>());
    }
}

#[test]
fn the_export_agrees_with_each_seats_regret_and_worst_game() {
    let sandbox = Sandbox::new();
    let run = json(
        &sandbox,
        "submit --first random --second greedy --slices 9 --games 60 --batch-games 7 --regret",
    );
    let export = text(&sandbox, "export last --format json");
    let games: Vec<Value> = export
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    for (seat, key) in list(&run["cells"][0]["seats"])
        .iter()
        .zip(["first_regret", "second_regret"])
    {
        let regrets: Vec<f64> = games.iter().map(|game| figure(&game[key])).collect();
        assert_eq!(
            regrets.iter().sum::<f64>() / 60.0,
            figure(&seat["regret_per_game"])
        );
        let most = regrets.iter().copied().fold(0.0, f64::max);
        let game = regrets.iter().position(|&regret| regret == most).unwrap();
        assert_eq!(figure(&seat["worst_game"]["points"]), most);
        assert_eq!(
            follow(&sandbox, &seat["worst_game"]["replay"])["game"],
            game
        );
    }
    let csv = text(&sandbox, "export last");
    let last = format!(
        ",{},{}\n",
        games[59]["first_regret"], games[59]["second_regret"]
    );
    assert!(csv.contains(",moves,first_regret,second_regret\n") && csv.ends_with(&last));
    let report = text(&sandbox, "report last");
    assert!(
        report.contains("Regret by pair") && report.contains("For each strategy and seat"),
        "{report}"
    );
}
