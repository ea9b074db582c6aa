use crate::rig::{GRID, Rig};
use cake_tests::{Broker, PATIENCE, Process, Signal, wait_until};
use std::time::Duration;

fn wait_for_more(process: &Process, text: &str, action: impl FnOnce()) {
    let before = process.stderr().matches(text).count();
    action();
    wait_until(text, PATIENCE, || {
        process.stderr().matches(text).count() > before
    });
}

/// One node and one run go through all three, as a node is slow to start.
#[test]
fn the_broker_is_killed_then_frozen_then_comes_back_empty() {
    let broker = Broker::start();
    let rig = Rig::new(format!("{}?heartbeat=3", broker.url()));
    let worker = rig.faulty("slow");
    // Twice the usual grid's batches, to outlast three outages.
    let submit = rig.submit(&[&GRID[..2], &["--batch-games", "5"]].concat());
    rig.wait_for_progress();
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
        rig.wait_for_progress();
    }
    rig.finish(&submit);
    assert_eq!(rig.count("failures"), 0);

    // A frozen broker holds nobody hostage.
    broker.freeze();
    worker.signal(Signal::TERM);
    let refused = rig.on_broker(&["submit"]);
    assert_eq!(worker.wait(Duration::from_secs(10)), 0);
    assert_eq!(refused.wait(PATIENCE), 3);
    broker.thaw();
}

#[test]
fn a_worker_moves_to_a_spare_queue_if_its_own_cannot_be_used() {
    let vhost = Broker::shared_vhost();
    let rig = Rig::new(vhost.url());
    let engine = cake_game::Engine::available().pop().unwrap();
    let queue = cake_proto::broker::topology::jobs_queue(&engine.to_string());
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let connection = lapin::Connection::connect(&rig.url, Default::default())
            .await
            .unwrap();
        let durable = lapin::options::QueueDeclareOptions::durable();
        let channel = connection.create_channel().await.unwrap();
        channel
            .queue_declare(queue.as_str().into(), durable, Default::default())
            .await
            .unwrap();
    });
    rig.finish(&rig.submit(GRID));
    assert!(
        vhost
            .queues()
            .iter()
            .any(|made| made.name == format!("{queue}.spare-1"))
    );
}
