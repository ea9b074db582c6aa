//! `cake-experiment` as another program uses it.

mod estimates;
mod interface;
mod runs;
mod sharing;

use cake_experiment::grid::Grid;
use cake_experiment::players::PlayerResolver;
use cake_experiment::report::Report;
use cake_experiment::store::{RunKey, Store};
use cake_experiment::{Executor, Outcome, Run, RunOptions, StopToken};
use cake_tests::{Sandbox, repo_root};

const PAPER_DIGEST: &str = "e6471a5b34a42fcf";

fn create<'a>(store: &'a Store, grid: &Grid, mut players: PlayerResolver) -> (Run<'a>, RunKey) {
    let plan = grid.resolve(&mut players).unwrap();
    let run = Run::create(store, plan, &players, RunOptions::default()).unwrap();
    let key = run.key().clone();
    (run, key)
}

fn play(sandbox: &Sandbox, executor: &Executor, grid: &Grid, players: PlayerResolver) -> Report {
    let store = Store::open(&sandbox.db()).unwrap();
    let (run, key) = create(&store, grid, players);
    let outcome = run.play(executor, &StopToken::new(), |_| {});
    assert_eq!(outcome.unwrap(), Outcome::Complete);
    Report::load(&store, &key).unwrap()
}

#[test]
fn the_manual_shows_the_doc_test() {
    let read = |file| std::fs::read_to_string(repo_root().join(file)).unwrap();
    let (manual, source) = (
        read("docs/library.md"),
        read("crates/experiment/src/lib.rs"),
    );
    let shown = manual.split("```").nth(1).unwrap().lines().skip(1);
    let tested = source.split("```").nth(1).unwrap().lines();
    let tested = tested
        .filter_map(|line| line.strip_prefix("//!"))
        .map(str::trim);
    let tested: Vec<&str> = tested.filter(|line| !line.starts_with('#')).collect();
    assert_eq!(
        shown.collect::<Vec<_>>().join("\n"),
        tested.join("\n").trim()
    );
}
