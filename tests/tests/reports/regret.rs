//! Regret as reported, against the solver and against replayed games.

use crate::{figure, follow, json, list};
use cake_game::{CakeKind, Shape, move_losses, solve};
use cake_tests::Sandbox;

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
            cell["shape"].as_str().unwrap().parse().unwrap(),
            &moves,
        );
        assert_eq!(cell["worst_game"]["points"], losses.iter().sum::<i64>());
    }
}
