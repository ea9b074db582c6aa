//! The cake function: pinned, and statistically sound.

use cake_game::{CakeKind, Seat, Shape, check_cake, limits, seat_seed};
use std::collections::HashMap;

fn cakes(slices: usize, values: &str, games: u64) -> impl Iterator<Item = Vec<i64>> {
    let kind = CakeKind::new(Shape::Ring, slices, values.parse().unwrap()).unwrap();
    (0..games).map(move |game| kind.cake(1, game))
}

/// The figures come from a Python implementation of `docs/cakes.md`. They may never change.
#[test]
fn cakes_and_seeds_are_as_documented() {
    let game = 999_999_999_999;
    for (values, cake) in [
        ("uniform:1..100", [70, 77, 74, 26, 7]),
        ("uniform:-5..65530", [24841, 58123, 51271, 40841, 24861]),
        ("uniform:-5..65531", [5316, 36889, 58340, 10190, 14825]),
        (
            "uniform:-100000000000..100000000000",
            [
                76158268372,
                -32679878177,
                -41667281366,
                76644154713,
                -47114297850,
            ],
        ),
        ("normal:50:1000", [612, 1219, 1589, 1253, 1303]),
        ("exponential:1000.5", [1210, 1053, 175, 1666, 1420]),
        ("permutation", [1, 5, 3, 4, 2]),
    ] {
        for shape in [Shape::Ring, Shape::Row] {
            let kind = CakeKind::new(shape, 5, values.parse().unwrap()).unwrap();
            assert_eq!(kind.cake(1, game), cake, "{values}");
        }
    }
    assert_eq!(
        Seat::BOTH.map(|seat| seat_seed(1, game, seat)),
        [4753691404196617, 497469639981709]
    );
}

/// Pearson's test, to five standard deviations.
fn assert_even<T: std::hash::Hash + Eq>(outcomes: usize, draws: impl Iterator<Item = T>) {
    let mut counts = HashMap::<T, f64>::new();
    draws.for_each(|draw| *counts.entry(draw).or_default() += 1.0);
    assert_eq!(counts.len(), outcomes);
    let expected = counts.values().sum::<f64>() / outcomes as f64;
    let chi_square: f64 = counts
        .values()
        .map(|count| (count - expected).powi(2) / expected)
        .sum();
    let freedom = (outcomes - 1) as f64;
    assert!(
        (chi_square - freedom).abs() < 5.0 * (2.0 * freedom).sqrt(),
        "{chi_square} on {freedom}"
    );
}

#[test]
fn slices_are_uniform_and_independent_within_and_across_games() {
    let all: Vec<_> = cakes(4, "uniform:1..20", 60_000).collect();
    for (a, b) in [(0, 1), (1, 2), (0, 2)] {
        assert_even(400, all.iter().map(|cake| (cake[a], cake[b])));
        assert_even(400, all.windows(2).map(|pair| (pair[0][b], pair[1][a])));
    }
    assert_even(120, cakes(5, "permutation", 30_000));
    assert_even(
        100,
        cakes(10, "uniform:0..99999999999", 3_000)
            .flatten()
            .map(|value| value % 100),
    );
}

#[test]
fn rounded_distributions_have_their_mean_and_spread() {
    for (values, mean, sd) in [
        ("normal:-20:15", -20.0, 15.0),
        ("exponential:50", 50.0, 50.0),
    ] {
        let draws: Vec<f64> = cakes(100, values, 2_000)
            .flatten()
            .map(|value| value as f64)
            .collect();
        let average = |term: &dyn Fn(f64) -> f64| {
            draws.iter().map(|&x| term(x)).sum::<f64>() / draws.len() as f64
        };
        assert!((average(&|x| x) - mean).abs() < 0.01 * sd, "{values}");
        assert!(
            (average(&|x| (x - mean).powi(2)).sqrt() - sd).abs() < 0.015 * sd,
            "{values}"
        );
    }
}

#[test]
fn cakes_past_a_limit_are_refused() {
    assert!(check_cake(&[limits::MAX_VALUE, -limits::MAX_VALUE]).is_ok());
    for cake in [&[][..], &[limits::MAX_VALUE + 1], &[1, i64::MIN]] {
        assert!(check_cake(cake).is_err(), "{cake:?}");
    }
    let kind = |slices| CakeKind::new(Shape::Row, slices, cake_game::Values::Permutation);
    assert!(kind(limits::MAX_SLICES).is_ok() && kind(0).is_err());
    assert!(
        kind(limits::MAX_SLICES + 1)
            .unwrap_err()
            .to_string()
            .contains("10,000,000")
    );
    assert!(
        CakeKind::new(
            Shape::Row,
            3,
            cake_game::Values::Exponential { mean: f64::NAN }
        )
        .is_err()
    );
}
