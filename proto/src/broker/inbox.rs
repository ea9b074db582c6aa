//! Receiving messages, and settling them.

use super::BrokerError;
use crate::codec::{self, CodecError, Message};
use futures_lite::StreamExt;
use lapin::options::{BasicAckOptions, BasicRejectOptions};

/// One consumer of a queue.
pub struct Inbox(pub(super) lapin::Consumer);

pub struct Delivery {
    pub message: Result<Message, CodecError>,
    pub reply_to: Option<String>,
    pub redelivered: bool,
    pub receipt: Receipt,
}

/// The duty to settle a delivery. Settling fails only with the connection, which the inbox reports,
/// and the broker then keeps the message.
pub struct Receipt(lapin::Acker);

impl Inbox {
    /// `None` once the consumer is cancelled, by us or by the broker. Safe to drop half-way.
    pub async fn next(&mut self) -> Result<Option<Delivery>, BrokerError> {
        Ok(self.0.next().await.transpose()?.map(|delivery| Delivery {
            message: codec::decode(&delivery.data),
            reply_to: delivery
                .properties
                .reply_to()
                .as_ref()
                .map(ToString::to_string),
            redelivered: delivery.redelivered,
            receipt: Receipt(delivery.acker),
        }))
    }

    /// Like [`Inbox::next`], for a consumer that is never meant to end.
    pub async fn expect_next(&mut self) -> Result<Delivery, BrokerError> {
        self.next()
            .await?
            .ok_or_else(|| BrokerError::Lost("the queue or the connection is gone".to_owned()))
    }
}

impl Receipt {
    pub async fn acknowledge(self) {
        let _ = self.0.ack(BasicAckOptions { multiple: false }).await;
    }

    /// Also acknowledges every earlier delivery of the connection that is still open.
    pub async fn acknowledge_all_so_far(self) {
        let _ = self.0.ack(BasicAckOptions { multiple: true }).await;
    }

    /// Moves the message to the set-aside queue.
    pub async fn set_aside(self) {
        let _ = self.0.reject(BasicRejectOptions { requeue: false }).await;
    }
}
