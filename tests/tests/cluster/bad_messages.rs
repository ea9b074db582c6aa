//! Messages that are damaged, repeated or out of place change no result.

use crate::peer::{Peer, presence_of};
use crate::support::{Cluster, GRID};
use cake_proto::Outcome;
use cake_proto::broker::topology::RUN_LIST_EXCHANGE;
use cake_proto::codec::{MAX_MESSAGE_BYTES, Message, PROTOCOL};
use cake_runner::Interrupt;
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use cake_tests::{Broker, PATIENCE, wait_for, wait_until};

#[test]
fn repeated_foreign_and_misfitting_results_are_counted_and_change_nothing() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let submit = cluster.submit(GRID);
    submit.wait_for_log("no worker is attached");
    let peer = Peer::new(&cluster.url);
    let identity = Identity::new(1);
    let mut lists = peer.overhear(RUN_LIST_EXCHANGE);
    peer.announce(presence_of(&identity));
    let run = wait_for("the run's queue of jobs", PATIENCE, || {
        let run = peer.next_list(&mut lists).runs.pop();
        run.filter(|run| !run.queues.is_empty())
    });
    let taking = peer.link.take_jobs(&run.queues[0].name, 2);
    let mut jobs = peer.runtime.block_on(taking).unwrap();
    let mut runner = Runner::new(identity, BotRegistry::empty().into());
    let [reply, mut misfit] = [(); 2].map(|()| match peer.next_message(&mut jobs) {
        Message::Job(job) => runner.play(&job, &Interrupt::never()),
        other => panic!("no job: {other:?}"),
    });
    let (mut other_run, mut other_grid) = (misfit.clone(), misfit.clone());
    other_run.ticket.run = "another".into();
    other_grid.ticket.plan ^= 1;
    let Outcome::Played(played) = &mut misfit.outcome else {
        panic!("not played")
    };
    played.sides[0].tally.wins += 1;
    for reply in [&reply, &reply, &other_run, &other_grid, &misfit] {
        peer.send(&run.reply_to, &Message::Reply(reply.clone().into()));
    }
    wait_until("all five are handled", PATIENCE, || {
        cluster.count("refused") == 3
    });
    assert_eq!(
        (cluster.count("games"), cluster.count("duplicates")),
        (10, 1)
    );
    cluster.finish(&submit);
}

#[test]
fn garbage_on_either_queue_is_set_aside() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let (worker, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
    cluster.wait_for_progress();
    let peer = Peer::new(&cluster.url);
    let framed =
        |kind: u8, body: &[u8]| [&b"CAKE"[..], &[kind], &PROTOCOL.to_be_bytes(), body].concat();
    let other_protocol = format!("protocol version 99, and this program speaks version {PROTOCOL}");
    let garbage = [
        (b"not a message".to_vec(), "not a Cake Arena message"),
        (framed(b'J', b"\x05ab"), "damaged"),
        (
            framed(b'R', b"\xfd\xff\xff\xff\xff\xff\xff\xff\x7f"),
            "damaged",
        ),
        (b"CAKEJ\0\x63".to_vec(), &other_protocol),
        (vec![0; MAX_MESSAGE_BYTES + 1], "the limit is 15 MiB"),
    ];
    for (prefix, reader) in [("cake.jobs.", &worker), ("cake.results.", &submit)] {
        let queue = vhost
            .queues()
            .into_iter()
            .find(|queue| queue.name.starts_with(prefix))
            .unwrap();
        for (bytes, complaint) in &garbage {
            peer.send_bytes(&queue.name, bytes);
            reader.wait_for_log(complaint);
        }
    }
    wait_until("all are set aside", PATIENCE, || {
        vhost
            .queues()
            .iter()
            .any(|queue| queue.name == "cake.set-aside" && queue.messages == 10)
    });
    cluster.wait_for_progress();
    cluster.finish(&submit);
    assert_eq!(cluster.count("refused"), 5);
}
