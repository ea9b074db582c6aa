//! On a large cluster, lists and announcements come less often.

use crate::peer::Peer;
use crate::support::{Cluster, GRID};
use cake_proto::broker::Inbox;
use cake_proto::broker::topology::{PRESENCE_EXCHANGE, RUN_LIST_EXCHANGE, worker_queue};
use cake_proto::codec::{AnyMessage, Message, PROTOCOL};
use cake_proto::{Announcement, RollCall, RunList};
use cake_runner::identity::Identity;
use cake_tests::{Broker, PATIENCE, wait_until};

fn bound_to(peer: &Peer, exchange: &str) -> Inbox {
    let exchanges = [exchange];
    let taking = peer.link.take_private("listener", &exchanges, 0);
    peer.runtime.block_on(taking).unwrap()
}

fn broadcast(peer: &Peer, message: AnyMessage) {
    let sending = peer.link.broadcast_any(&message);
    peer.runtime.block_on(sending).unwrap();
}

#[test]
fn a_coordinator_lengthens_the_periods_as_workers_join_and_lists_its_runs_to_a_new_one_alone() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let peer = Peer::new(&cluster.url);
    let (mut lists, mut own) = (
        bound_to(&peer, RUN_LIST_EXCHANGE),
        peer.listen(&worker_queue(7)),
    );
    let _run = cluster.submit(GRID);
    let next_list = |inbox: &mut Inbox| match peer.next_message(inbox) {
        AnyMessage::RunList(list) => list,
        other => panic!("{other:?}"),
    };
    assert_eq!(next_list(&mut lists).period_factor.get(), 1);
    for number in 0..401 {
        let mut worker = Announcement::from(Identity::new(1).presence("group".into(), Vec::new()));
        (worker.follows_run_lists, worker.period_factor) = (true, 10.into());
        worker.wants_run_lists = (number == 400).then_some(7);
        broadcast(&peer, AnyMessage::Announcement(worker));
    }
    assert_eq!(next_list(&mut own).runs[0].name, cluster.status()["run"]);
    wait_until("a longer period", PATIENCE, || {
        next_list(&mut lists).period_factor.get() == 3
    });
}

#[test]
fn a_worker_announces_itself_less_often_until_an_older_coordinator_calls_the_roll() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let peer = Peer::new(&cluster.url);
    let (mut inbox, _worker) = (bound_to(&peer, PRESENCE_EXCHANGE), cluster.worker());
    let mut list = RunList::new(1, Vec::new());
    list.period_factor = 2.into();
    let mut wait_for_factor = |factor| {
        wait_until("the worker's next period", PATIENCE, || {
            broadcast(&peer, AnyMessage::RunList(list.clone()));
            let heard = peer.runtime.block_on(inbox.expect()).unwrap().message;
            matches!(heard, Ok(AnyMessage::Announcement(it)) if it.period_factor.get() == factor)
        })
    };
    wait_for_factor(2);
    peer.broadcast(Message::RollCall(RollCall {
        run: "older".into(),
        version: "0.1.0".into(),
        protocol: PROTOCOL,
    }));
    wait_for_factor(1);
}
