//! Sending messages, to one queue or to all who listen.
//!
//! No message is persistent, as every queue is of use only to the connection that made it.

use super::topology::{self, PRESENCE_EXCHANGE, ROLL_CALL_EXCHANGE, RUN_LIST_EXCHANGE};
use super::{BrokerError, Link};
use crate::codec::Message;
use crate::{Presence, RollCall, RunList};
use lapin::Confirmation;
use lapin::options::BasicPublishOptions;

/// This exchange delivers a message to the queue that its routing key names.
const DEFAULT_EXCHANGE: &str = "";

/// What the broker confirmed.
#[derive(Debug, PartialEq, Eq)]
pub enum Sent {
    Queued,
    /// The queue of this name does not exist. When several messages await their confirms, lapin
    /// may report this with another message's confirm.
    NoQueue(String),
}

impl Link {
    /// Sends an encoded message, and waits for the broker to confirm it.
    pub async fn send(&self, queue: &str, bytes: &[u8]) -> Result<Sent, BrokerError> {
        // Longer names cannot exist, and lapin would not send one.
        if queue.len() > topology::LONGEST_NAME {
            return Ok(Sent::NoQueue(queue.to_owned()));
        }
        let options = BasicPublishOptions {
            mandatory: true,
            ..Default::default()
        };
        let publishing = self.channel.basic_publish(
            DEFAULT_EXCHANGE.into(),
            queue.into(),
            options,
            bytes,
            Default::default(),
        );
        let confirmation = async { publishing.await?.await }.await;
        match confirmation.map_err(BrokerError::from) {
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

    /// Tells all coordinators about a worker.
    pub async fn announce(&self, presence: Presence) -> Result<(), BrokerError> {
        self.notify(PRESENCE_EXCHANGE, "", &Message::Presence(presence))
            .await
    }

    /// Asks all workers to announce themselves.
    pub async fn call_roll(&self, call: RollCall) -> Result<(), BrokerError> {
        self.notify(ROLL_CALL_EXCHANGE, "", &Message::RollCall(call))
            .await
    }

    /// Tells all workers about a coordinator's runs.
    pub async fn list_runs(&self, list: RunList) -> Result<(), BrokerError> {
        self.notify(RUN_LIST_EXCHANGE, "", &Message::RunList(list))
            .await
    }

    /// Tells one worker. The message stays in order with those that go to all workers.
    pub async fn tell_worker(&self, connection: u64, message: &Message) -> Result<(), BrokerError> {
        let queue = topology::worker_queue(connection);
        self.notify(DEFAULT_EXCHANGE, &queue, message).await
    }

    /// These messages are not confirmed, as nothing depends on any one of them arriving.
    async fn notify(
        &self,
        exchange: &str,
        routing_key: &str,
        message: &Message,
    ) -> Result<(), BrokerError> {
        let bytes = message.encode()?;
        let mut channel = self.broadcasts.lock().await;
        // The broker closes a channel that publishes to a deleted exchange.
        if !channel.status().connected() {
            *channel = self.in_time(self.connection.create_channel()).await?;
            self.in_time(topology::declare_exchanges(&channel)).await?;
        }
        let publishing = channel.basic_publish(
            exchange.into(),
            routing_key.into(),
            Default::default(),
            &bytes,
            Default::default(),
        );
        publishing.await?.await?;
        Ok(())
    }
}
