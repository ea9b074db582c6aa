use super::{config, mutated_text};
use crate::grid::{Grid, GridError, GridFile, TuningOptions};
use crate::plan::Plan;
use crate::players::{NamedFunction, PlayerResolver};
use crate::tuner::Tuner;
use cake_game::{CakeKind, Shape, Spec, Values, check_cake, play};
use cake_runner::bots::function::{Function, Turns};
use proptest::prelude::*;
use std::sync::Arc;

const GRIDS: [&str; 3] = [
    "# A comment\nstrategies = ['greedy', 'dfs']\nshape = 'ring'\nslices = 32\nvalues = 'uniform:1..100'\ngames = 500\nseed = 1\n",
    "first = ['mcts:9', 'noisy:0.5:dp']\nsecond = 'perfect,random'\nslices = ['3..9:2', 0x10]\nshape = ['row', 'ring']\n",
    "values = ['normal:0:1', 'permutation']\nprecision = 0.5\ngames = 1e6\nregret = true\nengine = 'plain'\nbatch_games = 3\ncost-games = 0\n",
];
const GRID_WORDS: &str = "= [ ] { } \" ' ''' , . .. : # \\ - + _ 0 1e12 9999999999999999999999 nan inf 1979-05-27 true @bots slices [[a]]";
const NAMES: [&str; 6] = [
    "greedy",
    "lookahead:3",
    "exploit:exploit:parity",
    "mcts:20",
    "noisy:0.25:exploit:dfs",
    "noisy:1:noisy:0:perfect",
];
const NAME_WORDS: &str = ": exploit: noisy:0.5: lookahead: mcts: dp minimax random 0 1 -0 . + e9 e-400 nan 18446744073709551616";
const DISTRIBUTIONS: [&str; 4] = [
    "uniform:-5..100",
    "normal:50:1.5",
    "exponential:7",
    "permutation",
];

const RANGE_WORDS: &str = ".. : = . - 0 1 e9 e-9 e-400 nan inf 0.1 999999999999999 noisy:0..1:";

struct Silent;

impl Function for Silent {
    fn choose(&self, _: Turns) -> Option<(Vec<i64>, std::time::Duration)> {
        None
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_grid_gives_a_plan_within_the_limits_or_is_bad_input(text in mutated_text(&GRIDS, GRID_WORDS)) {
        let mut resolver = PlayerResolver::default();
        match GridFile::parse(&text).and_then(|file| file.grid().resolve(&mut resolver)) {
            Ok(plan) => {
                prop_assert!((1..=100_000).contains(&plan.cell_count()) && (1..=1_000_000_000_000).contains(&plan.games));
                prop_assert_eq!(serde_json::from_str::<Plan>(&serde_json::to_string(&plan)?)?, plan);
            }
            Err(GridError::File { line, .. }) => prop_assert!((1..=text.lines().count()).contains(&line)),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }

    #[test]
    fn any_ranges_give_candidates_that_can_play_or_are_bad_input(
        strategy in mutated_text(&["noisy:0..1:lookahead:1..4", "mcts:2..9"], RANGE_WORDS),
        param in mutated_text(&["edge=-1.5..2", "depth=1..6:1"], RANGE_WORDS),
        is_bot: bool,
    ) {
        let mut options = TuningOptions::default();
        (options.strategy, options.against) = (strategy, vec!["greedy".into()]);
        let mut resolver = PlayerResolver::default();
        if is_bot {
            resolver.give_function(&NamedFunction::new("mine", Arc::new(Silent)));
            (options.strategy, options.params) = ("mine".into(), vec![param]);
        }
        if let Ok(plan) = Grid::paper().resolve_tuning(&options, &mut resolver) {
            prop_assert_eq!(&serde_json::from_str::<Plan>(&serde_json::to_string(&plan)?)?, &plan);
            for name in Tuner::new(plan.tuning().unwrap(), 1).current_names() {
                prop_assert_eq!(resolver.player(&name)?.name().to_owned(), name);
            }
        }
    }

    #[test]
    fn a_grid_comes_back_from_json(text in mutated_text(&GRIDS, GRID_WORDS)) {
        if let Ok(file) = GridFile::parse(&text) {
            prop_assert_eq!(&serde_json::from_str::<Grid>(&serde_json::to_string(file.grid())?)?, file.grid());
        }
    }

    #[test]
    fn a_strategy_that_parses_keeps_its_name_and_plays(text in mutated_text(&NAMES, NAME_WORDS)) {
        if let Ok(spec) = text.parse::<Spec>() {
            prop_assert_eq!(spec.to_string().parse(), Ok(spec.clone()));
            if spec.estimated_nanos(5) < 1e6 {
                prop_assert!(play(&[3, -1, 4, 1, 5], Shape::Ring, [spec.build().as_mut(), spec.build().as_mut()], [1, 2]).is_ok());
            }
        }
    }

    #[test]
    fn a_distribution_that_parses_keeps_its_name_and_the_limits(text in mutated_text(&DISTRIBUTIONS, &format!("{NAME_WORDS} .. 99999999999")), seed: u64) {
        if let Ok(values) = text.parse::<Values>() {
            prop_assert_eq!(values.to_string().parse(), Ok(values));
            prop_assert_eq!(check_cake(&CakeKind::new(Shape::Ring, 9, values)?.cake(seed, 0)), Ok(()));
        }
    }
}
