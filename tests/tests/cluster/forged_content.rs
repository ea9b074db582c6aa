//! Jobs, pieces and requests that no coordinator or worker of ours would send.

use crate::peer::Peer;
use crate::support::*;
use cake_proto::broker::{Inbox, topology};
use cake_proto::codec::Message;
use cake_proto::{
    Cakes, ContentId, ContentKind, Job, JobKind, ListedRun, Outcome, PieceRequest, Player,
    PlayerKind, RunList, RunQueue, Ticket,
};
use cake_runner::bots::content_hash;
use cake_runner::bots::entry::Content;
use cake_tests::{
    Broker, Endpoint, PATIENCE, Process, Signal, Vhost, binary, wait_for, wait_until,
};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const JOBS: &str = "jobs";
const RESULTS: &str = "results";

fn queue_named(vhost: &Vhost, start: &str) -> String {
    wait_for(start, PATIENCE, || {
        let mut names = vhost.queues().into_iter().map(|queue| queue.name);
        names.find(|name| name.starts_with(start))
    })
}

/// Stands in for the coordinator of the vhost's only worker.
struct Forger {
    results: Inbox,
    peer: Peer,
    /// The worker's own queue.
    pieces: String,
}

impl Forger {
    fn new(vhost: &Vhost) -> Forger {
        let peer = Peer::new(&vhost.url());
        let group = peer
            .next_presence(&mut peer.overhear(topology::PRESENCE_EXCHANGE))
            .group;
        let forger = Forger {
            results: peer.listen(RESULTS),
            pieces: queue_named(vhost, "cake.worker."),
            peer,
        };
        let Peer { link, runtime } = &forger.peer;
        runtime.block_on(link.declare_jobs_queue(JOBS)).unwrap();
        let queue = RunQueue {
            name: JOBS.into(),
            group,
            is_quick: false,
        };
        // One list is enough, as the run lasts for as long as its results queue does.
        forger.peer.list_runs(RunList {
            runs: vec![ListedRun {
                reply_to: RESULTS.into(),
                queues: vec![queue],
                ..ListedRun::default()
            }],
            ..RunList::default()
        });
        forger
    }

    fn send_job(&self, bot: &Player) {
        let job = Job {
            ticket: Ticket {
                run: "forged".into(),
                plan: 0,
                batch: 0,
                cell: 0,
                games: 0..1,
            },
            seed: 1,
            rules: "ring".into(),
            cakes: Cakes::Listed(vec![vec![1, 2, 3]]),
            players: [bot.clone(), Player::builtin("greedy")],
            kind: JobKind::Games,
            engine: "auto".into(),
            regret: false,
            cost_games: 0,
            alone: false,
            hides_bot_names: false,
            is_last_resort: false,
            listed_sample: None,
        };
        self.peer.send(JOBS, &Message::Job(job.into()));
    }

    fn answer(&self, request: PieceRequest, whole: &[u8]) {
        let piece = Message::Piece(request.answer(Some(whole)));
        self.peer.send(&self.pieces, &piece);
    }

    fn next_request(&mut self) -> PieceRequest {
        match self.peer.next_message(&mut self.results) {
            Message::PieceRequest(request) => request,
            other => panic!("no request: {other:?}"),
        }
    }

    fn next_outcome(&mut self) -> Outcome {
        loop {
            if let Message::Reply(reply) = self.peer.next_message(&mut self.results) {
                return reply.outcome;
            }
        }
    }
}

#[test]
fn a_worker_asks_again_for_a_lost_piece_and_keeps_only_what_has_the_hash() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let _worker = cluster.worker();
    let path = cluster.write_module("small", 1000);
    let bot = Content::read(Path::new(&path)).unwrap().player("small");
    let mut forger = Forger::new(&vhost);
    forger.send_job(&bot);
    let request = forger.next_request();
    assert_eq!(forger.next_request(), request);
    let another = std::fs::read(cluster.write_module("other", 1000)).unwrap();
    forger.answer(request, &another);
    let outcome = forger.next_outcome();
    assert!(
        matches!(&outcome, Outcome::Failed(cause) if cause.contains("does not match")),
        "{outcome:?}"
    );

    forger.send_job(&bot);
    let request = forger.next_request();
    forger.answer(request, &std::fs::read(path).unwrap());
    assert!(matches!(forger.next_outcome(), Outcome::Played(_)));
}

