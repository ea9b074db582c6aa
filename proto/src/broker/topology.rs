//! The exchanges and queues. RabbitMQ refuses to declare one again with other arguments, so
//! changing an argument here means changing the name too.

use crate::codec::PROTOCOL;
use lapin::options::{ExchangeDeclareOptions, QueueDeclareOptions};
use lapin::types::{AMQPValue, FieldTable};
use lapin::{Channel, ExchangeKind};

pub const PRESENCE_EXCHANGE: &str = "cake.presence";
pub const ROLL_CALL_EXCHANGE: &str = "cake.roll-call";
pub const SET_ASIDE_QUEUE: &str = "cake.set-aside";

/// The queue of all workers that can play the same jobs; `abilities` is a name for what they can.
pub fn jobs_queue(abilities: &str) -> String {
    format!("cake.jobs.v{PROTOCOL}.{abilities}")
}

/// Each connection has a new one, so a queue that is gone is gone for good.
pub fn results_queue(run: &str, connection: u64) -> String {
    format!("cake.results.{run}.{:08x}", connection as u32)
}

fn table(entries: &[(&str, AMQPValue)]) -> FieldTable {
    let mut table = FieldTable::default();
    for (key, value) in entries {
        table.insert((*key).into(), value.clone());
    }
    table
}

fn text(value: &str) -> AMQPValue {
    AMQPValue::LongString(value.into())
}

fn setting_aside(mut arguments: FieldTable) -> FieldTable {
    arguments.insert("x-dead-letter-exchange".into(), text(""));
    arguments.insert("x-dead-letter-routing-key".into(), text(SET_ASIDE_QUEUE));
    arguments
}

fn durable() -> QueueDeclareOptions {
    QueueDeclareOptions {
        durable: true,
        ..Default::default()
    }
}

pub(super) async fn declare_shared(channel: &Channel) -> lapin::Result<()> {
    for exchange in [PRESENCE_EXCHANGE, ROLL_CALL_EXCHANGE] {
        let options = ExchangeDeclareOptions {
            durable: true,
            ..Default::default()
        };
        channel
            .exchange_declare(
                exchange.into(),
                ExchangeKind::Fanout,
                options,
                FieldTable::default(),
            )
            .await?;
    }
    let arguments = table(&[
        ("x-queue-type", text("classic")),
        ("x-max-length", AMQPValue::LongInt(100)),
        ("x-max-length-bytes", AMQPValue::LongInt(64 << 20)),
        ("x-message-ttl", AMQPValue::LongInt(24 * 3600 * 1000)),
    ]);
    channel
        .queue_declare(SET_ASIDE_QUEUE.into(), durable(), arguments)
        .await
        .map(drop)
}

pub(super) async fn declare_jobs(channel: &Channel, queue: &str) -> lapin::Result<()> {
    let arguments = table(&[
        ("x-queue-type", text("quorum")),
        // Takes the jobs of abandoned runs with it, once its last worker has left.
        ("x-expires", AMQPValue::LongInt(120_000)),
        // Only a backstop, as workers hand a redelivered job back. The default differs by version.
        ("x-delivery-limit", AMQPValue::LongInt(5)),
    ]);
    channel
        .queue_declare(queue.into(), durable(), setting_aside(arguments))
        .await
        .map(drop)
}

/// A queue that ends with its connection, and gets a copy of all that is sent to `exchange`.
pub(super) async fn declare_private(
    channel: &Channel,
    queue: &str,
    exchange: &str,
) -> lapin::Result<()> {
    let options = QueueDeclareOptions {
        exclusive: true,
        ..Default::default()
    };
    let arguments = setting_aside(table(&[("x-queue-type", text("classic"))]));
    channel
        .queue_declare(queue.into(), options, arguments)
        .await?;
    channel
        .queue_bind(
            queue.into(),
            exchange.into(),
            "".into(),
            Default::default(),
            FieldTable::default(),
        )
        .await
}
