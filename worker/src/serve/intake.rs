//! The queues that a worker takes jobs from, on one connection.

use super::group::group_name;
use super::runs::{RunId, Runs};
use cake_proto::Offer;
use cake_proto::broker::{BrokerError, Delivery, Link};
use std::collections::BTreeMap;
use std::sync::Arc;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

/// This many more jobs are fetched from a queue whose jobs take less time than a round trip.
const QUICK_PREFETCH: u16 = 96;

/// A queue that jobs come from.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub queue: String,
    pub run: RunId,
    pub is_quick: bool,
    pub prefetch: u16,
}

pub struct Arrival {
    pub source: Arc<Source>,
    pub delivery: Delivery,
}

struct Subscription {
    source: Arc<Source>,
    /// Dropping it cancels the consumer. It closes once the consumer has ended.
    keep: oneshot::Sender<()>,
}

pub struct Intake {
    /// The name of the group that `offer` puts this worker in.
    pub group: String,
    pub offer: Offer,
    link: Link,
    /// It is little more than a job a thread, as a job that waits here cannot go to an idle worker.
    prefetch: u16,
    subscriptions: BTreeMap<String, Subscription>,
    consumers: JoinSet<()>,
    /// This is `None` once the intake is closed.
    arrive: Option<mpsc::UnboundedSender<Arrival>>,
    arrivals: mpsc::UnboundedReceiver<Arrival>,
}

impl Intake {
    pub fn new(link: Link, threads: usize, offer: Offer) -> Self {
        let (arrive, arrivals) = mpsc::unbounded_channel();
        let mut intake = Intake {
            group: String::new(),
            offer: Offer::default(),
            link,
            prefetch: (threads + threads.div_ceil(4)) as u16,
            subscriptions: BTreeMap::new(),
            consumers: JoinSet::new(),
            arrive: Some(arrive),
            arrivals,
        };
        intake.join_group(offer);
        intake
    }

    /// Joins the group of the workers that make this offer. Returns whether that is a change.
    pub fn join_group(&mut self, offer: Offer) -> bool {
        if self.is_closed() || offer == self.offer {
            return false;
        }
        self.subscriptions.clear();
        self.group = group_name(&offer);
        self.offer = offer;
        tracing::info!(
            group = self.group,
            bots = self.offer.bots.len(),
            "taking jobs"
        );
        true
    }

    /// Takes from the queues that the runs list for this group, and from no others. A consumer
    /// that has failed is started again.
    pub fn follow(&mut self, runs: &Runs) {
        while self.consumers.try_join_next().is_some() {}
        let group = self.group.clone();
        let listed: BTreeMap<_, _> = runs
            .queues(&group)
            .map(|(run, queue)| (&queue.name, (run, queue.is_quick)))
            .collect();
        self.subscriptions.retain(|name, subscription| {
            listed.contains_key(name) && !subscription.keep.is_closed()
        });
        for (name, (run, is_quick)) in listed {
            if !self.subscriptions.contains_key(name) {
                self.subscribe(Arc::new(Source {
                    queue: name.clone(),
                    run,
                    is_quick,
                    prefetch: self.prefetch + if is_quick { QUICK_PREFETCH } else { 0 },
                }));
            }
        }
    }

    fn subscribe(&mut self, source: Arc<Source>) {
        let Some(arrive) = self.arrive.clone() else {
            return;
        };
        let (keep, kept) = oneshot::channel();
        let subscription = Subscription {
            source: source.clone(),
            keep,
        };
        self.subscriptions
            .insert(source.queue.clone(), subscription);
        let link = self.link.clone();
        self.consumers.spawn(async move {
            let queue = &source.queue;
            match consume(&link, &source, kept, arrive).await {
                Ok(()) => {}
                Err(BrokerError::Refused(cause)) => {
                    tracing::warn!(queue, "cannot take jobs: {cause}")
                }
                // A run's queue goes with its run or its node, which is no fault of the connection.
                Err(BrokerError::Lost(cause)) => {
                    tracing::debug!(queue, "no longer taking jobs: {cause}")
                }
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

    /// The future is safe to drop half-way.
    pub async fn next(&mut self) -> Option<Arrival> {
        self.arrivals.recv().await
    }
}

/// Passes on the jobs of one queue until `kept` ends, and then those that were on their way.
async fn consume(
    link: &Link,
    source: &Arc<Source>,
    mut kept: oneshot::Receiver<()>,
    arrive: mpsc::UnboundedSender<Arrival>,
) -> Result<(), BrokerError> {
    let pass_on = |delivery| {
        let source = source.clone();
        // If the intake is gone, so is its connection, and the broker has taken the job back.
        let _ = arrive.send(Arrival { source, delivery });
    };
    let mut inbox = link.take_jobs(&source.queue, source.prefetch).await?;
    loop {
        tokio::select! {
            biased;
            _ = &mut kept => break,
            delivery = inbox.expect() => pass_on(delivery?),
        }
    }
    link.cancel(&inbox).await?;
    while let Some(delivery) = inbox.receive().await? {
        pass_on(delivery);
    }
    Ok(())
}
