//! Games and answers that come from elsewhere.

use crate::plain_game;
use cake_game::{Shape, solve};
use serde_json::{Value, from_value};

/// `games.jsonl` was made by an independent implementation of the rules.
#[test]
fn recorded_games_come_out_move_for_move() {
    let lines: Vec<&str> = include_str!("games.jsonl").lines().collect();
    assert!(lines.len() > 100);
    for line in lines {
        let record: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| record[key].as_str().unwrap();
        let cake: Vec<i64> = from_value(record["slices"].clone()).unwrap();
        let game = plain_game(
            &cake,
            text("shape").parse::<Shape>().unwrap(),
            [text("first"), text("second")],
            0,
        );
        assert_eq!(record["moves"], Value::from(game.moves), "{line}");
        assert_eq!(
            [&record["first_total"], &record["second_total"]],
            game.totals,
            "{line}"
        );
    }
}

/// Winkler, "Puzzled: Solutions and Sources", CACM 51(12), 2008.
#[test]
fn the_first_player_gets_four_ninths_of_winklers_pizza() {
    let pizza = [0, 2, 0, 2, 0, 0, 1, 0, 2, 0, 0, 1, 0, 1, 0];
    assert_eq!(
        plain_game(&pizza, Shape::Ring, ["minimax"; 2], 0).totals,
        [4, 5]
    );
    assert_eq!(solve(&pizza, Shape::Ring).totals, [4, 5]);
}

/// JOI 2015 Final, "Cake 2", the first sample.
#[test]
fn the_best_response_to_greedy_is_as_published() {
    let game = plain_game(
        &[2, 8, 1, 10, 9],
        Shape::Ring,
        ["exploit:greedy", "greedy"],
        0,
    );
    assert_eq!(game.totals, [18, 12]);
}

/// Project Euler 477, F(100).
#[test]
fn the_value_of_a_row_is_as_published() {
    let sequence = std::iter::successors(Some(0), |s: &i64| Some((s * s + 45) % 1_000_000_007));
    let row: Vec<i64> = sequence.take(100).collect();
    assert_eq!(solve(&row, Shape::Row).totals[0], 26_365_463_243);
}
