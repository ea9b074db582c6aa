use super::{config, mutated_text};
use crate::grid::{Grid, GridError, GridFile, TuningOptions};
use crate::plan::Jobs;
use crate::plan::tests::GivesUp;
use crate::players::{NamedFunction, PlayerResolver};
use crate::request::RunRequest;
use crate::tuner::Tuner;
use cake_game::{CakeKind, Shape, Spec, Values, check_cake, play};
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

const REQUESTS: [&str; 3] = [
    r#"{"duel": {"a": "dp", "b": "dfs", "elo1": 2, "by": "margin"}, "cakes": [[3, 1]], "label": "x"}"#,
    r#"{"worst": {"a": "dp", "seat": "second", "budget": 900, "chains": 3}, "slices": 4}"#,
    r#"{"tune": {"a": "mcts:2..9", "against": ["dp"], "target": [0.5], "generations": 2}, "games": 9}"#,
];
const REQUEST_WORDS: &str = "null true [] {} 0 9 - . e9 99999999999 , % .. @bots";

const RANGE_WORDS: &str = ".. : = . - 0 1 e9 e-9 e-400 nan inf 0.1 999999999999999 noisy:0..1:";

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_grid_gives_a_plan_within_the_limits_or_is_bad_input(text in mutated_text(&GRIDS, GRID_WORDS)) {
        let mut resolver = PlayerResolver::default();
        match GridFile::parse(&text).and_then(|file| file.grid().resolve(&mut resolver)) {
            Ok(plan) => {
                prop_assert!((1..=100_000).contains(&plan.cell_count()) && (1..=1_000_000_000_000).contains(&plan.games));
                prop_assert_eq!(Grid::like(&plan).resolve(&mut resolver)?, plan);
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
        let mut options = TuningOptions { strategy, against: vec!["greedy".into()], ..TuningOptions::default() };
        let mut resolver = PlayerResolver::default();
        if is_bot {
            resolver.give_function(&NamedFunction::new("mine", Arc::new(GivesUp)));
            (options.strategy, options.params) = ("mine".into(), vec![param]);
        }
        if let Ok(plan) = Grid::paper().resolve_tuning(&options, &mut resolver) {
            let candidates = Tuner::new(plan.tuning().unwrap(), 1).current_values();
            let mut jobs = Jobs::new(plan, "run");
            jobs.add_candidates(candidates);
            for cell in (0..jobs.known_cells()).step_by(2) {
                let [candidate, _] = jobs.players(cell);
                prop_assert_eq!(resolver.player(&candidate.to_string())?, candidate);
            }
        }
    }

    #[test]
    fn a_request_that_parses_can_be_sent_and_gives_the_same_plan(text in mutated_text(&REQUESTS, REQUEST_WORDS)) {
        if let Ok(request) = serde_json::from_str::<RunRequest>(&text) {
            let sent: RunRequest = serde_json::from_str(&serde_json::to_string(&request)?)?;
            let [here, there] = [request, sent].map(|request| {
                let resolved = request.resolve(None, &mut PlayerResolver::default());
                resolved.map(|resolved| resolved.plan).map_err(|error| error.to_string())
            });
            prop_assert_eq!(here, there);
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
