//! The queues that a worker takes jobs from, on one connection.

use super::group::{Offer, QueueChoice};
use super::runs::Runs;
use cake_proto::broker::{BrokerError, Inbox, Link, Received};
use std::collections::BTreeMap;
use std::sync::Arc;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

/// For jobs that take less time than a round trip to the broker.
const QUICK_PREFETCH: u16 = 96;

/// A queue that jobs come from.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub queue: String,
    /// `None` for the queue that the group shares.
    pub run: Option<u64>,
    pub is_quick: bool,
    pub prefetch: u16,
}

pub struct Arrival {
    pub source: Arc<Source>,
    pub received: Received,
}

struct Subscription {
    source: Arc<Source>,
    /// Dropping it cancels the consumer. It closes once the consumer has ended.
    keep: oneshot::Sender<()>,
}

pub struct Intake {
    pub group: String,
    pub offer: Offer,
    link: Link,
    /// Little more than a job a thread: a job that waits here cannot go to an idle worker.
    prefetch: u16,
    subscriptions: BTreeMap<String, Subscription>,
    consumers: JoinSet<Result<(), BrokerError>>,
    /// `None` once it is closed.
    arrive: Option<mpsc::UnboundedSender<Arrival>>,
    arrivals: mpsc::UnboundedReceiver<Arrival>,
}

impl Intake {
    pub fn new(link: Link, threads: usize) -> Self {
        let (arrive, arrivals) = mpsc::unbounded_channel();
        Intake {
            group: String::new(),
            offer: Offer::default(),
            link,
            prefetch: (threads + threads.div_ceil(4)) as u16,
            subscriptions: BTreeMap::new(),
            consumers: JoinSet::new(),
            arrive: Some(arrive),
            arrivals,
        }
    }

    /// Joins the group of the workers that make this offer. Returns whether that is a change.
    pub async fn join_group(
        &mut self,
        offer: Offer,
        choice: &mut QueueChoice,
    ) -> Result<bool, BrokerError> {
        if self.is_closed() || (!self.group.is_empty() && offer == self.offer) {
            return Ok(false);
        }
        self.subscriptions.clear();
        (self.group, self.offer) = (choice.queue_for(&offer), offer);
        let taken = self.link.take_jobs(&self.group, self.prefetch).await;
        choice.note(taken.is_ok());
        let inbox =
            taken.inspect_err(|_| tracing::warn!(queue = self.group, "cannot take jobs"))?;
        tracing::info!(
            queue = self.group,
            bots = self.offer.bots.len(),
            "taking jobs"
        );
        let source = Source {
            queue: self.group.clone(),
            run: None,
            is_quick: false,
            prefetch: self.prefetch,
        };
        self.subscribe(source, std::future::ready(Ok(inbox)));
        Ok(true)
    }

    /// Takes from the queues that the runs list for this group, and from no others of a run.
    pub fn follow(&mut self, runs: &Runs) {
        let group = self.group.clone();
        let listed: BTreeMap<_, _> = runs
            .queues(&group)
            .map(|listed| (&listed.1.name, listed))
            .collect();
        self.subscriptions
            .retain(|name, Subscription { source, keep }| {
                source.run.is_none() || (listed.contains_key(name) && !keep.is_closed())
            });
        for (name, (run, queue)) in listed {
            if !self.subscriptions.contains_key(name) {
                let prefetch = self.prefetch + if queue.is_quick { QUICK_PREFETCH } else { 0 };
                let source = Source {
                    queue: name.clone(),
                    run: Some(run),
                    is_quick: queue.is_quick,
                    prefetch,
                };
                let (link, name) = (self.link.clone(), name.clone());
                self.subscribe(
                    source,
                    async move { link.take_run_jobs(&name, prefetch).await },
                );
            }
        }
    }

    fn subscribe(
        &mut self,
        source: Source,
        inbox: impl Future<Output = Result<Inbox, BrokerError>> + Send + 'static,
    ) {
        let Some(arrive) = self.arrive.clone() else {
            return;
        };
        let (source, link, (keep, kept)) =
            (Arc::new(source), self.link.clone(), oneshot::channel());
        self.subscriptions.insert(
            source.queue.clone(),
            Subscription {
                source: source.clone(),
                keep,
            },
        );
        self.consumers.spawn(async move {
            let pass_on = |received| {
                drop(arrive.send(Arrival {
                    source: source.clone(),
                    received,
                }))
            };
            let outcome = async { consume(&link, inbox.await?, kept, pass_on).await }.await;
            // A run's queue goes with its run or its node. If it is still listed, it is tried again.
            if source.run.is_some() {
                Ok(())
            } else {
                outcome
            }
        });
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        let live = self
            .subscriptions
            .values()
            .filter(|subscription| !subscription.keep.is_closed());
        live.map(|subscription| &subscription.source)
    }

    pub fn takes_from(&self, source: &Arc<Source>) -> bool {
        let current = self.subscriptions.get(&source.queue);
        current.is_some_and(|subscription| Arc::ptr_eq(&subscription.source, source))
    }

    pub fn is_closed(&self) -> bool {
        self.arrive.is_none()
    }

    /// [`Self::next`] still yields what was on its way, and then `None`.
    pub fn close(&mut self) {
        self.subscriptions.clear();
        self.arrive = None;
    }

    /// Safe to drop half-way.
    pub async fn next(&mut self) -> Result<Option<Arrival>, BrokerError> {
        loop {
            tokio::select! {
                biased;
                Some(Ok(ended)) = self.consumers.join_next() => ended?,
                arrival = self.arrivals.recv() => return Ok(arrival),
            }
        }
    }
}

async fn consume(
    link: &Link,
    mut inbox: Inbox,
    mut kept: oneshot::Receiver<()>,
    pass_on: impl Fn(Received),
) -> Result<(), BrokerError> {
    loop {
        tokio::select! {
            biased;
            _ = &mut kept => break,
            received = inbox.expect() => pass_on(received?),
        }
    }
    link.cancel(&inbox).await?;
    while let Some(received) = inbox.receive().await? {
        pass_on(received);
    }
    Ok(())
}
