//! Every vector engine that the CPU has, against the plain one.

use crate::{SEED, any_rules, has_kernels, plain_game, seeded, spec, vector_engines};
use cake_game::{
    Batch, CakeKind, Engine, GameRegret, Rules, Shape, VectorEngine, has_vector_form, limits, many,
    registry,
};
use proptest::prelude::*;
use std::io::Write;

const VECTOR_FORMS: [&str; 15] = [
    "greedy",
    "dfs",
    "dp",
    "minimax",
    "random",
    "parity",
    "lookahead:2",
    "lookahead:5",
    "lookahead:33",
    "exploit:greedy",
    "noisy:0.1:minimax",
    "noisy:0.5:dfs",
    "noisy:0.9:lookahead:3",
    "noisy:0:parity",
    "noisy:1:greedy",
];

fn check(batch: &Batch, names: [&str; 2]) {
    let (rules, cakes): (Rules, Vec<(u64, Vec<i64>)>) = match batch {
        Batch::Generated(kind, games) => (
            kind.rules(),
            games
                .clone()
                .map(|game| (game, kind.cake(SEED, game)))
                .collect(),
        ),
        Batch::Listed(rules, games) => (
            *rules,
            games
                .iter()
                .map(|(game, cake)| (*game, cake.to_vec()))
                .collect(),
        ),
    };
    let games: Vec<_> = cakes
        .iter()
        .map(|(index, cake)| plain_game(cake, rules, names, *index))
        .collect();
    let regret = |((_, cake), game): (&(u64, Vec<i64>), &cake_game::Game)| {
        GameRegret::of(cake, rules, &game.moves)
    };
    let regrets: Vec<_> = cakes.iter().zip(&games).map(regret).collect();
    let totals: Vec<_> = games.iter().map(|game| game.totals).collect();
    let points: Vec<_> = games.iter().map(|game| game.points()).collect();
    let moves: Vec<_> = games.iter().flat_map(|game| game.moves.clone()).collect();
    // Regret needs wider lanes sooner, so the edges differ with and without it.
    for (engine, regret) in vector_engines().flat_map(|engine| [(engine, false), (engine, true)]) {
        let mut lanes = VectorEngine::new(engine, names.map(spec).each_ref(), SEED, regret)
            .unwrap()
            .with_moves();
        let outcomes = lanes.play(batch, &mut |_| ()).unwrap();
        assert_eq!(outcomes.totals, totals, "{engine} {names:?} {batch:?}");
        assert_eq!(
            *outcomes.points(rules),
            points,
            "{engine} {names:?} {batch:?}"
        );
        assert_eq!(
            outcomes.regrets,
            regrets[..if regret { regrets.len() } else { 0 }],
            "{engine} {names:?} {batch:?}"
        );
        assert_eq!(lanes.moves(), moves, "{engine} {names:?} {batch:?}");
    }
}

fn generated(rules: impl Into<Rules>, slices: usize, values: &str) -> CakeKind {
    CakeKind::new(rules, slices, values.parse().unwrap()).unwrap()
}

