//! A program of another protocol is named and refused, by a coordinator and by a worker.

use crate::client::Client;
use crate::peer::Peer;
use crate::support::{Cluster, GRID, assert_clean, worker_id};
use cake_proto::broker::topology::{
    PRESENCE_EXCHANGE, ROLL_CALL_EXCHANGE, RUN_LIST_EXCHANGE, worker_queue,
};
use cake_proto::codec::{Message, PROTOCOL};
use cake_tests::{Broker, PATIENCE};
use serde_json::{Value, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A message of protocol 7.
fn foreign(kind: u8, body: &Value) -> Vec<u8> {
    [&b"CAKE"[..], &[kind, 0, 7], body.to_string().as_bytes()].concat()
}

#[test]
fn a_coordinator_names_each_worker_once_tells_it_so_and_sends_it_no_job() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let submit = cluster.submit(GRID);
    submit.wait_for_log("no worker is attached");
    let peer = Peer::new(&cluster.url);
    let client = Client::new(&cluster.url);
    let mut own = peer.listen(&worker_queue(3));
    for (worker, wants_run_lists) in [("ann", None), ("ann", None), ("bob", Some(3))] {
        // But for its number, this is a presence that the coordinator would act on.
        let presence = json!({
            "worker": worker, "version": "9.9.9", "threads": 1, "group": "plain",
            "offer": {"engines": ["plain"], "bots": [], "languages": [], "suspended": []},
            "held": [], "has_room_for": [], "wants_run_lists": wants_run_lists,
            "period_factor": 1, "leaving": false,
        });
        client.publish(PRESENCE_EXCHANGE, &foreign(b'P', &presence));
    }
    let answer = peer.next_message(&mut own);
    assert!(matches!(answer, Message::RollCall(call) if call.version == VERSION));
    for worker in ["ann", "bob"] {
        let warning = format!(
            "worker {worker} is version 9.9.9 (protocol 7) and cannot work with this coordinator, \
             version {VERSION} (protocol {PROTOCOL})"
        );
        submit.wait_for_log(&warning);
        assert_eq!(submit.stderr().matches(&warning).count(), 1);
    }
    let queues = vhost.queues();
    assert!(
        queues
            .iter()
            .all(|queue| !queue.name.starts_with("cake.jobs.")),
        "{queues:?}"
    );
    cluster.finish(&submit);
}

#[test]
fn a_worker_names_a_coordinator_from_its_lists_or_its_roll_call_and_serves_others() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let worker = cluster.worker();
    let client = Client::new(&cluster.url);
    for _ in 0..3 {
        client.publish(RUN_LIST_EXCHANGE, &foreign(b'L', &json!("any form")));
    }
    client.publish(
        ROLL_CALL_EXCHANGE,
        &foreign(b'C', &json!({"version": "9.9.9"})),
    );
    let ours = format!("cannot work with this worker, version {VERSION} (protocol {PROTOCOL})");
    worker.wait_for_log(&format!(
        "a coordinator is version 9.9.9 (protocol 7) and {ours}"
    ));
    let from_lists = format!("a coordinator speaks protocol 7 and {ours}");
    assert_eq!(worker.stderr().matches(&from_lists).count(), 1);
    let report = assert_clean(cluster.submit(GRID).finish(PATIENCE).json());
    assert_eq!(report["workers"][0]["id"], worker_id(&worker));
}
