//! The test in the place of a worker or a coordinator.

use cake_proto::broker::{Address, Inbox, Link, Sent};
use cake_proto::codec::Message;
use cake_proto::{Presence, RunList};
use cake_runner::identity::Identity;
use cake_tests::PATIENCE;
use tokio::runtime::Runtime;

/// The test's own connection to the broker.
pub struct Peer {
    pub link: Link,
    pub runtime: Runtime,
}

/// A worker that can play built-in strategies and modules, and holds nothing.
pub fn presence_of(identity: &Identity) -> Presence {
    Presence {
        worker: identity.id.clone(),
        threads: identity.threads as u32,
        group: "by-hand".into(),
        ..Presence::default()
    }
}

impl Peer {
    pub fn new(url: &str) -> Peer {
        let runtime = Runtime::new().unwrap();
        let link = runtime
            .block_on(Link::connect(&Address::parse(url, None).unwrap(), "test"))
            .unwrap();
        Peer { link, runtime }
    }

    pub fn send(&self, queue: &str, message: &Message) {
        self.send_bytes(queue, &message.encode().unwrap());
    }

    pub fn send_bytes(&self, queue: &str, bytes: &[u8]) {
        let sent = self.runtime.block_on(self.link.send(queue, bytes));
        assert_eq!(sent.unwrap(), Sent::Queued);
    }

    pub fn announce(&self, presence: Presence) {
        self.runtime.block_on(self.link.announce(presence)).unwrap();
    }

    pub fn list_runs(&self, list: RunList) {
        self.runtime.block_on(self.link.list_runs(list)).unwrap();
    }

    /// Makes a queue of its own with this name.
    pub fn listen(&self, queue: &str) -> Inbox {
        let taking = self.link.take_private(queue, &[], 0);
        self.runtime.block_on(taking).unwrap()
    }

    /// Gets a copy of every message that is sent to this exchange.
    pub fn overhear(&self, exchange: &str) -> Inbox {
        let queue = format!("overheard-{exchange}");
        let exchanges = [exchange];
        let taking = self.link.take_private(&queue, &exchanges, 0);
        self.runtime.block_on(taking).unwrap()
    }

    /// The next message that is not a probe.
    pub fn next_message(&self, inbox: &mut Inbox) -> Message {
        let next = async {
            loop {
                match inbox.expect().await.unwrap().message {
                    Ok(Message::Probe) => {}
                    message => return message.unwrap(),
                }
            }
        };
        let in_time = async { tokio::time::timeout(PATIENCE, next).await };
        self.runtime.block_on(in_time).expect("a message")
    }

    pub fn next_presence(&self, inbox: &mut Inbox) -> Presence {
        match self.next_message(inbox) {
            Message::Presence(presence) => presence,
            other => panic!("no presence: {other:?}"),
        }
    }

    pub fn next_list(&self, inbox: &mut Inbox) -> RunList {
        match self.next_message(inbox) {
            Message::RunList(list) => list,
            other => panic!("no run list: {other:?}"),
        }
    }
}
