//! Receiving messages, and settling them.

use super::BrokerError;
use crate::codec::{self, AnyMessage, CodecError, Message};
use futures_lite::StreamExt;
use lapin::Channel;
use lapin::options::{BasicAckOptions, BasicRejectOptions};

/// One consumer of a queue.
pub struct Inbox {
    pub(super) consumer: lapin::Consumer,
    pub(super) channel: Channel,
}

pub struct Delivery {
    pub message: Result<Message, CodecError>,
    pub reply_to: Option<String>,
    pub redelivered: bool,
    pub receipt: Receipt,
}

/// A [`Delivery`] of any message.
#[non_exhaustive]
pub struct Received {
    pub message: Result<AnyMessage, CodecError>,
    pub reply_to: Option<String>,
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
    /// `None` once the consumer is cancelled, by us or by the broker. Safe to drop half-way.
    pub async fn receive(&mut self) -> Result<Option<Received>, BrokerError> {
        Ok(self
            .consumer
            .next()
            .await
            .transpose()?
            .map(|delivery| Received {
                message: AnyMessage::decode(&delivery.data),
                reply_to: delivery
                    .properties
                    .reply_to()
                    .as_ref()
                    .map(ToString::to_string),
                redelivered: delivery.redelivered,
                receipt: Receipt {
                    acker: delivery.acker,
                    _channel: self.channel.clone(),
                },
            }))
    }

    /// Like [`Inbox::receive`], for a consumer that is never meant to end.
    pub async fn expect(&mut self) -> Result<Received, BrokerError> {
        let gone = || BrokerError::Lost("the queue or the connection is gone".to_owned());
        self.receive().await?.ok_or_else(gone)
    }

    /// Like [`Inbox::receive`], for the messages that every program knows.
    pub async fn next(&mut self) -> Result<Option<Delivery>, BrokerError> {
        Ok(self.receive().await?.map(Received::into_delivery))
    }

    /// Like [`Inbox::next`], for a consumer that is never meant to end.
    pub async fn expect_next(&mut self) -> Result<Delivery, BrokerError> {
        self.expect().await.map(Received::into_delivery)
    }
}

impl Received {
    fn into_delivery(self) -> Delivery {
        Delivery {
            message: self.message.and_then(codec::narrow),
            reply_to: self.reply_to,
            redelivered: self.redelivered,
            receipt: self.receipt,
        }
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
