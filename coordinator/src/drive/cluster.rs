//! The coordinator's connection to the broker, kept up for as long as it takes.

use super::Event;
use crate::failure::{Failure, Result};
use cake_experiment::dispatch::Order;
use cake_proto::RollCall;
use cake_proto::broker::{Address, BrokerError, Link, Receipt, Sent, reconnect_pause, topology};
use cake_proto::codec::{self, Message, PROTOCOL};
use cake_runner::identity::{VERSION, random_word};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc::Sender};
use std::time::Duration;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::{JoinHandle, JoinSet};
use tracing::Instrument;

const CONNECTION_NAME: &str = "cake coordinator";
const RESULTS_PREFETCH: u16 = 512;
/// Bounds the encoded jobs in memory when the broker is slow to take them.
const UNCONFIRMED_BYTES: usize = 32 << 20;

enum Command {
    Send(Box<Order>),
    Settle(Vec<(Receipt, bool)>),
}

pub struct Cluster {
    runtime: Runtime,
    commands: UnboundedSender<Command>,
    unstarted: Option<(Carrier, Link)>,
    task: Option<JoinHandle<()>>,
}

struct Carrier {
    address: Address,
    commands: UnboundedReceiver<Command>,
    is_connected: Arc<AtomicBool>,
}

impl Cluster {
    /// Only this first connection may fail.
    pub fn connect(address: Address, is_connected: Arc<AtomicBool>) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Failure::unavailable(format!("cannot use the broker {address}: {cause}"))
        };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(|cause| unusable(&cause))?;
        match runtime.block_on(Link::connect(&address, CONNECTION_NAME)) {
            Ok(link) => {
                let (sender, commands) = unbounded_channel();
                let unstarted = Some((
                    Carrier {
                        address,
                        commands,
                        is_connected,
                    },
                    link,
                ));
                Ok(Cluster {
                    runtime,
                    commands: sender,
                    unstarted,
                    task: None,
                })
            }
            Err(cause) => {
                runtime.shutdown_background();
                Err(unusable(&cause))
            }
        }
    }

    pub(super) fn start(&mut self, run: &str, events: Sender<Event>) {
        if let Some((carrier, link)) = self.unstarted.take() {
            self.task = Some(
                self.runtime.spawn(
                    carrier
                        .stay_connected(link, run.to_owned(), events)
                        .in_current_span(),
                ),
            );
        }
    }

    pub(super) fn send(&self, order: Order) {
        let _ = self.commands.send(Command::Send(Box::new(order)));
    }

    pub(super) fn settle(&self, receipts: Vec<(Receipt, bool)>) {
        let _ = self.commands.send(Command::Settle(receipts));
    }

    /// The results queue ends with the connection, which tells workers to drop the run's jobs.
    pub(super) fn close(self) {
        drop(self.commands);
        if let Some(task) = self.task {
            let _ = self
                .runtime
                .block_on(async { tokio::time::timeout(Duration::from_secs(1), task).await });
        }
        self.runtime.shutdown_background();
    }
}

impl Carrier {
    async fn stay_connected(mut self, mut link: Link, run: String, events: Sender<Event>) {
        loop {
            let outcome = self.carry(&link, &run, &events).await;
            self.is_connected.store(false, Ordering::Relaxed);
            let Err(cause) = outcome else {
                return link.close().await;
            };
            tracing::warn!(
                "lost the broker {}: {cause}; nothing recorded is lost, and the run goes on when it is back",
                self.address
            );
            let _ = events.send(Event::Disconnected);
            link.close().await;
            link = self.reconnect().await;
            // Dispatch sends these again.
            while self.commands.try_recv().is_ok() {}
            tracing::info!("connected to the broker again");
            let _ = events.send(Event::Reconnected);
        }
    }

    async fn reconnect(&self) -> Link {
        let mut failures = 0;
        loop {
            tokio::time::sleep(reconnect_pause(failures)).await;
            match Link::connect(&self.address, CONNECTION_NAME).await {
                Ok(link) => return link,
                Err(cause) if failures % 8 == 0 => {
                    tracing::warn!("cannot reach the broker: {cause}; trying again")
                }
                Err(_) => {}
            }
            failures += 1;
        }
    }

    /// `Ok` means that the driver is done.
    async fn carry(
        &mut self,
        link: &Link,
        run: &str,
        events: &Sender<Event>,
    ) -> Result<(), BrokerError> {
        let reply_to: Arc<str> = topology::results_queue(run, random_word()).into();
        let mut results = link.take_results(&reply_to, RESULTS_PREFETCH).await?;
        link.broadcast(&Message::RollCall(RollCall {
            run: run.to_owned(),
            version: VERSION.to_owned(),
            protocol: PROTOCOL,
        }))
        .await?;
        self.is_connected.store(true, Ordering::Relaxed);
        let (mut unconfirmed, mut unconfirmed_bytes) = (JoinSet::new(), 0);
        loop {
            tokio::select! {
                command = self.commands.recv(), if unconfirmed_bytes < UNCONFIRMED_BYTES => match command {
                    None => return Ok(()),
                    Some(Command::Settle(receipts)) => settle(receipts).await,
                    Some(Command::Send(order)) => {
                        let Order { queue, job } = *order;
                        let bytes = codec::encode(&Message::Job(Box::new(job))).map_err(|cause| BrokerError::Lost(cause.to_string()))?;
                        let (link, reply_to) = (link.clone(), reply_to.clone());
                        unconfirmed_bytes += bytes.len();
                        let sending = async move { (link.send(&queue, &bytes, Some(&reply_to)).await, bytes.len()) };
                        spawn_in_order(&mut unconfirmed, sending).await;
                    }
                },
                Some(Ok((sent, bytes))) = unconfirmed.join_next() => {
                    unconfirmed_bytes -= bytes;
                    if let Sent::NoQueue(queue) = sent? {
                        let _ = events.send(Event::NoQueue(queue));
                    }
                }
                delivery = results.expect_next() => drop(events.send(Event::Delivered(delivery?))),
            }
        }
    }
}

/// Tasks start in no set order, but dispatch relies on jobs entering a queue in the order of their
/// ids. A publication takes its place on the channel when it is first polled, so that is done here.
async fn spawn_in_order<T: Send + 'static>(
    tasks: &mut JoinSet<T>,
    sending: impl Future<Output = T> + Send + 'static,
) {
    let mut sending = Box::pin(sending);
    match futures_lite::future::poll_once(&mut sending).await {
        Some(sent) => tasks.spawn(std::future::ready(sent)),
        None => tasks.spawn(sending),
    };
}

async fn settle(receipts: Vec<(Receipt, bool)>) {
    let mut latest = None;
    for (receipt, is_in_order) in receipts {
        if is_in_order {
            latest = Some(receipt)
        } else {
            receipt.set_aside().await
        }
    }
    if let Some(latest) = latest {
        latest.acknowledge_all_so_far().await;
    }
}
