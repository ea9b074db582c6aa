//! The game crate, through its public interface.

mod cakes;
mod engines;
mod names;
mod recorded;
mod solver;
mod strategies;

use cake_game::{Game, Seat, Shape, Spec, limits, play, seat_seed};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SEED: u64 = 7;

fn spec(name: &str) -> Spec {
    name.parse().unwrap()
}

/// Game `index` of a run with `SEED`, on the plain engine.
fn plain_game(cake: &[i64], shape: Shape, names: [&str; 2], index: u64) -> Game {
    let [mut first, mut second] = names.map(|name| spec(name).build());
    let seeds = Seat::BOTH.map(|seat| seat_seed(SEED, index, seat));
    play(cake, shape, [first.as_mut(), second.as_mut()], seeds).unwrap()
}

fn margin(game: &Game) -> i64 {
    game.totals[0] - game.totals[1]
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(SEED),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn any_shape() -> impl Strategy<Value = Shape> {
    prop_oneof![Just(Shape::Ring), Just(Shape::Row)]
}

/// Full of ties, with negatives, ordinary, or at the limit of values.
fn any_cake(most_slices: usize) -> impl Strategy<Value = Vec<i64>> {
    let ranges = vec![
        0..=1,
        -2..=2,
        1..=100,
        -limits::MAX_VALUE..=limits::MAX_VALUE,
    ];
    prop::sample::select(ranges)
        .prop_flat_map(move |values| prop::collection::vec(values, 1..=most_slices))
}
