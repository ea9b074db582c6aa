//! `Runs` on a local store, and the paths that the manual shows.

use cake_experiment::report::Format;
use cake_experiment::runs::{
    Ending, ErrorKind, LocalRuns, Order, Place, Runs, RunsError, StoreChoice,
};
use cake_experiment::{ResumeOptions, StopToken};
use cake_tests::Sandbox;
use serde_json::{Value, json};

#[expect(
    unused_imports,
    reason = "these paths of docs/library.md must go on compiling"
)]
use cake_experiment::{
    Demand, Error, Executor, Outcome, Progress, Run, RunOptions,
    estimate::Estimate,
    grid::Grid,
    input,
    league::{League, live::Live},
    plan::Plan,
    players::PlayerResolver,
    report::{Report, TuningReport, WorstReport, render},
    request::RunRequest,
    store::{Store, StoreError},
    supervisor::Supervisor,
};

fn runs_in(sandbox: &Sandbox) -> LocalRuns {
    let place = Place {
        threads: Some(2),
        ..Place::default()
    };
    LocalRuns::new(StoreChoice::new(Some(sandbox.db())), place)
}

fn order_of(request: Value) -> Order {
    Order {
        request: serde_json::from_value(request).unwrap(),
        ..Order::default()
    }
}

#[test]
fn a_run_that_is_not_followed_can_be_resumed_to_the_papers_digest() {
    let sandbox = Sandbox::new();
    let runs = runs_in(&sandbox);
    let id = runs
        .submit(&order_of(json!({})), &StopToken::new)
        .unwrap()
        .id;
    assert!(
        runs.status(&id, Format::Table)
            .unwrap()
            .contains("interrupted")
    );
    let resumed = runs.resume(&id, ResumeOptions::default(), &StopToken::new);
    let mut done = 0;
    resumed
        .unwrap()
        .follow(&mut |update| done = update.done)
        .unwrap();
    assert_eq!(done, 8000);
    assert!(
        runs.report(&id, Format::Json)
            .unwrap()
            .contains("e6471a5b34a42fcf")
    );
}

#[test]
fn a_stopped_run_is_an_error_that_names_it() {
    let sandbox = Sandbox::new();
    let runs = runs_in(&sandbox);
    let stop = StopToken::new();
    let started = runs
        .submit(&order_of(json!({"games": 1e12})), &|| stop.clone())
        .unwrap();
    let id = started.id.clone();
    let error = started.follow(&mut |_| stop.stop()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped);
    assert!(
        matches!(error, RunsError::Unfinished { run, ending: Ending::Interrupted } if run == id)
    );
}

#[test]
fn a_refused_order_tells_its_key_and_makes_no_store() {
    let sandbox = Sandbox::new();
    let runs = runs_in(&sandbox);
    let order = order_of(json!({"duel": {"a": "dp", "b": "greedy", "alpha": 2}}));
    let error = runs.submit(&order, &StopToken::new).err().unwrap();
    assert_eq!(
        (error.kind(), error.key()),
        (ErrorKind::BadInput, Some("alpha"))
    );
    assert!(
        error
            .message(cake_experiment::input::OptionStyle::Flag)
            .starts_with("--alpha: ")
    );
    assert!(!sandbox.db().exists());
}
