//! The solver, `minimax` and every engine, against a walk of the whole tree under random rules.

use crate::{SEED, any_cake, any_rules, plain_game, seeded, spec, vector_engines};
use cake_game::many::Cakes;
use cake_game::{Batch, Goal, HeadStart, Rules, Shape, VectorEngine, move_losses, solve};
use proptest::prelude::*;

/// The game as the manual defines it. It uses none of the crate's own arithmetic.
struct Tree<'a> {
    cake: &'a [i64],
    is_ring: bool,
    is_least: bool,
    letters: Vec<u8>,
    head_start: i64,
}

impl<'a> Tree<'a> {
    fn new(cake: &'a [i64], rules: Rules) -> Self {
        let mut tree = Tree {
            cake,
            is_ring: rules.shape == Shape::Ring,
            is_least: rules.goal == Goal::Least,
            letters: rules.turns.to_string().into_bytes(),
            head_start: 0,
        };
        tree.head_start = match rules.head_start {
            HeadStart::Points(points) => points,
            HeadStart::Fair => tree.value(&[]),
        };
        tree
    }

    /// It is 1 if the first player makes this move, and -1 if the second does.
    fn side(&self, turn: usize) -> i64 {
        if self.letters[turn % self.letters.len()] == b'A' {
            1
        } else {
            -1
        }
    }

    fn legal(&self, moves: &[usize]) -> Vec<usize> {
        let slices = self.cake.len();
        let is_at_the_gap = |slice: usize| match self.is_ring {
            true => {
                moves.is_empty()
                    || [1, slices - 1]
                        .iter()
                        .any(|step| moves.contains(&((slice + step) % slices)))
            }
            false => {
                (0..slice).all(|other| moves.contains(&other))
                    || (slice + 1..slices).all(|other| moves.contains(&other))
            }
        };
        Vec::from_iter((0..slices).filter(|&slice| !moves.contains(&slice) && is_at_the_gap(slice)))
    }

    /// The margin of the game if both play perfectly after these moves.
    fn value(&self, moves: &[usize]) -> i64 {
        let side = self.side(moves.len());
        let options = self.legal(moves).into_iter();
        let best = options
            .map(|slice| side * self.value(&[moves, &[slice]].concat()))
            .max();
        best.map_or_else(|| self.margin(moves), |best| side * best)
    }

    fn margin(&self, moves: &[usize]) -> i64 {
        let taken = moves.iter().enumerate();
        let lead: i64 = taken
            .map(|(turn, &slice)| self.side(turn) * self.cake[slice])
            .sum();
        (if self.is_least { -lead } else { lead }) - self.head_start
    }

    fn losses(&self, moves: &[usize]) -> Vec<i64> {
        let loss = |turn: usize| {
            assert!(self.legal(&moves[..turn]).contains(&moves[turn]));
            self.side(turn) * (self.value(&moves[..turn]) - self.value(&moves[..=turn]))
        };
        (0..moves.len()).map(loss).collect()
    }

    fn lost(&self, moves: &[usize]) -> [u128; 2] {
        let losses = self.losses(moves);
        [1, -1].map(|side| {
            let own = (0..moves.len()).filter(|&turn| self.side(turn) == side);
            own.map(|turn| losses[turn] as u128).sum()
        })
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_solver_values_every_move_as_the_tree_does(cake in any_cake(9), rules in any_rules(), index: u64) {
        let tree = Tree::new(&cake, rules);
        let solution = solve(&cake, rules);
        let openings = Vec::from_iter(tree.legal(&[]).into_iter().map(|slice| tree.value(&[slice])));
        prop_assert_eq!(solution.rules.head_start, tree.head_start);
        prop_assert_eq!(&solution.openings, &openings);
        prop_assert_eq!(solution.margin(), tree.value(&[]));
        prop_assert_eq!(solution.margin(), tree.value(&[solution.best_opening]));

        // So many cakes at once are solved in vectors.
        let copies = cake.repeat(5);
        let (mut all, mut totals) = (vec![0; 5 * openings.len()], [[0; 2]; 5]);
        Cakes::new(&copies, cake.len(), rules, 0).unwrap().solve(&mut all, &mut totals).unwrap();
        prop_assert_eq!((all, totals), (openings.repeat(5), [solution.totals; 5]));

        let game = plain_game(&cake, rules, ["random"; 2], index);
        let losses = tree.losses(&game.moves);
        prop_assert_eq!(game.margin(), tree.margin(&game.moves));
        for made in [0, cake.len() / 2, cake.len()] {
            prop_assert_eq!(&move_losses(&cake, rules, &game.moves[..made]), &losses[..made]);
        }
    }

    #[test]
    fn the_exact_strategies_lose_nothing(cake in any_cake(9), rules in any_rules(), index: u64) {
        let tree = Tree::new(&cake, rules);
        for name in ["minimax", "perfect", "lookahead:9"] {
            for (seat, names) in [[name, "random"], ["random", name]].into_iter().enumerate() {
                prop_assert_eq!(tree.lost(&plain_game(&cake, rules, names, index).moves)[seat], 0, "{}", name);
            }
        }
    }

    #[test]
    fn every_engine_plays_minimax_and_counts_regret_as_the_tree_does(cake in any_cake(9), rules in any_rules(), index: u64) {
        let tree = Tree::new(&cake, rules);
        for engine in vector_engines() {
            for names in [["minimax", "minimax"], ["minimax", "random"], ["random", "minimax"]] {
                let lanes = VectorEngine::new(engine, names.map(spec).each_ref(), SEED, true);
                let mut lanes = lanes.unwrap().with_moves();
                let outcomes = lanes.play(&Batch::Listed(rules, &[(index, &cake)]), &mut |_| ()).unwrap().clone();
                let [first, second] = outcomes.points(rules)[0];
                let lost = tree.lost(lanes.moves());
                prop_assert_eq!(first - second, tree.margin(lanes.moves()));
                prop_assert_eq!(outcomes.regrets[0].lost, lost);
                prop_assert!(names.iter().zip(lost).all(|(&name, lost)| name == "random" || lost == 0));
            }
        }
    }

    #[test]
    fn perfect_play_draws_every_game_with_a_fair_head_start(cake in any_cake(150), rules in any_rules()) {
        let rules = rules.with_head_start(HeadStart::Fair);
        prop_assert_eq!(plain_game(&cake, rules, ["minimax", "perfect"], 0).winner(), None);
        prop_assert_eq!(plain_game(&cake, rules, ["perfect", "minimax"], 0).winner(), None);
        for engine in vector_engines() {
            let mut lanes = VectorEngine::new(engine, [&spec("minimax"); 2], SEED, false).unwrap();
            let outcomes = lanes.play(&Batch::Listed(rules, &[(0, &cake)]), &mut |_| ()).unwrap();
            let [first, second] = outcomes.points(rules)[0];
            prop_assert_eq!(first, second);
        }
    }
}
