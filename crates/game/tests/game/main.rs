//! The game crate, through its public interface.

mod brute_force;
mod cakes;
mod engines;
mod names;
mod recorded;
mod rules;
mod solver;
mod strategies;

use cake_game::{Engine, Game, Goal, HeadStart, Rules, Seat, Shape, Spec, Turns, has_vector_form};
use cake_game::{limits, play, seat_seed};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SEED: u64 = 7;

fn spec(name: &str) -> Spec {
    name.parse().unwrap()
}

/// Game `index` of a run with `SEED`, on the plain engine.
fn plain_game(cake: &[i64], rules: impl Into<Rules>, names: [&str; 2], index: u64) -> Game {
    let [mut first, mut second] = names.map(|name| spec(name).build());
    let seeds = Seat::BOTH.map(|seat| seat_seed(SEED, index, seat));
    play(cake, rules, [first.as_mut(), second.as_mut()], seeds).unwrap()
}

/// Whether both strategies have a meaning under these rules.
fn can_play(names: [&str; 2], rules: Rules) -> bool {
    names.iter().all(|name| spec(name).under(rules).is_ok())
}

fn has_kernels(names: [&str; 2], rules: Rules, slices: usize) -> bool {
    let specs = names.map(|name| spec(name).under(rules));
    matches!(specs, [Ok(first), Ok(second)] if has_vector_form(&first, &second, slices))
}

fn vector_engines() -> impl Iterator<Item = Engine> {
    Engine::available()
        .into_iter()
        .filter(|&engine| engine != Engine::Plain)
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

/// The patterns are short, or up to the longest.
fn any_turns() -> impl Strategy<Value = Turns> {
    let patterns = prop_oneof!["A[AB]{0,3}B[AB]?", "A[AB]{0,31}B[AB]{0,31}", "A[AB]{62}B"];
    patterns.prop_map(|pattern| pattern.parse().unwrap())
}

fn any_rules() -> impl Strategy<Value = Rules> {
    let goals = prop_oneof![Just(Goal::Most), Just(Goal::Least)];
    let orders = prop_oneof![1 => Just(Turns::ALTERNATE), 2 => any_turns()];
    let head_starts = prop_oneof![
        Just(HeadStart::Fair),
        (-3..=3i64).prop_map(HeadStart::Points),
        (-limits::MAX_HEAD_START..=limits::MAX_HEAD_START).prop_map(HeadStart::Points),
    ];
    let other =
        (any_shape(), goals, orders, head_starts).prop_map(|(shape, goal, turns, head_start)| {
            Rules {
                shape,
                goal,
                turns,
                head_start,
            }
        });
    prop_oneof![1 => any_shape().prop_map(Rules::from), 2 => other]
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
