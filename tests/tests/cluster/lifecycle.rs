use crate::support::{Cluster, GRID, assert_clean};
use cake_tests::{Broker, PATIENCE, Signal, Vhost, wait_until};

const ENDLESS: &[&str] = &["--games", "1000000000000", "--batch-games", "50"];

fn wait_until_tidy(vhost: &Vhost) {
    wait_until("no job and no results queue is left", PATIENCE, || {
        vhost
            .queues()
            .iter()
            .all(|queue| queue.messages == 0 && !queue.name.starts_with("cake.results."))
    });
}

#[test]
fn the_cluster_gives_the_local_report_and_leaves_nothing_behind() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let worker = cluster.sandbox.worker(
        &cluster.url,
        &["--log-format", "json", "--log-level", "debug"],
    );
    let report = assert_clean(cluster.submit(&["--grid", "paper"]).finish(PATIENCE).json());
    let local = cluster.sandbox.json(&["submit"]);
    assert_eq!(report["ranking"][0]["score"], local["ranking"][0]["score"]);
    assert!(
        report["cells"][0]["seats"][0]["plain"]["cpu_seconds_per_game"]
            .as_f64()
            .unwrap()
            > 0.0
    );
    let lines: Vec<serde_json::Value> = worker
        .stderr()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        lines
            .iter()
            .any(|line| line["run"] == report["run"] && line["batch"].is_u64())
    );
    wait_until_tidy(&vhost);
    wait_until("the idle worker has no queue of jobs", PATIENCE, || {
        let queues = vhost.queues();
        queues
            .iter()
            .all(|queue| !queue.name.starts_with("cake.jobs."))
    });
}

#[test]
fn the_cluster_gives_the_local_digest_under_other_rules() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let _worker = cluster.worker_with(&["--accept-bots"]);
    let bot = "def choose(turn):\n    return turn.legal[(turn.head_start + sum(turn.mine) + turn.first_turn) % 2]\n";
    cluster.sandbox.write("mine.py", bot);
    let grid = "--strategies greedy,minimax,mcts:5,mine.py --slices 9 --games 40 --batch-games 25 --regret \
        --goal most,least --turns AB,ABBA --head-start 7,fair";
    let grid = Vec::from_iter(grid.split_whitespace());
    let there = cluster.submit(&grid).finish(PATIENCE).json();
    let here = cluster.sandbox.json(&[&["submit"], &grid[..]].concat());
    assert_eq!(there["games"], 8 * 16 * 40);
    assert_eq!(there["digest"], here["digest"]);
    assert_eq!(there["fairness"], here["fairness"]);
}

#[test]
fn a_duel_ends_at_the_same_cake_as_it_does_locally_even_if_cancelled_and_resumed() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let duel = ["duel", "greedy", "dp"];
    let (_slow, begun) = (cluster.faulty("slow"), cluster.on_broker(&duel));
    begun.wait_for_log("INFO run ");
    cluster.wait_for_progress();
    cluster.sandbox.run(&["cancel", "last"]).success();
    let cancelled = begun.finish(PATIENCE);
    assert!(
        cancelled.code == 1 && cancelled.stdout.contains("inconclusive"),
        "{}",
        cancelled.stdout
    );
    let _quick = cluster.worker();
    let remote = cluster
        .on_broker(&["resume", "last"])
        .finish(PATIENCE)
        .json();
    let local = cluster.sandbox.json(&duel);
    for key in ["verdict", "cakes", "pentanomial", "digest"] {
        assert!(!local[key].is_null() && remote[key] == local[key], "{key}");
    }
}

#[test]
fn a_small_run_gets_its_turn_beside_an_endless_one_which_is_then_cancelled() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let (_worker, endless) = (cluster.faulty("slow"), cluster.submit(ENDLESS));
    cluster.wait_for_progress();
    let run = cluster.status()["run"].as_str().unwrap().to_owned();
    assert_clean(cluster.submit(&["--grid", "paper"]).finish(PATIENCE).json());
    assert_eq!(
        cluster.sandbox.json(&["cancel", &run])["status"],
        "cancelled"
    );
    assert_eq!(endless.wait(PATIENCE), 1);
    wait_until_tidy(&vhost);
}

#[test]
fn an_abandoned_run_leaves_nothing_behind() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let (worker, submit) = (cluster.faulty("slow"), cluster.submit(ENDLESS));
    cluster.wait_for_progress();
    submit.signal(Signal::KILL);
    worker.wait_for_log("nobody waits for these results");
    wait_until_tidy(&vhost);
}

#[test]
fn without_a_worker_submit_says_so_and_queues_nothing() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let submit = cluster.submit(GRID);
    submit.wait_for_log("no worker is attached");
    assert!(vhost.queues().iter().all(|queue| queue.messages == 0));
    cluster.finish(&submit);
}
