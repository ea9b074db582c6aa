//! A plain AMQP client, for what an operator or another program might do to the broker.

use cake_proto::RollCall;
use cake_proto::codec::Message;
use cake_tests::PATIENCE;
use futures_lite::StreamExt;
use lapin::options::{BasicConsumeOptions, QueueDeclareOptions};
use lapin::{Channel, Connection};
use tokio::runtime::Runtime;

pub struct Client {
    channel: Channel,
    _connection: Connection,
    runtime: Runtime,
}

impl Client {
    pub fn new(url: &str) -> Client {
        let runtime = Runtime::new().unwrap();
        let connecting = Connection::connect(url, Default::default());
        let connection = runtime.block_on(connecting).unwrap();
        Client {
            channel: runtime.block_on(connection.create_channel()).unwrap(),
            _connection: connection,
            runtime,
        }
    }

    pub fn publish(&self, exchange: &str, bytes: &[u8]) {
        let publishing = self.channel.basic_publish(
            exchange.into(),
            "".into(),
            Default::default(),
            bytes,
            Default::default(),
        );
        self.runtime
            .block_on(async { publishing.await?.await })
            .unwrap();
    }

    pub fn delete_exchange(&self, name: &str) {
        let deleting = self
            .channel
            .exchange_delete(name.into(), Default::default());
        self.runtime.block_on(deleting).unwrap();
    }

    /// The broker refuses if the queue is exclusive, and then closes the channel.
    pub fn try_to_delete_queue(self, name: &str) {
        let deleting = self.channel.queue_delete(name.into(), Default::default());
        let _ = self.runtime.block_on(deleting);
    }

    /// Sends roll calls until it has seen `count` announcements.
    pub fn draw_announcements(self, count: u64) {
        const AT_ONCE: u64 = 8;
        let queue = format!("announcements-{:x}", cake_runner::identity::random_word());
        self.declare_queue(&queue, QueueDeclareOptions::exclusive());
        let version = String::new();
        let roll_call = Message::RollCall(RollCall { version }).encode().unwrap();
        let (channel, queue) = (&self.channel, || queue.as_str().into());
        let drawing = async {
            let presence = "cake.presence".into();
            channel
                .queue_bind(
                    queue(),
                    presence,
                    "".into(),
                    Default::default(),
                    Default::default(),
                )
                .await?;
            let options = BasicConsumeOptions {
                no_ack: true,
                ..Default::default()
            };
            let mut announcements = channel
                .basic_consume(queue(), "".into(), options, Default::default())
                .await?;
            for sent in 0..count + AT_ONCE {
                let exchange = "cake.roll-call".into();
                channel
                    .basic_publish(
                        exchange,
                        "".into(),
                        Default::default(),
                        &roll_call,
                        Default::default(),
                    )
                    .await?;
                if sent >= AT_ONCE {
                    let next = tokio::time::timeout(PATIENCE, announcements.next()).await;
                    next.ok().flatten().expect("an announcement")?;
                }
            }
            lapin::Result::Ok(())
        };
        self.runtime.block_on(drawing).unwrap();
    }

    fn declare_queue(&self, name: &str, options: QueueDeclareOptions) {
        let declaring = self
            .channel
            .queue_declare(name.into(), options, Default::default());
        self.runtime.block_on(declaring).unwrap();
    }
}
