//! Passing workers' messages on to the scheduler.

use super::content::Requests;
use crate::executor::shared::Shared;
use crate::scheduler::RunId;
use cake_proto::Presence;
use cake_proto::broker::{BrokerError, Inbox, Receipt};
use cake_proto::codec::{AnyMessage, PROTOCOL};
use cake_runner::identity::VERSION;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::timeout;

/// Versions to warn of, once each.
const MOST_INCOMPATIBLE: usize = 16;

/// A run's queues are named after the group, and AMQP allows 255 bytes.
const LONGEST_GROUP: usize = 200;
/// Keeps a request small while it waits.
const LONGEST_HASH: usize = 256;

/// Results are acknowledged together, as each acknowledgement costs a write. Well below the prefetch.
const MOST_UNACKNOWLEDGED: usize = 64;
/// Or after this long without a result, as the broker closes a channel that keeps one for too long.
const ACKNOWLEDGE_AFTER: Duration = Duration::from_millis(100);

/// `list_requests` gets the connection of each worker that asks for the run lists.
pub async fn take_announcements(
    mut inbox: Inbox,
    shared: Arc<Shared>,
    list_requests: mpsc::Sender<u64>,
) -> Result<(), BrokerError> {
    loop {
        let received = inbox.expect().await?;
        let Ok(AnyMessage::Announcement(announcement)) = received.message else {
            received.receipt.set_aside().await;
            continue;
        };
        let Presence {
            worker,
            version,
            protocol,
            ..
        } = &announcement.presence;
        if *protocol == PROTOCOL && announcement.presence.queue.len() <= LONGEST_GROUP {
            shared.update(|state| state.scheduler.on_announcement(&announcement));
        } else if *protocol != PROTOCOL
            && shared.update(|state| {
                state.incompatible.len() < MOST_INCOMPATIBLE
                    && state.incompatible.insert((version.clone(), *protocol))
            })
        {
            tracing::warn!(
                "worker {worker} is version {version} (protocol {protocol}) and cannot work with this coordinator, \
                 version {VERSION} (protocol {PROTOCOL}); upgrade the older one"
            );
        }
        if let Some(connection) = announcement.wants_run_lists {
            // If too many ask, this one gets the next list that goes to all.
            let _ = list_requests.try_send(connection);
        }
        received.receipt.acknowledge().await;
    }
}

/// A result is acknowledged before it is stored, as its queue would not outlive this process anyway.
pub async fn take_results(
    mut inbox: Inbox,
    shared: Arc<Shared>,
    requests: Arc<Requests>,
    run: RunId,
) -> Result<(), BrokerError> {
    let mut unacknowledged: Vec<Receipt> = Vec::new();
    loop {
        let prompt = if unacknowledged.len() < MOST_UNACKNOWLEDGED {
            timeout(ACKNOWLEDGE_AFTER, inbox.expect()).await.ok()
        } else {
            None
        };
        let Some(received) = prompt.transpose()? else {
            if let Some(latest) = std::mem::take(&mut unacknowledged).pop() {
                latest.acknowledge_all_so_far().await;
            }
            continue;
        };
        let is_in_order = shared.update(|state| match received.message {
            Ok(AnyMessage::Reply(reply)) => state.scheduler.on_reply(run, *reply),
            Ok(AnyMessage::PieceRequest(request)) if request.content.hash.len() <= LONGEST_HASH => {
                requests.add(run, request);
                true
            }
            // A worker is asking whether this queue still exists.
            Ok(AnyMessage::Announcement(_)) => true,
            other => {
                let why = other.map_or_else(
                    |error| error.to_string(),
                    |_| "it is not a result".to_owned(),
                );
                state.scheduler.on_garbage(run, &why);
                false
            }
        });
        if is_in_order {
            unacknowledged.push(received.receipt);
        } else {
            received.receipt.set_aside().await;
        }
    }
}
