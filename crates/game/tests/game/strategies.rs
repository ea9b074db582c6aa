//! What holds of every strategy in the registry, and what theory says of some.

use crate::{SEED, any_cake, any_rules, any_shape, can_play, plain_game, seeded, spec};
use cake_game::{
    CakeKind, GameRegret, IllegalMove, Referee, Rules, Seat, Shape, play, registry, seat_seed,
    solve,
};
use proptest::prelude::*;

fn examples() -> Vec<&'static str> {
    registry().iter().map(|family| family.example).collect()
}

fn any_strategy() -> impl Strategy<Value = &'static str> {
    prop::sample::select(examples())
}

fn any_victim() -> impl Strategy<Value = &'static str> {
    let nested = ["exploit:dp", "exploit:exploit:perfect"];
    let victims = examples()
        .into_iter()
        .chain(nested)
        .filter(|name| spec(name).is_deterministic());
    prop::sample::select(victims.collect::<Vec<_>>())
}

fn seated<'a>(name: &'a str, seat: usize, opponent: &'a str) -> [&'a str; 2] {
    if seat == 0 {
        [name, opponent]
    } else {
        [opponent, name]
    }
}

/// The most points that `seat` can get against `victim`, by trying every way of playing.
fn most_against(victim: &mut dyn cake_game::Strategy, referee: &Referee, seat: usize) -> i64 {
    let position = referee.position();
    if referee.is_over() {
        return referee.rules().points(referee.totals())[seat];
    }
    victim.begin(position.cake(), position.rules(), 0);
    let own_turn = position.turn().index() == seat;
    let moves = if own_turn {
        position.legal().collect()
    } else {
        vec![victim.choose(&position)]
    };
    let outcome = |slice| {
        let mut after = referee.clone();
        after.take(slice).unwrap();
        most_against(victim, &after, seat)
    };
    moves.into_iter().map(outcome).max().unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_game_is_legal_and_depends_only_on_its_seeds(
        names in [any_strategy(), any_strategy()], earlier in any_cake(20), cake in any_cake(20), rules in any_rules(), index: u64,
    ) {
        prop_assume!(can_play(names, rules));
        let game = plain_game(&cake, rules, names, index);
        prop_assert_eq!(game.totals[0] + game.totals[1], cake.iter().sum::<i64>());
        let [mut first, mut second] = names.map(|name| spec(name).build());
        play(&earlier, Shape::Ring, [first.as_mut(), second.as_mut()], [1, 2]).unwrap();
        for (seat, mut used) in Seat::BOTH.into_iter().zip([first, second]) {
            let seed = if spec(names[seat.index()]).is_deterministic() { 99 } else { seat_seed(SEED, index, seat) };
            prop_assert!(game.replay_seat(&cake, seat, used.as_mut(), seed));
        }
    }

    #[test]
    fn the_margin_is_the_value_less_the_regrets(names in [any_strategy(), any_strategy()], cake in any_cake(20), rules in any_rules()) {
        prop_assume!(can_play(names, rules));
        let game = plain_game(&cake, rules, names, 0);
        let lost = GameRegret::of(&cake, rules, &game.moves).lost.map(|lost| lost as i64);
        prop_assert_eq!(game.margin(), solve(&cake, rules).margin() - lost[0] + lost[1]);
    }

    #[test]
    fn nobody_beats_minimaxs_guarantee(opponent in any_strategy(), seat in 0..2usize, cake in any_cake(20), rules in any_rules()) {
        prop_assume!(can_play([opponent; 2], rules));
        let game = plain_game(&cake, rules, seated("minimax", seat, opponent), 0);
        prop_assert!(game.points()[seat] >= game.rules.points(solve(&cake, rules).totals)[seat]);
        prop_assert_eq!(GameRegret::of(&cake, rules, &game.moves).lost[seat], 0);
    }

    #[test]
    fn nothing_takes_more_than_exploit(victim in any_victim(), seat in 0..2usize, cake in any_cake(11), rules in any_rules()) {
        prop_assume!(can_play([victim; 2], rules));
        let game = plain_game(&cake, rules, seated(&format!("exploit:{victim}"), seat, victim), 0);
        let most = most_against(spec(victim).build().as_mut(), &Referee::new(&cake, rules), seat);
        prop_assert_eq!(game.points()[seat], most);
    }

    #[test]
    fn parity_moving_first_never_loses_an_even_cake(opponent in any_strategy(), mut cake in any_cake(20), shape in any_shape(), goal in "most|least") {
        let rules = Rules { goal: goal.parse().unwrap(), ..shape.into() };
        cake.resize(cake.len().next_multiple_of(2), 1);
        prop_assert!(plain_game(&cake, rules, ["parity", opponent], 0).margin() >= 0);
    }

    #[test]
    fn extreme_arguments_give_a_simpler_strategy(seat in 0..2usize, cake in any_cake(20), rules in any_rules()) {
        for pair in [["lookahead:1", "greedy"], ["lookahead:20", "minimax"], ["noisy:0:dp", "dp"]] {
            let [a, b] = pair.map(|name| plain_game(&cake, rules, seated(name, seat, "random"), 0));
            prop_assert_eq!(a, b);
        }
    }
}

