//! A broker of three nodes, of which one at a time is away.

use crate::support::{Cluster, assert_bot_run_is_clean, assert_clean, connected};
use cake_tests::{Broker, PATIENCE, SlowBot, binary};

/// One cluster goes through both faults, as it is slow to start.
#[test]
fn work_goes_on_without_the_first_node_and_through_a_rolling_restart() {
    let nodes = Broker::start_cluster();
    let urls = nodes.each_ref().map(Broker::url);

    // Whatever lives on a single node is now on the first.
    let first = Cluster::new(urls[0].clone());
    first.finish(&first.submit(&["--grid", "paper"]));
    nodes[0].kill();
    let second = Cluster::new(urls[1].clone());
    second.finish(&second.submit(&["--grid", "paper"]));

    // Each way to give several addresses, with the dead node first.
    let mut worker = second.sandbox.command(binary("worker"));
    worker.env("CAKE_BROKER", urls.join(" "));
    let worker = connected(second.sandbox.spawn(worker));
    let repeated = ["submit", "--broker", &urls[0], "--broker", &urls[2]];
    assert_clean(second.sandbox.json(&repeated));
    drop(worker);
    let cluster = Cluster::new(urls.join(","));
    // At this pace the run outlasts the restarts.
    let bot = SlowBot::new(1.0);
    let _worker = cluster.worker_with(&[&bot.slow()]);
    let submit = cluster.submit_bot(&bot, "600");
    cluster.wait_for_progress();
    nodes[0].restart();

    // Both programs are on the second node, so they move each time.
    for node in [&nodes[1], &nodes[2], &nodes[0]] {
        node.stop();
        // The first games may be from before the node stopped.
        cluster.wait_for_progress();
        cluster.wait_for_progress();
        node.restart();
    }
    bot.set_game_seconds(0.0);
    assert_bot_run_is_clean(&submit.finish(PATIENCE).json(), &bot, "600");
    assert_eq!(cluster.count("failures"), 0);
}
