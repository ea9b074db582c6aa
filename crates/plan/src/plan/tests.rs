use super::*;
use crate::grid::{Grid, TuningOptions};
use crate::players::{NamedFunction, PlayerResolver};
use crate::tuner::Tuner;
use cake_game::Shape;
use cake_proto::JobKind;
use cake_runner::bots::function::{Function, Turns};
use std::collections::HashSet;
use std::time::Duration;

fn resolve(grid: Grid) -> Plan {
    grid.resolve(&mut PlayerResolver::default()).unwrap()
}

#[test]
fn a_plan_on_cakes_is_the_plan_of_the_same_grid() {
    let cakes = CakeList::from(vec![vec![3, 1, 4], vec![1, 5]]);
    let grid = Grid::paper()
        .first(["dp"])
        .second(["dfs"])
        .shape([Shape::Row]);
    let expected = resolve(grid.piped_cakes(cakes.clone()).seed(9).cost_games(0));
    let players = vec![Player::builtin("dp"), Player::builtin("dfs")];
    let plan = Plan::on_cakes(Shape::Row, Arc::new(cakes), 9, players, vec![[0, 1]]);
    assert_eq!(plan, expected);
}

#[test]
fn a_ticket_is_of_its_own_games_on_any_engine() {
    let grid = || Grid::paper().cakes(vec![vec![3, 1], vec![4]]);
    let ticket = Jobs::new(resolve(grid()), "run").job(0, 0, 0..1).ticket;
    let is_accepted = |grid| Jobs::new(resolve(grid), "run").issued(&ticket);
    assert!(is_accepted(grid().engine(Engine::Plain)));
    assert!(!is_accepted(grid().seed(2)));
    assert!(!is_accepted(grid().shape([Shape::Row])));
    assert!(!is_accepted(grid().first(["random"])));
    assert!(!is_accepted(grid().cakes(vec![vec![3], vec![1, 4]])));
}

/// A function for plans that are never played.
pub(crate) struct GivesUp;

impl Function for GivesUp {
    fn choose(&self, _: Turns) -> Option<(Vec<i64>, Duration)> {
        None
    }
}

#[test]
fn a_tuned_bot_keeps_its_name_and_gets_typed_parameters() {
    let mut resolver = PlayerResolver::default();
    resolver.give_function(&NamedFunction::new("mine", Arc::new(GivesUp)));
    let options = TuningOptions {
        strategy: "mine:edge=0.5".into(),
        against: vec!["dp".into()],
        params: vec!["depth=1..9:1".into()],
        ..TuningOptions::default()
    };
    let plan = Grid::paper()
        .resolve_tuning(&options, &mut resolver)
        .unwrap();
    assert_eq!(plan.subject(), "tune mine:edge=0.5");
    let candidates = Tuner::new(plan.tuning().unwrap(), plan.seed).current_values();
    let mut jobs = Jobs::new(plan.clone(), "run");
    jobs.add_candidates(candidates.clone());
    assert_eq!(jobs.known_cells(), 2 * candidates.len());

    // Cell 3 has the second candidate in the second seat.
    let job = jobs.job(0, 3, 0..1);
    let [opponent, bot] = &job.players;
    assert_eq!(job.kind, JobKind::MirroredGames);
    assert_eq!(*opponent, Player::builtin("dp"));
    assert_eq!(
        (bot.name.as_str(), &bot.kind),
        ("mine", &plan.players[0].kind)
    );
    let params: Vec<_> = bot.params.iter().collect();
    assert_eq!(params, [("depth", candidates[1][0]), ("edge", 0.5)]);
}

#[test]
fn the_final_stage_has_cakes_of_its_own_from_a_users_list() {
    let options = TuningOptions {
        strategy: "lookahead:1..4".into(),
        against: vec!["greedy".into(), "dp".into()],
        ..TuningOptions::default()
    };
    let cakes = Vec::from_iter((0..101).map(|number| vec![number, 1, 2]));
    let grid = Grid::paper().cakes(cakes).games(7);
    let plan = grid.resolve_tuning(&options, &mut Default::default());
    let jobs = Jobs::new(plan.unwrap(), "run");
    let played = |cell: usize| match jobs.job(0, cell, 0..jobs.plan().cell(cell).games).cakes {
        cake_proto::Cakes::Listed(cakes) => cakes,
        generated => panic!("{generated:?}"),
    };
    let last = jobs.plan().cell_count() - 4;
    let searched = HashSet::<_>::from_iter((0..last).flat_map(played));
    let judged = HashSet::<_>::from_iter([last, last + 2].into_iter().flat_map(played));
    assert_eq!((searched.len(), judged.len()), (50, 50));
    assert!(searched.is_disjoint(&judged));
}
