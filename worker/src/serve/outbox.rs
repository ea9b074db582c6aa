//! Replies that the broker has yet to confirm. They outlive a connection, ours or the coordinator's.
//! A job is acknowledged only once its reply is confirmed, and the worker plays on meanwhile.

use super::runs::{RunId, Runs};
use cake_proto::broker::{BrokerError, Link, Receipt, Sent};
use cake_proto::codec::{CodecError, Message};
use cake_proto::{Outcome, Reply};
use std::collections::BTreeMap;
use tokio::task::JoinSet;

struct Outgoing {
    run: RunId,
    batch: u64,
    /// This is always a [`Message::Reply`].
    message: Message,
    /// It settles the job that the reply answers.
    receipt: Receipt,
}

struct Unconfirmed {
    outgoing: Outgoing,
    /// The queue that it was sent to.
    queue: String,
    bytes: usize,
}

#[derive(Default)]
pub struct Outbox {
    unsent: Vec<Outgoing>,
    /// The key is a token, which comes back with the confirm.
    unconfirmed: BTreeMap<u64, Unconfirmed>,
    confirms: JoinSet<(u64, Result<Sent, BrokerError>)>,
    next_token: u64,
}

impl Outbox {
    pub fn add(&mut self, run: RunId, reply: Reply, receipt: Receipt) {
        self.unsent.push(Outgoing {
            run,
            batch: reply.ticket.batch,
            message: Message::Reply(Box::new(reply)),
            receipt,
        });
    }

    /// Sends the replies whose runs can be reached, and drops those whose runs have ended.
    pub async fn flush(&mut self, link: &Link, runs: &Runs) {
        for outgoing in std::mem::take(&mut self.unsent) {
            match runs.reply_to(outgoing.run) {
                Some(queue) => self.send(link, queue, outgoing).await,
                None if runs.has_ended(outgoing.run) => outgoing.receipt.acknowledge().await,
                None => self.unsent.push(outgoing),
            }
        }
    }

    async fn send(&mut self, link: &Link, queue: &str, mut outgoing: Outgoing) {
        let encoded = match outgoing.encode() {
            Ok(encoded) => encoded,
            Err(cause) => {
                tracing::warn!(
                    batch = outgoing.batch,
                    "set a job aside, as no answer to it can be sent: {cause}"
                );
                return outgoing.receipt.set_aside().await;
            }
        };
        let token = self.next_token;
        self.next_token += 1;
        let unconfirmed = Unconfirmed {
            outgoing,
            queue: queue.to_owned(),
            bytes: encoded.len(),
        };
        self.unconfirmed.insert(token, unconfirmed);
        let link = link.clone();
        let queue = queue.to_owned();
        self.confirms
            .spawn(async move { (token, link.send(&queue, &encoded).await) });
    }

    /// The next confirm for [`Self::on_confirm`], or `None` if none is awaited. The future is safe
    /// to drop half-way.
    pub async fn next_confirm(&mut self) -> Option<Result<(u64, Sent), BrokerError>> {
        Some(match self.confirms.join_next().await? {
            Ok((token, sent)) => sent.map(|sent| (token, sent)),
            Err(error) => Err(BrokerError::Lost(error.to_string())),
        })
    }

    pub async fn on_confirm(&mut self, token: u64, sent: &Sent) {
        let Some(Unconfirmed {
            outgoing, queue, ..
        }) = self.unconfirmed.remove(&token)
        else {
            return;
        };
        match sent {
            Sent::NoQueue(gone) if *gone == queue => self.unsent.push(outgoing),
            _ => outgoing.receipt.acknowledge().await,
        }
    }

    /// What was not confirmed is sent again, unless it is what the broker refused as too large.
    pub fn on_disconnect(&mut self, size_limit: Option<usize>) {
        self.confirms = JoinSet::new();
        for unconfirmed in std::mem::take(&mut self.unconfirmed).into_values() {
            let Unconfirmed {
                mut outgoing,
                bytes,
                ..
            } = unconfirmed;
            if let Some(limit) = size_limit.filter(|&limit| bytes > limit) {
                outgoing.fail(&format!(
                    "it has {bytes} bytes, and the broker's max_message_size is {limit}"
                ));
            }
            self.unsent.push(outgoing);
        }
    }

    pub fn batches(&self) -> impl Iterator<Item = u64> {
        let unconfirmed = self.unconfirmed.values().map(|sent| &sent.outgoing);
        let all = self.unsent.iter().chain(unconfirmed);
        all.map(|outgoing| outgoing.batch)
    }
}

impl Outgoing {
    /// A result that cannot be encoded becomes a failure, which tells the coordinator why.
    fn encode(&mut self) -> Result<Vec<u8>, CodecError> {
        self.message.encode().or_else(|error| {
            self.fail(&error.to_string());
            self.message.encode()
        })
    }

    fn fail(&mut self, cause: &str) {
        if let Message::Reply(reply) = &mut self.message {
            reply.outcome = Outcome::Failed(format!("its result cannot be sent: {cause}"));
        }
    }
}
