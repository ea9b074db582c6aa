//! Sending messages, to one queue or to all who listen.

use super::topology::{self, PRESENCE_EXCHANGE, ROLL_CALL_EXCHANGE, RUN_LIST_EXCHANGE};
use super::{BrokerError, Link};
use crate::codec::{self, AnyMessage, CodecError, Message};
use lapin::options::BasicPublishOptions;
use lapin::{BasicProperties, Confirmation};

const TRANSIENT: u8 = 1;
const PERSISTENT: u8 = 2;

/// What the broker confirmed.
#[derive(Debug, PartialEq, Eq)]
pub enum Sent {
    Queued,
    /// The queue of this name does not exist. When several messages await their confirms, lapin
    /// may report this with another's.
    NoQueue(String),
}

impl Link {
    /// Sends a persistent message, and waits for the broker to confirm it.
    pub async fn send(
        &self,
        queue: &str,
        bytes: &[u8],
        reply_to: Option<&str>,
    ) -> Result<Sent, BrokerError> {
        self.send_as(PERSISTENT, queue, bytes, reply_to).await
    }

    /// Like [`Link::send`], for a queue that is of no use after a restart of its node.
    pub async fn send_transient(
        &self,
        queue: &str,
        bytes: &[u8],
        reply_to: Option<&str>,
    ) -> Result<Sent, BrokerError> {
        self.send_as(TRANSIENT, queue, bytes, reply_to).await
    }

    async fn send_as(
        &self,
        mode: u8,
        queue: &str,
        bytes: &[u8],
        reply_to: Option<&str>,
    ) -> Result<Sent, BrokerError> {
        // Longer names cannot exist, and lapin would not send one.
        if queue.len() > topology::LONGEST_NAME {
            return Ok(Sent::NoQueue(queue.to_owned()));
        }
        let mut properties = BasicProperties::default().with_delivery_mode(mode);
        if let Some(reply_to) = reply_to {
            properties = properties.with_reply_to(reply_to.into());
        }
        let options = BasicPublishOptions {
            mandatory: true,
            ..Default::default()
        };
        let publishing =
            self.channel
                .basic_publish("".into(), queue.into(), options, bytes, properties);
        match async { publishing.await?.await }
            .await
            .map_err(BrokerError::from)
        {
            Ok(Confirmation::Ack(None)) => Ok(Sent::Queued),
            Ok(Confirmation::Ack(Some(returned))) => {
                Ok(Sent::NoQueue(returned.delivery.routing_key.to_string()))
            }
            Ok(_) => Err(BrokerError::Lost(format!(
                "the broker did not take a message for {queue}"
            ))),
            Err(error) => {
                if let Some(limit) = error.size_limit() {
                    self.size_limit.get_or_init(|| limit);
                }
                Err(error)
            }
        }
    }

    /// Sends a presence or a roll call to all who listen. Nothing depends on any one arriving.
    pub async fn broadcast(&self, message: &Message) -> Result<(), BrokerError> {
        let exchange = match message {
            Message::RollCall(_) => ROLL_CALL_EXCHANGE,
            _ => PRESENCE_EXCHANGE,
        };
        self.notify(exchange, "", codec::encode(message)).await
    }

    /// Like [`Link::broadcast`], for announcements and run lists too.
    pub async fn broadcast_any(&self, message: &AnyMessage) -> Result<(), BrokerError> {
        let exchange = match message {
            AnyMessage::RollCall(_) => ROLL_CALL_EXCHANGE,
            AnyMessage::RunList(_) => RUN_LIST_EXCHANGE,
            _ => PRESENCE_EXCHANGE,
        };
        self.notify(exchange, "", message.encode()).await
    }

    /// Like [`Link::broadcast_any`] and in order with it, for one worker.
    pub async fn tell_worker(
        &self,
        connection: u64,
        message: &AnyMessage,
    ) -> Result<(), BrokerError> {
        let queue = topology::worker_queue(connection);
        self.notify("", &queue, message.encode()).await
    }

    async fn notify(
        &self,
        exchange: &str,
        routing_key: &str,
        bytes: Result<Vec<u8>, CodecError>,
    ) -> Result<(), BrokerError> {
        let bytes = bytes.map_err(|error| BrokerError::Lost(error.to_string()))?;
        let mut channel = self.broadcasts.lock().await;
        // The broker closes a channel that publishes to a deleted exchange.
        if !channel.status().connected() {
            *channel = self.in_time(self.connection.create_channel()).await?;
            self.in_time(topology::declare_exchanges(&channel)).await?;
        }
        let (options, properties) = Default::default();
        channel
            .basic_publish(
                exchange.into(),
                routing_key.into(),
                options,
                &bytes,
                properties,
            )
            .await?
            .await?;
        Ok(())
    }
}
