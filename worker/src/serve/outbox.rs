//! Replies that the broker has yet to confirm. They outlive a connection, ours or the coordinator's.
//! A job is acknowledged only once its reply is confirmed, and the worker plays on meanwhile.

use super::runs::{RunKey, Runs};
use cake_proto::broker::{BrokerError, Link, Receipt, Sent};
use cake_proto::{DetailedReply, Outcome, codec};
use std::collections::BTreeMap;
use tokio::task::JoinSet;

struct Outgoing {
    run: RunKey,
    reply: DetailedReply,
    receipt: Receipt,
}

#[derive(Default)]
pub struct Outbox {
    unsent: Vec<Outgoing>,
    /// By token, each with the queue that it was sent to, and its size.
    unconfirmed: BTreeMap<u64, (Outgoing, String, usize)>,
    confirms: JoinSet<(u64, Result<Sent, BrokerError>)>,
    next_token: u64,
}

impl Outbox {
    pub fn add(&mut self, run: RunKey, mut reply: DetailedReply, receipt: Receipt) {
        // Its coordinator may be one that knows no details.
        if matches!(run, RunKey::Unlisted(_)) {
            reply.details.clear();
        }
        self.unsent.push(Outgoing {
            run,
            reply,
            receipt,
        });
    }

    /// Sends the replies whose runs can be reached, and drops those whose runs have ended.
    pub async fn flush(&mut self, link: &Link, runs: &Runs) {
        for mut outgoing in std::mem::take(&mut self.unsent) {
            match runs.reply_to(&outgoing.run).map(str::to_owned) {
                Some(queue) => {
                    let bytes = outgoing.encode();
                    let (token, link) = (self.next_token, link.clone());
                    self.next_token += 1;
                    self.unconfirmed
                        .insert(token, (outgoing, queue.clone(), bytes.len()));
                    self.confirms
                        .spawn(async move { (token, link.send(&queue, &bytes, None).await) });
                }
                None if runs.has_ended(&outgoing.run) => outgoing.receipt.acknowledge().await,
                None => self.unsent.push(outgoing),
            }
        }
    }

    /// The next confirm for [`Self::on_confirm`], or `None` if none is awaited. Safe to drop half-way.
    pub async fn next_confirm(&mut self) -> Option<Result<(u64, Sent), BrokerError>> {
        Some(match self.confirms.join_next().await? {
            Ok((token, sent)) => sent.map(|sent| (token, sent)),
            Err(error) => Err(BrokerError::Lost(error.to_string())),
        })
    }

    pub async fn on_confirm(&mut self, token: u64, sent: &Sent) {
        match (self.unconfirmed.remove(&token), sent) {
            (Some((outgoing, queue, _)), Sent::NoQueue(gone)) if queue == *gone => {
                self.unsent.push(outgoing)
            }
            (Some((outgoing, ..)), _) => outgoing.receipt.acknowledge().await,
            (None, _) => {}
        }
    }

    /// What was not confirmed is sent again, unless it is what the broker refused as too large.
    pub fn on_disconnect(&mut self, size_limit: Option<usize>) {
        self.confirms = JoinSet::new();
        for (mut outgoing, _, size) in std::mem::take(&mut self.unconfirmed).into_values() {
            if let Some(limit) = size_limit.filter(|&limit| size > limit) {
                outgoing.fail(format!(
                    "it has {size} bytes, and the broker's max_message_size is {limit}"
                ));
            }
            self.unsent.push(outgoing);
        }
    }

    pub fn batches(&self) -> impl Iterator<Item = u64> {
        let unconfirmed = self.unconfirmed.values().map(|(outgoing, ..)| outgoing);
        self.unsent
            .iter()
            .chain(unconfirmed)
            .map(|outgoing| outgoing.reply.reply.ticket.batch)
    }
}

impl Outgoing {
    fn encode(&mut self) -> Vec<u8> {
        codec::encode_reply(&self.reply).unwrap_or_else(|error| {
            self.fail(error.to_string());
            codec::encode_reply(&self.reply).unwrap_or_default()
        })
    }

    fn fail(&mut self, cause: String) {
        self.reply.reply.outcome = Outcome::Failed(format!("its result cannot be sent: {cause}"));
        self.reply.details.clear();
    }
}
