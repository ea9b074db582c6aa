use crate::client::Client;
use crate::support::{Cluster, GRID, assert_clean, wait_for_more};
use cake_tests::{Broker, PATIENCE, Signal, wait_until};

/// One node and one run go through all three, as a node is slow to start.
#[test]
fn the_broker_is_killed_then_frozen_then_comes_back_empty() {
    let broker = Broker::start();
    let cluster = Cluster::new(format!("{}?heartbeat=3", broker.url()));
    let worker = cluster.faulty("slow");
    // Twice the usual grid's batches, to outlast three outages.
    let submit = cluster.submit(&[&GRID[..2], &["--batch-games", "5"]].concat());
    cluster.wait_for_progress();
    let outages: [[&dyn Fn(); 2]; 3] = [
        [&|| broker.kill(), &|| broker.restart()],
        [&|| broker.freeze(), &|| broker.thaw()],
        [&|| broker.wipe(), &|| broker.restart()],
    ];
    for [begin, end] in outages {
        wait_for_more(&worker, "cannot reach the broker", || {
            wait_for_more(&submit, "lost the broker", begin)
        });
        wait_for_more(&worker, "ready for jobs", || {
            wait_for_more(&submit, "connected to the broker again", end)
        });
        cluster.wait_for_progress();
    }
    cluster.finish(&submit);
    assert_eq!(cluster.count("failures"), 0);

    // Both programs end while the broker is still frozen.
    broker.freeze();
    worker.signal(Signal::TERM);
    let refused = cluster.on_broker(&["submit"]);
    assert_eq!(worker.wait(PATIENCE), 0);
    assert_eq!(refused.wait(PATIENCE), 3);
    broker.thaw();
}

#[test]
fn deleted_exchanges_are_declared_and_bound_again() {
    for exchange in ["cake.presence", "cake.roll-call", "cake.runs"] {
        let cluster = Cluster::new(Broker::shared_vhost().url());
        let (first, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
        cluster.wait_for_progress();
        Client::new(&cluster.url).delete_exchange(exchange);
        drop(first);
        submit.wait_for_log("no worker is attached");
        // The coordinator must hear of a worker that it has never met.
        let _second = cluster.worker();
        assert_clean(submit.finish(PATIENCE).json());

        Client::new(&cluster.url).delete_exchange(exchange);
        assert_clean(cluster.submit(GRID).finish(PATIENCE).json());
    }
}

#[test]
fn a_run_outlives_the_deletion_of_every_queue_that_an_operator_can_delete() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let (_worker, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
    cluster.wait_for_progress();
    for queue in vhost.queues() {
        Client::new(&cluster.url).try_to_delete_queue(&queue.name);
    }
    // More than the worker can have held.
    let games = cluster.count("games");
    wait_until("the same worker plays on", PATIENCE, || {
        cluster.count("games") > games + 100
    });
    cluster.finish(&submit);
    assert_eq!(cluster.count("failures"), 0);
}
