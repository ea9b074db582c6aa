//! Passing workers' messages on to the scheduler.

use super::content::PieceRequests;
use crate::delivery::RunId;
use crate::executor::shared::Shared;
use cake_proto::broker::{BrokerError, Inbox, Receipt};
use cake_proto::codec::{CodecError, Introduction, Message, PROTOCOL};
use cake_runner::identity::VERSION;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;
use tokio::time::timeout;

/// A run's queues are named after the group, and AMQP allows 255 bytes.
const LONGEST_GROUP: usize = 200;
/// This limit keeps a request small while it waits.
const LONGEST_HASH: usize = 256;

/// Results are acknowledged together, as each acknowledgement costs a write. The number is well
/// below the prefetch.
const MOST_UNACKNOWLEDGED: usize = 64;
/// They are also acknowledged after this long without a result, as the broker closes a channel that
/// keeps one for too long.
const ACKNOWLEDGE_AFTER: Duration = Duration::from_millis(100);

/// A worker that has just connected, and waits for the run lists in its connection's queue.
pub struct Newcomer {
    pub connection: u64,
    pub speaks_our_protocol: bool,
}

pub async fn take_announcements(
    mut inbox: Inbox,
    shared: Arc<Shared>,
    newcomers: mpsc::Sender<Newcomer>,
) -> Result<(), BrokerError> {
    loop {
        let delivery = inbox.expect().await?;
        let speaks_our_protocol = delivery.message.is_ok();
        let wants_run_lists = match delivery.message {
            Ok(Message::Presence(presence)) if presence.group.len() <= LONGEST_GROUP => {
                shared.update(|state| state.scheduler.on_presence(&presence));
                presence.wants_run_lists
            }
            Err(CodecError::OtherProtocol {
                protocol,
                sender: Some(sender),
            }) => {
                name_stranger(&shared, &sender, protocol);
                sender.wants_run_lists
            }
            _ => {
                delivery.receipt.set_aside().await;
                continue;
            }
        };
        if let Some(connection) = wants_run_lists {
            // If too many ask, this one gets the next list that goes to all.
            let _ = newcomers.try_send(Newcomer {
                connection,
                speaks_our_protocol,
            });
        }
        delivery.receipt.acknowledge().await;
    }
}

fn name_stranger(shared: &Arc<Shared>, sender: &Introduction, protocol: u16) {
    let worker = sender.worker.as_deref().unwrap_or("without a name");
    let version = &sender.version;
    if shared.update(|state| state.strangers.hear(worker, version, Instant::now())) {
        tracing::warn!(
            "worker {worker} is version {version} (protocol {protocol}) and cannot work with this coordinator, \
             version {VERSION} (protocol {PROTOCOL}); upgrade the older one"
        );
    }
}

/// A result is acknowledged before it is stored, as its queue would not outlive this process anyway.
pub async fn take_results(
    mut inbox: Inbox,
    shared: Arc<Shared>,
    requests: Arc<PieceRequests>,
    run: RunId,
) -> Result<(), BrokerError> {
    let mut unacknowledged: Vec<Receipt> = Vec::new();
    loop {
        let prompt = if unacknowledged.len() < MOST_UNACKNOWLEDGED {
            timeout(ACKNOWLEDGE_AFTER, inbox.expect()).await.ok()
        } else {
            None
        };
        let Some(delivery) = prompt.transpose()? else {
            if let Some(latest) = std::mem::take(&mut unacknowledged).pop() {
                latest.acknowledge_all_so_far().await;
            }
            continue;
        };
        let is_in_order = shared.update(|state| match delivery.message {
            Ok(Message::Reply(reply)) => state.scheduler.on_reply(run, *reply),
            Ok(Message::PieceRequest(request)) if request.content.hash.len() <= LONGEST_HASH => {
                requests.add(run, request);
                true
            }
            Ok(Message::Probe) => true,
            Ok(_) => {
                state.scheduler.on_garbage(run, "it is not a result");
                false
            }
            Err(error) => {
                state.scheduler.on_garbage(run, &error.to_string());
                false
            }
        });
        if is_in_order {
            unacknowledged.push(delivery.receipt);
        } else {
            delivery.receipt.set_aside().await;
        }
    }
}
