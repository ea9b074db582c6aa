//! On a large cluster, lists and announcements come less often.

use crate::peer::{Peer, presence_of};
use crate::support::{Cluster, GRID};
use cake_proto::broker::topology::{PRESENCE_EXCHANGE, RUN_LIST_EXCHANGE, worker_queue};
use cake_proto::{Presence, RunList};
use cake_runner::identity::Identity;
use cake_tests::{Broker, PATIENCE, wait_until};

#[test]
fn a_coordinator_lengthens_the_periods_as_workers_join_and_lists_its_runs_to_a_new_one_alone() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let peer = Peer::new(&cluster.url);
    let mut lists = peer.overhear(RUN_LIST_EXCHANGE);
    let mut own = peer.listen(&worker_queue(7));
    let _run = cluster.submit(GRID);
    assert_eq!(peer.next_list(&mut lists).period_factor.get(), 1);
    for number in 0..401 {
        peer.announce(Presence {
            period_factor: 10.into(),
            wants_run_lists: (number == 400).then_some(7),
            ..presence_of(&Identity::new(1))
        });
    }
    let results = peer.next_list(&mut own).runs.remove(0).reply_to;
    assert!(results.contains(cluster.status()["run"].as_str().unwrap()));
    wait_until("a longer period", PATIENCE, || {
        peer.next_list(&mut lists).period_factor.get() == 3
    });
}

#[test]
fn a_worker_announces_itself_as_often_as_the_most_demanding_coordinator_asks() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let peer = Peer::new(&cluster.url);
    let mut announcements = peer.overhear(PRESENCE_EXCHANGE);
    let _worker = cluster.worker();
    for (allowed, expected) in [(&[2][..], 2), (&[2, 1], 1)] {
        wait_until("the worker's next period", PATIENCE, || {
            for (coordinator, &factor) in (1..).zip(allowed) {
                peer.list_runs(RunList {
                    coordinator,
                    runs: Vec::new(),
                    period_factor: factor.into(),
                });
            }
            peer.next_presence(&mut announcements).period_factor.get() == expected
        });
    }
}
