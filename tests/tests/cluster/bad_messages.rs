use crate::peer::Peer;
use crate::support::{Cluster, GRID};
use cake_proto::codec::{self, MAX_MESSAGE_BYTES, Message};
use cake_proto::{Outcome, Presence, Reply, RollCall};
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use cake_tests::{Broker, PATIENCE, wait_until};

fn encoded(reply: &Reply) -> Vec<u8> {
    codec::encode(&Message::Reply(Box::new(reply.clone()))).unwrap()
}

#[test]
fn repeated_foreign_and_misfitting_results_are_counted_and_change_nothing() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let submit = cluster.submit(GRID);
    submit.wait_for_log("no worker is attached");
    let (peer, identity) = (Peer::new(&cluster.url), Identity::new(1));
    let mut jobs = peer
        .runtime
        .block_on(peer.link.take_jobs("by-hand", 2))
        .unwrap();
    peer.broadcast(Message::Presence(
        identity.presence("by-hand".into(), Vec::new()),
    ));
    let mut runner = Runner::new(identity.clone(), BotRegistry::empty().into());
    let [(reply, results), (mut misfit, _)] = [(); 2].map(|()| {
        let delivery = peer.runtime.block_on(jobs.expect_next()).unwrap();
        let Ok(Message::Job(job)) = delivery.message else {
            panic!("not a job")
        };
        (runner.play(&job, &|| false), delivery.reply_to.unwrap())
    });
    let (mut other_run, mut other_grid) = (misfit.clone(), misfit.clone());
    other_run.ticket.run = "another".into();
    other_grid.ticket.plan ^= 1;
    let Outcome::Played(played) = &mut misfit.outcome else {
        panic!("not played")
    };
    played.sides[0].tally.wins += 1;
    for reply in [&reply, &reply, &other_run, &other_grid, &misfit] {
        peer.send(&results, &encoded(reply));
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
    let garbage = [
        (b"not a message".to_vec(), "not a Cake Arena message"),
        (b"CAKEJ\0\x01\x05ab".to_vec(), "damaged"),
        (
            b"CAKER\0\x01\xfd\xff\xff\xff\xff\xff\xff\xff\x7f".to_vec(),
            "damaged",
        ),
        (
            b"CAKEJ\0\x63".to_vec(),
            "protocol version 99, and this program speaks version 1",
        ),
        (vec![0; MAX_MESSAGE_BYTES + 1], "the limit is 15 MiB"),
    ];
    for (prefix, reader) in [("cake.jobs.", &worker), ("cake.results.", &submit)] {
        let queue = vhost
            .queues()
            .into_iter()
            .find(|queue| queue.name.starts_with(prefix))
            .unwrap();
        for (bytes, complaint) in &garbage {
            peer.send(&queue.name, bytes);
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

#[test]
fn versions_that_cannot_work_together_name_each_other() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let (worker, submit) = (cluster.faulty("slow"), cluster.submit(GRID));
    cluster.wait_for_progress();
    let (peer, version) = (Peer::new(&cluster.url), "9.9.9".to_owned());
    peer.broadcast(Message::Presence(Presence {
        version: version.clone(),
        protocol: 7,
        ..Presence::default()
    }));
    peer.broadcast(Message::RollCall(RollCall {
        version,
        protocol: 7,
        ..RollCall::default()
    }));
    for process in [&worker, &submit] {
        process.wait_for_log("version 9.9.9 (protocol 7)");
        assert!(process.stderr().contains(&format!(
            "version {} (protocol 1)",
            env!("CARGO_PKG_VERSION")
        )));
    }
}
