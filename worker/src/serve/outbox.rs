//! Replies on their way. A job is acknowledged only once the broker has confirmed its reply, and
//! the worker plays on meanwhile.

use super::desk::Held;
use cake_proto::broker::{BrokerError, Link, Receipt, Sent};
use cake_proto::codec::{self, Message};
use cake_proto::{Outcome, Reply};
use std::collections::VecDeque;
use tokio::task::JoinSet;

const GONE_QUEUES_KEPT: usize = 256;

pub struct Outbox {
    link: Link,
    unconfirmed: JoinSet<Result<Sent, BrokerError>>,
    /// Result queues that no longer exist: nobody waits for their jobs.
    gone: VecDeque<String>,
}

impl Outbox {
    pub fn new(link: Link) -> Self {
        Outbox {
            link,
            unconfirmed: JoinSet::new(),
            gone: VecDeque::new(),
        }
    }

    pub fn answer(&mut self, held: Held<Receipt>, reply: Reply) {
        let link = self.link.clone();
        self.unconfirmed.spawn(async move {
            let sent = link.send(&held.reply_to, &encode(reply), None).await?;
            held.receipt.acknowledge().await;
            Ok(sent)
        });
    }

    /// The next confirm, or `None` if none is awaited. Safe to drop half-way.
    pub async fn next_confirm(&mut self) -> Option<Result<Sent, BrokerError>> {
        let joined = self.unconfirmed.join_next().await?;
        Some(joined.unwrap_or_else(|error| Err(BrokerError::Lost(error.to_string()))))
    }

    pub fn is_gone(&self, queue: &str) -> bool {
        self.gone.iter().any(|gone| gone == queue)
    }

    pub fn mark_gone(&mut self, queue: &str) {
        if !self.is_gone(queue) {
            tracing::info!(
                queue,
                "nobody waits for these results any more; dropping their jobs"
            );
            self.gone.truncate(GONE_QUEUES_KEPT);
            self.gone.push_front(queue.to_owned());
        }
    }
}

/// A reply that is too large becomes a failure that says so.
pub fn encode(reply: Reply) -> Vec<u8> {
    let (ticket, sample) = (reply.ticket.clone(), reply.sample.clone());
    codec::encode(&Message::Reply(Box::new(reply)))
        .or_else(|error| {
            let outcome = Outcome::Failed(format!("its result cannot be sent: {error}"));
            codec::encode(&Message::Reply(Box::new(Reply {
                ticket,
                sample,
                outcome,
            })))
        })
        .unwrap_or_default()
}
