use crate::*;
use cake_experiment::grid::GridError;
use cake_experiment::store::StoreError;
use cake_experiment::{Error, Nodes, ResumeOptions, Wait};
use cake_tests::{Broker, PATIENCE, SlowBot, free_port, wait_until};

#[test]
fn a_run_is_stopped_then_cancelled_then_resumed_to_the_digest_of_the_command_line() {
    let (sandbox, bot, executor) = (
        Sandbox::new(),
        SlowBot::new(f64::INFINITY),
        Executor::threads(1).unwrap(),
    );
    let store = Store::open(&sandbox.db()).unwrap();
    let players =
        PlayerResolver::with_bots_file(bot.slow().strip_prefix("--bots=").unwrap()).unwrap();
    let (run, key) = create(
        &store,
        &Grid::paper().strategies(["greedy", "slow"]).games(5),
        players,
    );
    let resume = || Run::resume(&store, &key, ResumeOptions::default());
    assert!(matches!(
        resume(),
        Err(Error::Store(StoreError::Locked { .. }))
    ));
    assert!(matches!(
        store.find("absent"),
        Err(StoreError::NoSuchRun { .. })
    ));

    let stop = StopToken::new();
    let stopped = run.play(&executor, &stop, |progress| {
        assert!(progress.done < progress.planned && progress.planned == 20);
        if !bot.games_begun().is_empty() {
            stop.stop();
        }
    });
    assert_eq!(stopped.unwrap(), Outcome::Stopped);
    let process = format!("/proc/{}", bot.games_begun()[0]);
    wait_until("the game under way is dropped", PATIENCE, || {
        !std::fs::exists(&process).unwrap()
    });

    let cancelled = resume().unwrap().play(&executor, &StopToken::new(), |_| {
        _ = store.cancel(&key).unwrap()
    });
    assert_eq!(cancelled.unwrap(), Outcome::Cancelled);

    bot.set_game_seconds(0.0);
    let mut last = None;
    let outcome = resume()
        .unwrap()
        .play(&executor, &StopToken::new(), |progress| {
            last = Some(progress.done)
        });
    assert_eq!((outcome.unwrap(), last), (Outcome::Complete, Some(20)));
    let clean = Sandbox::new().json(&[
        "submit",
        "--strategies=greedy,slow",
        "--games=5",
        &bot.quick(),
    ]);
    assert_eq!(Report::load(&store, &key).unwrap().digest, clean["digest"]);
}

#[test]
fn a_grid_reads_no_path_unless_its_caller_does() {
    let [module, cakes] = ["bots/minimax.wasm", "cakes/plain.txt"]
        .map(|file| repo_root().join("examples").join(file));
    let resolve =
        |grid: &Grid, opens| grid.resolve(&mut PlayerResolver::default().open_paths(opens));
    let grid = Grid::paper().strategies([module.to_str().unwrap()]);
    assert!(matches!(
        resolve(&grid, false),
        Err(GridError::Player { .. })
    ));
    assert!(resolve(&grid, true).unwrap().players[0].is_bot());
    assert!(matches!(
        resolve(&Grid::paper().cakes_file(cakes), true),
        Err(GridError::UnreadCakes(_))
    ));
}

#[test]
fn what_a_run_waits_for_is_a_value() {
    let unreachable = Nodes::parse(&format!("amqp://127.0.0.1:{}", free_port()), None).unwrap();
    assert!(matches!(
        Executor::broker(unreachable, 1),
        Err(Error::Broker { .. })
    ));
    let (sandbox, vhost, stop) = (Sandbox::new(), Broker::shared_vhost(), StopToken::new());
    let executor = Executor::broker(Nodes::parse(&vhost.url(), None).unwrap(), 1).unwrap();
    let store = Store::open(&sandbox.db()).unwrap();
    let (run, _) = create(&store, &Grid::paper(), PlayerResolver::default());
    let outcome = run.play(&executor, &stop, |progress| {
        if let Some(wait) = &progress.waiting_for {
            assert_eq!(*wait, Wait::NoWorker);
            stop.stop();
        }
    });
    assert_eq!(outcome.unwrap(), Outcome::Stopped);
}
