//! The exchanges and queues. RabbitMQ refuses to declare one again with other arguments, so
//! changing an argument here means changing the name too.

use lapin::options::{ExchangeDeclareOptions, QueueDeclareOptions};
use lapin::types::{AMQPValue, FieldTable};
use lapin::{Channel, ExchangeKind};

pub const PRESENCE_EXCHANGE: &str = "cake.presence";
pub const ROLL_CALL_EXCHANGE: &str = "cake.roll-call";
pub const RUN_LIST_EXCHANGE: &str = "cake.runs";
const SET_ASIDE_QUEUE: &str = "cake.set-aside";

/// AMQP allows this many bytes in a name.
pub(super) const LONGEST_NAME: usize = 255;

/// Holds one run's results. Each connection makes a new one, so a queue that is gone is gone for
/// good.
pub fn results_queue(run: &str, connection: u64) -> String {
    format!("cake.results.{run}.{:08x}", connection as u32)
}

/// Holds the jobs of one run, for one group of workers. Each connection makes new ones.
pub fn jobs_queue(group: &str, run: &str, connection: u64, is_quick: bool) -> String {
    let kind = if is_quick { ".quick" } else { "" };
    format!(
        "cake.jobs.{group}.run-{run}.{:08x}{kind}",
        connection as u32
    )
}

/// Where a worker hears coordinators.
pub fn worker_queue(connection: u64) -> String {
    format!("cake.worker.{connection:016x}")
}

/// Where a coordinator hears workers.
pub fn coordinator_queue(connection: u64) -> String {
    format!("cake.coordinator.{connection:016x}")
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

pub(super) async fn declare_exchanges(channel: &Channel) -> lapin::Result<()> {
    for exchange in [PRESENCE_EXCHANGE, ROLL_CALL_EXCHANGE, RUN_LIST_EXCHANGE] {
        declare_exchange(channel, exchange).await?;
    }
    Ok(())
}

async fn declare_exchange(channel: &Channel, exchange: &str) -> lapin::Result<()> {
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
        .await
}

pub(super) async fn declare_set_aside(channel: &Channel) -> lapin::Result<()> {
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

/// The queue is classic, so it lives on the coordinator's node and is lost only with the
/// coordinator's connection. It is durable only because RabbitMQ 4.3 refuses transient queues that
/// are not exclusive.
pub(super) async fn declare_jobs(channel: &Channel, queue: &str) -> lapin::Result<()> {
    let arguments = table(&[
        ("x-queue-type", text("classic")),
        // This removes the queues of a coordinator that is killed.
        ("x-expires", AMQPValue::LongInt(15_000)),
    ]);
    channel
        .queue_declare(queue.into(), durable(), setting_aside(arguments))
        .await
        .map(drop)
}

/// A queue that ends with its connection.
pub(super) async fn declare_private(channel: &Channel, queue: &str) -> lapin::Result<()> {
    let options = QueueDeclareOptions {
        exclusive: true,
        ..Default::default()
    };
    let arguments = setting_aside(table(&[("x-queue-type", text("classic"))]));
    channel
        .queue_declare(queue.into(), options, arguments)
        .await
        .map(drop)
}

pub(super) async fn bind(channel: &Channel, queue: &str, exchange: &str) -> lapin::Result<()> {
    declare_exchange(channel, exchange).await?;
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