fn cakes(slices: usize, games: u64) -> impl Iterator<Item = (u64, Vec<i64>)> {
    let kind = CakeKind::new(Shape::Ring, slices, "uniform:1..100".parse().unwrap()).unwrap();
    (0..games).map(move |game| (game, kind.cake(SEED, game)))
}

#[test]
fn more_thought_and_less_noise_win_more() {
    for ladder in [
        ["mcts:2", "mcts:10", "mcts:1000"],
        ["noisy:1:minimax", "noisy:0.3:minimax", "noisy:0.02:minimax"],
    ] {
        let wins = ladder.map(|name| {
            let won = |(index, cake): &(u64, Vec<i64>)| {
                plain_game(cake, Shape::Ring, [name, "greedy"], *index).margin() > 0
            };
            cakes(10, 200).filter(won).count()
        });
        assert!(
            wins[0] + 10 < wins[1] && wins[1] + 10 < wins[2] && wins[2] > 180,
            "{ladder:?} {wins:?}"
        );
    }
}

#[test]
fn mcts_searches_the_real_game() {
    for rules in [
        "ring least AB fair",
        "row most ABBA fair",
        "ring least AABBB fair",
    ] {
        let rules: Rules = rules.parse().unwrap();
        // It must hold a draw against perfect play, and so needs the head start, the goal and the turns.
        let held = ["mcts:3000", "mcts:2"].map(|name| {
            let holds = |(index, cake): &(u64, Vec<i64>)| {
                plain_game(cake, rules, ["minimax", name], *index).margin() == 0
            };
            cakes(8, 100).filter(holds).count()
        });
        assert!(held[0] >= 90 && held[1] <= 70, "{rules} {held:?}");
    }
}

/// Stored runs are replayed from their seeds, so no change may move these.
#[test]
fn the_games_of_a_seed_are_pinned() {
    let pinned = [
        ("random", 2736528640),
        ("parity", 3536365294),
        ("lookahead:4", 2744779106),
        ("exploit:greedy", 3736560634),
        ("mcts:100", 1264993860),
        ("noisy:0.1:minimax", 449706368),
        ("perfect", 241927972),
    ];
    let fingerprint = |name| {
        let moves = cakes(15, 50).flat_map(|(index, cake)| {
            let with_ties: Vec<_> = cake.iter().map(|value| value / 10).collect();
            plain_game(&with_ties, Shape::Ring, [name; 2], index).moves
        });
        moves.fold(0u32, |hash, slice| {
            hash.wrapping_mul(31).wrapping_add(slice as u32)
        })
    };
    assert_eq!(pinned.map(|(name, _)| (name, fingerprint(name))), pinned);
}

#[test]
fn every_family_is_documented_and_its_example_is_canonical() {
    let page = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/strategies.md"
    ))
    .unwrap();
    for family in registry() {
        assert!(
            page.contains(&format!("\n| `{}` |", family.syntax)),
            "{}",
            family.name
        );
        let example = spec(family.example);
        assert_eq!(
            (example.family(), &*example.to_string()),
            (family.name, family.example)
        );
    }
}

#[test]
fn the_referee_refuses_an_illegal_move_and_carries_on() {
    let mut referee = Referee::new(&[3, 1, 4, 1], Shape::Ring);
    assert!(referee.take(4).is_err());
    referee.take(3).unwrap();
    for slice in [1, 3, usize::MAX] {
        assert_eq!(
            referee.take(slice),
            Err(IllegalMove {
                seat: Seat::Second,
                slice
            })
        );
    }
    assert!(referee.position().legal().eq([0, 2]));
    [2, 0, 1]
        .into_iter()
        .try_for_each(|slice| referee.take(slice))
        .unwrap();
    assert!(referee.is_over() && (0..4).all(|slice| referee.take(slice).is_err()));
    assert_eq!(referee.totals(), [4, 5]);
}
