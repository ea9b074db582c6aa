//! Receiving messages, and settling them.

use super::BrokerError;
use crate::codec::{CodecError, Message};
use futures_lite::StreamExt;
use lapin::Channel;
use lapin::options::{BasicAckOptions, BasicRejectOptions};

/// One consumer of a queue.
pub struct Inbox {
    pub(super) consumer: lapin::Consumer,
    pub(super) channel: Channel,
}

/// A message as the broker handed it over.
pub struct Delivery {
    pub message: Result<Message, CodecError>,
    /// The broker had given it to a consumer before, which did not settle it.
    pub redelivered: bool,
    pub receipt: Receipt,
}

/// The duty to settle a delivery. Settling fails only with the connection, which the inbox reports,
/// and the broker then keeps the message.
pub struct Receipt {
    acker: lapin::Acker,
    /// A channel closes with its last handle, and the broker would deliver the message again.
    _channel: Channel,
}

impl Inbox {
    /// Returns `None` once the consumer is cancelled, by us or by the broker. The future is safe
    /// to drop half-way.
    pub async fn receive(&mut self) -> Result<Option<Delivery>, BrokerError> {
        let delivery = self.consumer.next().await.transpose()?;
        Ok(delivery.map(|delivery| Delivery {
            message: Message::decode(&delivery.data),
            redelivered: delivery.redelivered,
            receipt: Receipt {
                acker: delivery.acker,
                _channel: self.channel.clone(),
            },
        }))
    }

    /// Like [`Inbox::receive`], for a consumer that is never meant to end.
    pub async fn expect(&mut self) -> Result<Delivery, BrokerError> {
        let gone = || BrokerError::Lost("the queue or the connection is gone".to_owned());
        self.receive().await?.ok_or_else(gone)
    }
}

impl Receipt {
    pub async fn acknowledge(self) {
        let _ = self.acker.ack(BasicAckOptions { multiple: false }).await;
    }

    /// Also acknowledges every earlier delivery of its channel that is still open.
    pub async fn acknowledge_all_so_far(self) {
        let _ = self.acker.ack(BasicAckOptions { multiple: true }).await;
    }

    /// Moves the message to the set-aside queue.
    pub async fn set_aside(self) {
        let _ = self
            .acker
            .reject(BasicRejectOptions { requeue: false })
            .await;
    }
}
