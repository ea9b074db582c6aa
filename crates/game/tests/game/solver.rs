//! The solver against the quadratic table.

use crate::{any_cake, any_shape, plain_game, seeded};
use cake_game::{CakeKind, GameRegret, Referee, Shape, best_move, move_losses, solve};
use proptest::prelude::*;

/// For each move of a game, the mover's perfect margin after each legal slice.
fn tabled_options(cake: &[i64], shape: Shape, moves: &[usize]) -> Vec<Vec<(usize, i64)>> {
    let n = cake.len();
    let mut table = vec![vec![0; n]; n];
    for len in 1..n {
        for start in 0..n {
            let left = cake[start] - table[len - 1][(start + 1) % n];
            table[len][start] = left.max(cake[(start + len - 1) % n] - table[len - 1][start]);
        }
    }
    let mut referee = Referee::new(cake, shape);
    let options = |&taken: &usize| {
        let worth = |slice| {
            let mut after = referee.clone();
            after.take(slice).unwrap();
            (
                slice,
                cake[slice] - table[after.position().remaining()][after.position().left()],
            )
        };
        let options = referee.position().legal().map(worth).collect();
        referee.take(taken).unwrap();
        options
    };
    moves.iter().map(options).collect()
}

fn check_against_the_table(cake: &[i64], shape: Shape, index: u64) {
    let game = plain_game(cake, shape, ["random"; 2], index);
    let options = tabled_options(cake, shape, &game.moves);
    let solution = solve(cake, shape);
    assert!(
        solution
            .openings
            .iter()
            .eq(options[0].iter().map(|option| &option.1)),
        "{cake:?}"
    );

    let (mut referee, mut losses) = (Referee::new(cake, shape), Vec::new());
    for (options, &taken) in options.iter().zip(&game.moves) {
        let best = options.iter().min_by_key(|option| -option.1).unwrap();
        assert_eq!(best_move(&referee.position()), best.0, "{cake:?}");
        losses.push(best.1 - options.iter().find(|option| option.0 == taken).unwrap().1);
        referee.take(taken).unwrap();
    }
    for made in [0, cake.len() / 2, cake.len()] {
        assert_eq!(
            move_losses(cake, shape, &game.moves[..made]),
            losses[..made],
            "{cake:?}"
        );
    }
    let perfect = plain_game(cake, shape, ["minimax"; 2], 0);
    assert_eq!(
        (solution.totals, solution.best_opening),
        (perfect.totals, perfect.moves[0])
    );
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn the_solver_agrees_with_the_table(cake in any_cake(60), shape in any_shape(), index: u64) {
        check_against_the_table(&cake, shape, index);
    }

    #[test]
    fn perfect_loses_nothing_from_either_seat(cake in any_cake(60), shape in any_shape(), index: u64) {
        for (seat, names) in [["perfect", "random"], ["random", "perfect"]].into_iter().enumerate() {
            let game = plain_game(&cake, shape, names, index);
            prop_assert_eq!(GameRegret::of(&cake, shape, &game.moves).lost[seat], 0);
        }
    }
}

#[test]
fn every_small_cake_agrees_with_the_table() {
    for slices in 1..=6 {
        for code in 0..4u64.pow(slices) {
            let cake: Vec<i64> = (0..slices)
                .map(|slice| (code >> (2 * slice) & 3) as i64)
                .collect();
            check_against_the_table(&cake, Shape::Ring, code);
        }
    }
}

#[test]
fn on_a_large_cake_the_margin_is_the_value_less_the_losses() {
    for shape in [Shape::Ring, Shape::Row] {
        let values = "uniform:-100000000000..100000000000".parse().unwrap();
        let cake = CakeKind::new(shape, 50_001, values).unwrap().cake(1, 0);
        let game = plain_game(&cake, shape, ["greedy", "perfect"], 0);
        let [first, second] = solve(&cake, shape).totals;
        let lost = GameRegret::of(&cake, shape, &game.moves).lost;
        assert_eq!(lost, [(first - second - game.margin()) as u128, 0]);
    }
}

#[test]
fn losses_end_before_an_illegal_move() {
    assert_eq!(move_losses(&[3, 1, 4, 1], Shape::Row, &[3, 1, 0]), [6]);
    assert_eq!(move_losses(&[3, 1, 4], Shape::Ring, &[3]), [0; 0]);
    assert_eq!(move_losses(&[3], Shape::Ring, &[0, 0]), [0]);
}