/// Rules, and two strategies that have kernels for them.
fn any_matchup() -> impl Strategy<Value = (Rules, [&'static str; 2])> {
    any_rules().prop_flat_map(|rules| {
        let names = VECTOR_FORMS
            .into_iter()
            .filter(|&name| has_kernels([name; 2], rules, 32));
        (
            Just(rules),
            prop::array::uniform2(prop::sample::select(Vec::from_iter(names))),
        )
    })
}

/// Cakes of one size whose values, taken as positive, add up to just about what a lane holds.
fn cakes_at_a_lane_edge() -> impl Strategy<Value = Vec<Vec<i64>>> {
    let edges = vec![1 << 14, 1 << 15, 1 << 30, 1 << 31, limits::MAX_VALUE];
    let signs = prop::sample::select(vec![[1, 1], [-1, -1], [1, -1]]);
    (prop::sample::select(edges), -1..=0i64, 1..12usize, signs).prop_flat_map(
        |(edge, past, slices, signs)| {
            let cake = move |shares: Vec<(i64, bool)>| {
                let (weight, sum) = (
                    edge + past,
                    shares.iter().map(|share| share.0).sum::<i64>().max(1),
                );
                let mut cake: Vec<i64> =
                    shares.iter().map(|share| weight * share.0 / sum).collect();
                cake[0] += weight - cake.iter().sum::<i64>();
                cake.iter()
                    .zip(shares)
                    .map(|(value, share)| value * signs[usize::from(share.1)])
                    .collect()
            };
            prop::collection::vec(
                prop::collection::vec((0..3i64, any::<bool>()), slices).prop_map(cake),
                1..20,
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn generated_cakes_give_the_same_games(
        (rules, names) in any_matchup(),
        slices in 1..70usize,
        values in prop::sample::select(vec![
            "uniform:1..100", "uniform:0..1", "uniform:-3..3", "uniform:5..5", "uniform:-500..500",
            "uniform:1..65536", "uniform:0..65536", "uniform:1..1000000", "uniform:1..4294967295",
            "uniform:0..4294967295", "uniform:-100000000000..100000000000",
            "uniform:99999999990..100000000000", "normal:0:20", "exponential:50", "permutation",
            "normal:50:15", "normal:-0.5:0", "normal:2.5:1e-15", "normal:0:1e10", "normal:9e10:3",
            "exponential:0.3", "exponential:2e9",
        ]),
        first in prop_oneof![0..100u64, 0..1_000_000_000_000u64],
        games in 1..70u64,
    ) {
        check(&Batch::Generated(&generated(rules, slices, values), first..first + games), names);
    }

    #[test]
    fn sums_at_the_edge_of_a_lane_do_not_overflow((rules, names) in any_matchup(), cakes in cakes_at_a_lane_edge()) {
        let games: Vec<_> = (0..).step_by(3).zip(cakes.iter().map(Vec::as_slice)).collect();
        check(&Batch::Listed(rules, &games), names);
    }
}

#[test]
fn every_pair_agrees_on_small_cakes_and_around_the_papers_size() {
    for names in VECTOR_FORMS
        .iter()
        .flat_map(|&first| VECTOR_FORMS.map(|second| [first, second]))
    {
        for slices in [1, 2, 3, 4, 5, 16, 17, 32, 33] {
            for shape in [Shape::Ring, Shape::Row] {
                check(
                    &Batch::Generated(&generated(shape, slices, "uniform:-1..3"), 0..12),
                    names,
                );
            }
        }
    }
}

#[test]
fn greedy_tells_slices_apart_at_the_edges_of_a_byte() {
    for values in [
        "125..127",
        "126..129",
        "254..257",
        "-128..-126",
        "-130..-127",
        "-128..127",
    ] {
        let kind = generated(Shape::Ring, 12, &format!("uniform:{values}"));
        check(&Batch::Generated(&kind, 0..40), ["greedy"; 2]);
    }
}

#[test]
fn large_cakes_and_long_batches_agree() {
    for names in [
        ["random", "dp"],
        ["dfs", "random"],
        ["minimax", "minimax"],
        ["parity", "lookahead:5"],
        ["noisy:0.95:greedy", "noisy:0.5:minimax"],
    ] {
        check(
            &Batch::Generated(&generated(Shape::Ring, 300, "uniform:1..1000"), 0..3),
            names,
        );
    }
    let games = VectorEngine::games_at_once(9) as u64 + 5;
    check(
        &Batch::Generated(&generated(Shape::Ring, 9, "uniform:1..9000"), 0..games),
        ["random", "dp"],
    );
}

#[test]
fn millions_of_rounded_slices_are_those_of_the_cake_function() {
    for values in [
        "normal:50:15",
        "normal:-7:3e8",
        "exponential:50",
        "exponential:1e9",
    ] {
        let (kind, mut made) = (generated(Shape::Ring, 8, values), vec![0; 1 << 20]);
        many::generate(&kind, SEED, 0, &mut made);
        for (game, cake) in (0..).zip(made.chunks(8)) {
            assert_eq!(cake, kind.cake(SEED, game), "{values}");
        }
    }
}

#[test]
fn the_registry_knows_which_strategies_have_a_vector_form() {
    for family in registry() {
        let example = spec(family.example);
        for slices in [1, 2, 32, 64] {
            assert_eq!(
                has_vector_form(&example, &spec("greedy"), slices),
                family.has_vector_form,
                "{example}"
            );
        }
        let tested = VECTOR_FORMS
            .iter()
            .any(|name| spec(name).family() == family.name);
        assert_eq!(tested, family.has_vector_form, "{example}");
    }
    assert!(
        !has_vector_form(&spec("greedy"), &spec("greedy"), 2000),
        "the plain engine is the faster"
    );
    for name in [
        "noisy:0.1:random",
        "noisy:0.1:noisy:0.1:dp",
        "noisy:0.1:perfect",
    ] {
        assert!(!has_vector_form(&spec(name), &spec("dp"), 32), "{name}");
    }
    assert!(
        !has_vector_form(&spec("dp"), &spec("dp"), 5000),
        "past the memory budget"
    );
}

#[test]
fn a_batch_that_lanes_cannot_hold_is_refused() {
    let mut lanes = VectorEngine::new(Engine::Auto, [&spec("dp"); 2], SEED, false).unwrap();
    for games in [
        &[(0, &[1, 2][..]), (1, &[1])][..],
        &[(0, &[])],
        &[(0, &[1; 5000])],
    ] {
        assert!(
            lanes
                .play(&Batch::Listed(Rules::default(), games), &mut |_| ())
                .is_err()
        );
    }
}

#[test]
fn with_other_turns_every_kernel_but_paritys_plays() {
    let rules: Rules = "ring most ABBA 0".parse().unwrap();
    for name in VECTOR_FORMS {
        assert_eq!(
            has_kernels([name; 2], rules, 32),
            !name.contains("parity"),
            "{name}"
        );
    }
    let kind = generated(rules, 8, "uniform:1..9");
    let mut lanes = VectorEngine::new(Engine::Auto, [&spec("parity"); 2], SEED, false).unwrap();
    assert!(
        lanes
            .play(&Batch::Generated(&kind, 0..4), &mut |_| ())
            .is_err()
    );
}

#[test]
fn with_other_turns_every_strategy_agrees_on_small_cakes() {
    for rules in [
        "ring most ABBA 0",
        "row least AAB 1",
        "ring least AAABB fair",
        "ring most ABB 0",
    ] {
        for name in VECTOR_FORMS
            .into_iter()
            .filter(|name| !name.contains("parity"))
        {
            for slices in 1..=9 {
                let kind = generated(rules.parse::<Rules>().unwrap(), slices, "uniform:-1..3");
                check(&Batch::Generated(&kind, 0..40), [name; 2]);
            }
        }
    }
}

#[test]
fn an_engine_runs_if_and_only_if_the_cpu_has_it() {
    for engine in [Engine::Portable, Engine::Avx2, Engine::Avx512] {
        let built = VectorEngine::new(engine, [&spec("dp"); 2], SEED, false);
        assert_eq!(built.is_ok(), engine.is_available());
        if built.is_err() {
            // Written past the test harness, which would swallow it.
            writeln!(
                std::io::stderr(),
                "NOT TESTED: this CPU cannot run the {engine} engine"
            )
            .unwrap();
        }
    }
}