/// Its `PATH` has only toolchains that leave the file `started`.
fn watched_worker(cluster: &Cluster, endpoint: &Endpoint) -> Process {
    let folder = cluster.sandbox.path();
    for tool in ["python3", "cc", "gcc", "clang"] {
        let script = format!("#!/bin/sh\n: >{}/started\n", folder.display());
        let path = cluster.sandbox.write(&format!("bin/{tool}"), script);
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    std::fs::create_dir(folder.join("tmp")).unwrap();
    let mut command = cluster.sandbox.command(binary("worker"));
    command
        .args(["--threads=1", "--broker", &cluster.url])
        .args(endpoint.flag());
    command
        .env("PATH", folder.join("bin"))
        .env("TMPDIR", folder.join("tmp"));
    connected(cluster.sandbox.spawn(command))
}

#[test]
fn without_the_flag_no_message_starts_a_program_or_a_compiler() {
    let (vhost, endpoint) = (Broker::shared_vhost(), Endpoint::free());
    let cluster = Cluster::new(vhost.url());
    let worker = watched_worker(&cluster, &endpoint);
    let mut forger = Forger::new(&vhost);
    for (name, source) in [
        ("mine.py", GREEDY_ENTRY),
        ("mine.c", "int main(void) { return 0; }"),
    ] {
        let bundle = Content::read(Path::new(&cluster.write_entry(name, source))).unwrap();
        let entry = bundle.player("mine");
        let bytes = bundle.bytes();
        let limits = entry.limits().unwrap();

        // As an entry, with its content unasked.
        wait_for_more(&worker, "this worker accepts none", || {
            forger.send_job(&entry)
        });
        let id = ContentId::new(ContentKind::Bundle, bundle.hash());
        forger.answer(PieceRequest::new(id, 0, 0), bytes);

        // As a module, and then as a bot of the worker's own.
        let hash = bundle.hash().to_owned();
        let module = PlayerKind::Module {
            hash: hash.clone(),
            limits,
        };
        forger.send_job(&Player::new("mine", module));
        let request = forger.next_request();
        assert_eq!(request.content.kind, ContentKind::Module);
        forger.answer(request, bytes);
        assert!(matches!(forger.next_outcome(), Outcome::Failed(_)));
        let command = PlayerKind::Command {
            hash,
            deterministic: false,
            limits,
        };
        forger.send_job(&Player::new("mine", command));
        assert_eq!(forger.next_outcome(), Outcome::Returned);
    }
    assert_eq!(endpoint.scrape().sum("cake_cache_fetches_total", &[]), 2.0);
    let folder = cluster.sandbox.path();
    assert!(!folder.join("started").exists());
    assert_eq!(
        folder.join("tmp").read_dir().unwrap().count(),
        0,
        "something was unpacked"
    );
}

#[test]
fn a_coordinator_gives_only_the_runs_content_and_holds_little_for_many_workers() {
    let vhost = Broker::shared_vhost();
    let cluster = Cluster::new(vhost.url());
    let path = cluster.write_module("large", 1 << 20);
    let run = cluster.on_broker(&games_of(&path));
    run.wait_for_log("no worker is attached");
    let (peer, results) = (
        Peer::new(&cluster.url),
        queue_named(&vhost, "cake.results."),
    );
    let mut inbox = peer.listen(&topology::worker_queue(0));
    let ask = |kind, hash: &str, connection| {
        let request = PieceRequest::new(ContentId::new(kind, hash), 0, connection);
        peer.send(&results, &Message::PieceRequest(request));
    };
    let mut size_of = |kind, hash: &str| {
        ask(kind, hash, 0);
        match peer.next_message(&mut inbox) {
            Message::Piece(piece) => piece.size,
            other => panic!("no piece: {other:?}"),
        }
    };
    let module = std::fs::read(path).unwrap();
    let (hash, size) = (content_hash(&module), Some(module.len() as u64));
    assert_eq!(size_of(ContentKind::Module, &hash), size);
    assert_eq!(size_of(ContentKind::Bundle, &hash), None);
    assert_eq!(
        size_of(ContentKind::Module, &content_hash(b"another")),
        None
    );

    // They all ask while it is frozen. Their pieces together have 50 MiB.
    let before = run.anonymous_bytes();
    run.signal(Signal::STOP);
    (1..=200).for_each(|worker| ask(ContentKind::Module, &hash, worker));
    run.signal(Signal::CONT);
    let mut peak = 0;
    std::thread::scope(|scope| {
        let last = scope.spawn(|| size_of(ContentKind::Module, &hash));
        wait_until("all are answered", PATIENCE, || {
            peak = peak.max(run.anonymous_bytes());
            last.is_finished()
        });
    });
    assert!(peak < before + (16 << 20), "from {before} to {peak}");
}
