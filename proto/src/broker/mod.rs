//! The connection to RabbitMQ. It does not recover by itself: its user makes a new one, and so
//! knows what was in flight.

mod address;
mod inbox;
pub mod topology;

pub use address::Address;
pub use inbox::{Delivery, Inbox, Receipt};

use crate::codec::{self, Message};
use lapin::options::BasicPublishOptions;
use lapin::protocol::{AMQPErrorKind, AMQPHardError, AMQPSoftError};
use lapin::{BasicProperties, Channel, Confirmation, Connection, ConnectionProperties, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

const PERSISTENT: u8 = 2;
/// For a broker that accepts a connection and then says nothing.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, thiserror::Error)]
pub enum BrokerError {
    /// A wrong password, vhost or certificate: trying again cannot help.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Lost(String),
}

impl From<lapin::Error> for BrokerError {
    fn from(error: lapin::Error) -> Self {
        match error.kind() {
            ErrorKind::ProtocolError(cause) => match cause.kind() {
                AMQPErrorKind::Soft(AMQPSoftError::ACCESSREFUSED) => BrokerError::Refused(format!(
                    "the user name or password was refused, or lacks a permission ({})",
                    cause.get_message()
                )),
                // The same code also reports a full broker, which may have room later.
                AMQPErrorKind::Hard(AMQPHardError::NOTALLOWED)
                    if !cause.get_message().as_str().contains("limit") =>
                {
                    BrokerError::Refused(format!("the vhost was refused ({})", cause.get_message()))
                }
                _ => BrokerError::Lost(cause.get_message().to_string()),
            },
            ErrorKind::IOError(cause)
                if cause.to_string().to_lowercase().contains("certificate") =>
            {
                BrokerError::Refused(format!(
                    "the certificate was refused ({cause}); --broker-ca names a private CA"
                ))
            }
            ErrorKind::IOError(cause) => BrokerError::Lost(cause.to_string()),
            _ => BrokerError::Lost(error.to_string()),
        }
    }
}

/// What the broker confirmed.
#[derive(Debug, PartialEq, Eq)]
pub enum Sent {
    Queued,
    /// The queue of this name does not exist.
    NoQueue(String),
}

/// Pauses between attempts to connect, growing to a few seconds.
pub fn reconnect_pause(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.min(4))
}

#[derive(Clone)]
pub struct Link {
    connection: Arc<Connection>,
    channel: Channel,
}

async fn in_time<T>(step: impl Future<Output = lapin::Result<T>>) -> Result<T, BrokerError> {
    match tokio::time::timeout(ANSWER_TIMEOUT, step).await {
        Ok(outcome) => Ok(outcome?),
        Err(_) => Err(BrokerError::Lost(format!(
            "no answer within {} s",
            ANSWER_TIMEOUT.as_secs()
        ))),
    }
}

impl Link {
    /// `name` is what the broker's own tools call the connection.
    pub async fn connect(address: &Address, name: &str) -> Result<Link, BrokerError> {
        in_time(async {
            let tls = lapin::tcp::OwnedTLSConfig {
                identity: None,
                cert_chain: address.authority_pem.clone(),
            };
            let connection = lapin::DefaultConnectionBuilder::new()?
                .with_uri(address.uri.clone())
                .with_properties(ConnectionProperties::default().with_connection_name(name.into()))
                .with_tls_config(tls)
                .connect()
                .await?;
            let channel = connection.create_channel().await?;
            channel.confirm_select(Default::default()).await?;
            topology::declare_shared(&channel).await?;
            Ok(Link {
                connection: Arc::new(connection),
                channel,
            })
        })
        .await
    }

    pub async fn take_jobs(&self, queue: &str, prefetch: u16) -> Result<Inbox, BrokerError> {
        in_time(topology::declare_jobs(&self.channel, queue)).await?;
        self.consume(queue, prefetch).await
    }

    /// Replies sent to `queue`, and workers' announcements.
    pub async fn take_results(&self, queue: &str, prefetch: u16) -> Result<Inbox, BrokerError> {
        in_time(topology::declare_private(
            &self.channel,
            queue,
            topology::PRESENCE_EXCHANGE,
        ))
        .await?;
        self.consume(queue, prefetch).await
    }

    pub async fn take_roll_calls(&self, connection: u64) -> Result<Inbox, BrokerError> {
        let queue = format!("cake.worker.{connection:016x}");
        in_time(topology::declare_private(
            &self.channel,
            &queue,
            topology::ROLL_CALL_EXCHANGE,
        ))
        .await?;
        self.consume(&queue, 16).await
    }

    async fn consume(&self, queue: &str, prefetch: u16) -> Result<Inbox, BrokerError> {
        // For each consumer: quorum queues refuse a limit on the whole channel.
        in_time(self.channel.basic_qos(prefetch, Default::default())).await?;
        in_time(self.channel.basic_consume(
            queue.into(),
            "".into(),
            Default::default(),
            Default::default(),
        ))
        .await
        .map(Inbox)
    }

    /// The inbox still yields what was on its way, and then ends.
    pub async fn cancel(&self, inbox: &Inbox) -> Result<(), BrokerError> {
        in_time(self.channel.basic_cancel(inbox.0.tag(), Default::default())).await
    }

    /// Sends a persistent message, and waits for the broker to confirm it.
    pub async fn send(
        &self,
        queue: &str,
        bytes: &[u8],
        reply_to: Option<&str>,
    ) -> Result<Sent, BrokerError> {
        // Longer names cannot exist, and lapin would not send one.
        if queue.len() > 255 {
            return Ok(Sent::NoQueue(queue.to_owned()));
        }
        let mut properties = BasicProperties::default().with_delivery_mode(PERSISTENT);
        if let Some(reply_to) = reply_to {
            properties = properties.with_reply_to(reply_to.into());
        }
        let options = BasicPublishOptions {
            mandatory: true,
            ..Default::default()
        };
        match self
            .channel
            .basic_publish("".into(), queue.into(), options, bytes, properties)
            .await?
            .await?
        {
            Confirmation::Ack(None) => Ok(Sent::Queued),
            Confirmation::Ack(Some(returned)) => {
                Ok(Sent::NoQueue(returned.delivery.routing_key.to_string()))
            }
            _ => Err(BrokerError::Lost(format!(
                "the broker did not take a message for {queue}"
            ))),
        }
    }

    /// Sends a presence or a roll call to all who listen. Nothing depends on any one arriving.
    pub async fn broadcast(&self, message: &Message) -> Result<(), BrokerError> {
        let exchange = match message {
            Message::RollCall(_) => topology::ROLL_CALL_EXCHANGE,
            _ => topology::PRESENCE_EXCHANGE,
        };
        let bytes = codec::encode(message).map_err(|error| BrokerError::Lost(error.to_string()))?;
        self.channel
            .basic_publish(
                exchange.into(),
                "".into(),
                Default::default(),
                &bytes,
                Default::default(),
            )
            .await?;
        Ok(())
    }

    /// Does not wait long for a broker that has stopped answering.
    pub async fn close(&self) {
        let _ = tokio::time::timeout(
            Duration::from_secs(1),
            self.connection.close(200, "done".into()),
        )
        .await;
    }
}
