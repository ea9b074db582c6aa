//! Many runs on one executor.

use crate::*;
use cake_experiment::Nodes;
use cake_tests::Broker;
use std::thread;

/// Plays the paper's grid eight times at once, beside a run that would never end.
fn share(sandbox: &Sandbox, executor: &Executor) -> Vec<Report> {
    let stop = StopToken::new();
    thread::scope(|scope| {
        let endless = scope.spawn(|| {
            let store = Store::open(&sandbox.db()).unwrap();
            let (run, _) = create(
                &store,
                &Grid::paper().games(1 << 39),
                PlayerResolver::default(),
            );
            run.play(executor, &stop, |_| {}).unwrap()
        });
        let paper = || {
            play(
                sandbox,
                executor,
                &Grid::paper().cost_games(0),
                PlayerResolver::default(),
            )
        };
        let runs: Vec<_> = (0..8).map(|_| scope.spawn(paper)).collect();
        let reports: Vec<_> = runs.into_iter().map(|run| run.join()).collect();
        stop.stop();
        assert_eq!(endless.join().unwrap(), Outcome::Stopped);
        let reports: Vec<Report> = reports.into_iter().map(Result::unwrap).collect();
        assert!(reports.iter().all(|report| report.digest == PAPER_DIGEST));
        reports
    })
}

#[test]
fn runs_share_one_pool_of_threads() {
    let reports = share(&Sandbox::new(), &Executor::threads(2).unwrap());
    let pool = &reports[0].workers[0].id;
    assert!(
        reports
            .iter()
            .all(|report| report.workers.len() == 1 && report.workers[0].id == *pool)
    );
}

#[test]
fn runs_share_one_link_to_the_broker_and_take_their_queues_with_them() {
    let (sandbox, vhost) = (Sandbox::new(), Broker::shared_vhost());
    let _worker = sandbox.worker(&vhost.url(), &["--threads", "2"]);
    let executor = Executor::broker(Nodes::parse(&vhost.url(), None).unwrap(), 1).unwrap();
    share(&sandbox, &executor);
    let count = |part: &str| {
        vhost
            .queues()
            .iter()
            .filter(|queue| queue.name.contains(part))
            .count()
    };
    cake_tests::wait_until("the runs' queues are gone", cake_tests::PATIENCE, || {
        count(".run-") + count("cake.results.") == 0
    });
    assert_eq!(count("cake.coordinator."), 1);
}

#[test]
fn each_run_plays_the_bots_of_its_own_file() {
    let (sandbox, executor) = (Sandbox::new(), Executor::threads(1).unwrap());
    let source = std::fs::read_to_string(repo_root().join("examples/bots/greedy.py")).unwrap();
    let digest = |folder: &str, source: &str| {
        sandbox.write(&format!("{folder}/mine.py"), source);
        let file = sandbox.write(
            &format!("{folder}/bots.toml"),
            "[bots.mine]\ncommand = ['python3', 'mine.py']",
        );
        let grid = Grid::paper()
            .first(["mine"])
            .second(["dp"])
            .games(20)
            .batch_games(5);
        play(
            &sandbox,
            &executor,
            &grid,
            PlayerResolver::with_bots_file(file).unwrap(),
        )
        .digest
    };
    let modest = source.replace("max(", "min(");
    let together = thread::scope(|scope| {
        let other = scope.spawn(|| digest("b", &modest));
        [digest("a", &source), other.join().unwrap()]
    });
    assert_ne!(together[0], together[1]);
    assert_eq!(together, [digest("a", &source), digest("b", &modest)]);
}
