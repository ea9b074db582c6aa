//! The test in the place of a worker or a coordinator.

use cake_proto::broker::{Address, Inbox, Link, Sent};
use cake_proto::codec::{AnyMessage, Message};
use cake_tests::PATIENCE;
use tokio::runtime::Runtime;

/// The test's own connection to the broker.
pub struct Peer {
    pub link: Link,
    pub runtime: Runtime,
}

impl Peer {
    pub fn new(url: &str) -> Peer {
        let runtime = Runtime::new().unwrap();
        let link = runtime
            .block_on(Link::connect(&Address::parse(url, None).unwrap(), "test"))
            .unwrap();
        Peer { link, runtime }
    }

    pub fn send(&self, queue: &str, bytes: &[u8]) {
        self.send_from("nowhere", queue, bytes);
    }

    /// From a queue of its own with this name.
    pub fn listen(&self, queue: &str) -> Inbox {
        let taking = self.link.take_private(queue, &[], 0);
        self.runtime.block_on(taking).unwrap()
    }

    /// Other than an announcement.
    pub fn next_message(&self, inbox: &mut Inbox) -> AnyMessage {
        let next = async {
            loop {
                match inbox.expect().await.unwrap().message.unwrap() {
                    AnyMessage::Announcement(_) => {}
                    message => return message,
                }
            }
        };
        let in_time = async { tokio::time::timeout(PATIENCE, next).await };
        self.runtime.block_on(in_time).expect("a message")
    }

    pub fn send_from(&self, reply_to: &str, queue: &str, bytes: &[u8]) {
        assert_eq!(
            self.runtime
                .block_on(self.link.send(queue, bytes, Some(reply_to)))
                .unwrap(),
            Sent::Queued
        );
    }

    pub fn broadcast(&self, message: Message) {
        self.runtime
            .block_on(self.link.broadcast(&message))
            .unwrap();
    }
}
