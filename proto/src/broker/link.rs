//! Opening and closing a connection, and what the broker has said of it.

use super::{Address, BrokerError, topology};
use futures_lite::{Stream, StreamExt};
use lapin::{Channel, Connection, ConnectionProperties, Event};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

/// A broker may accept a connection and then say nothing.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(8);
/// The time allowed for steps that we can do without.
const BRIEF_WAIT: Duration = Duration::from_secs(1);

/// One connection to one node of the broker. Its clones share that connection.
#[derive(Clone)]
pub struct Link {
    pub(super) connection: Arc<Connection>,
    /// The broker confirms each message that is sent on this channel.
    pub(super) channel: Channel,
    /// This channel has no confirms, as lapin would keep each one until it is awaited.
    pub(super) broadcasts: Arc<Mutex<Channel>>,
    pub(super) size_limit: Arc<OnceLock<usize>>,
    alarm: watch::Receiver<Option<String>>,
    node: Arc<str>,
}

fn no_answer() -> BrokerError {
    BrokerError::Lost(format!("no answer within {} s", ANSWER_TIMEOUT.as_secs()))
}

impl Link {
    /// `name` is what the broker's own tools call the connection.
    pub async fn connect(address: &Address, name: &str) -> Result<Link, BrokerError> {
        let link = timeout(ANSWER_TIMEOUT, Self::open(address, name))
            .await
            .map_err(|_| no_answer())??;
        // This queue lives on one node, which may be down. Messages set aside meanwhile are dropped.
        let set_aside =
            async { topology::declare_set_aside(&link.connection.create_channel().await?).await };
        let _ = timeout(BRIEF_WAIT, set_aside).await;
        Ok(link)
    }

    async fn open(address: &Address, name: &str) -> lapin::Result<Link> {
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
        let (raise, alarm) = watch::channel(None);
        tokio::spawn(follow_alarms(connection.events_listener(), raise));
        let channel = connection.create_channel().await?;
        channel.confirm_select(Default::default()).await?;
        topology::declare_exchanges(&channel).await?;
        Ok(Link {
            broadcasts: Arc::new(Mutex::new(connection.create_channel().await?)),
            connection: Arc::new(connection),
            channel,
            size_limit: Arc::default(),
            alarm,
            node: address.to_string().into(),
        })
    }

    /// The address that it is connected to, without the password.
    pub fn node(&self) -> &str {
        &self.node
    }

    /// The broker's reason for taking no messages, such as `low on memory`, while that lasts.
    pub fn alarm(&self) -> Option<String> {
        self.alarm.borrow().clone()
    }

    /// Calls `on_change` with the reason when an alarm begins, and with `None` when it ends.
    pub async fn watch_alarm(&self, mut on_change: impl FnMut(Option<&str>)) -> ! {
        let mut alarm = self.alarm.clone();
        let mut told = None;
        while let Ok(now) = alarm
            .wait_for(|now| *now != told)
            .await
            .map(|now| now.clone())
        {
            on_change(now.as_deref());
            told = now;
        }
        loop {
            std::future::pending::<()>().await;
        }
    }

    /// The broker's `max_message_size`, if it has closed the channel over a larger message.
    pub fn size_limit(&self) -> Option<usize> {
        self.size_limit.get().copied()
    }

    /// Waits for the broker's answer. During an alarm there can be none, so that time does not count.
    pub(super) async fn in_time<T>(
        &self,
        step: impl Future<Output = lapin::Result<T>>,
    ) -> Result<T, BrokerError> {
        let mut step = std::pin::pin!(step);
        let mut alarm = self.alarm.clone();
        loop {
            let is_calm = alarm.borrow_and_update().is_none();
            tokio::select! {
                outcome = &mut step => return Ok(outcome?),
                Ok(()) = alarm.changed() => {}
                () = tokio::time::sleep(ANSWER_TIMEOUT), if is_calm => return Err(no_answer()),
            }
        }
    }

    /// Does not wait long for a broker that has stopped answering.
    pub async fn close(&self) {
        let _ = timeout(BRIEF_WAIT, self.connection.close(200, "done".into())).await;
    }
}

/// Ends with the last clone of the link.
async fn follow_alarms(events: impl Stream<Item = Event>, raise: watch::Sender<Option<String>>) {
    let follow = events.for_each(|event| match event {
        Event::ConnectionBlocked(reason) => drop(raise.send_replace(Some(reason))),
        Event::ConnectionUnblocked => drop(raise.send_replace(None)),
        _ => {}
    });
    futures_lite::future::or(follow, raise.closed()).await;
}
