//! Which queue a worker takes jobs from, and how many at a time.

use cake_game::Engine;
use cake_proto::broker::{BrokerError, Delivery, Inbox, Link, topology};
use sha2::{Digest, Sha256};
use std::cell::Cell;
use std::time::Duration;

/// Fetched ahead while batches take less time than a round trip to the broker.
const EXPRESS_PREFETCH: u16 = 96;
const QUICK_BATCH: Duration = Duration::from_millis(2);
const SLOW_BATCH: Duration = Duration::from_millis(25);
const QUICK_STREAK: u32 = 16;

/// Which of a few equal queues to use. A broker that is killed just after a quorum queue was made
/// can come back with that queue unable to answer, for good. Coordinators follow the announcements.
#[derive(Default)]
pub struct QueueChoice {
    failures: Cell<u32>,
}

impl QueueChoice {
    const FAILURES_TO_MOVE: u32 = 2;
    const QUEUES: u32 = 4;

    fn suffix(&self) -> String {
        match self.failures.get() / Self::FAILURES_TO_MOVE % Self::QUEUES {
            0 => String::new(),
            spare => format!(".spare-{spare}"),
        }
    }

    fn note(&self, has_answered: bool) {
        let failures = self.failures.get();
        self.failures.set(if has_answered {
            failures - failures % Self::FAILURES_TO_MOVE
        } else {
            failures.wrapping_add(1)
        });
    }
}

pub struct Intake<'a> {
    choice: &'a QueueChoice,
    pub queue: String,
    pub bots: Vec<String>,
    link: Link,
    /// Little more than a job a thread: a job that waits here cannot go to an idle worker.
    steady: Option<Inbox>,
    /// A quorum queue cannot change a consumer's prefetch, so a second consumer comes and goes.
    express: Option<Inbox>,
    /// Cancelled, but with deliveries still on their way.
    closing: Vec<Inbox>,
    quick_batches: u32,
}

impl<'a> Intake<'a> {
    pub fn new(link: Link, choice: &'a QueueChoice) -> Self {
        Intake {
            choice,
            queue: String::new(),
            bots: Vec::new(),
            link,
            steady: None,
            express: None,
            closing: Vec::new(),
            quick_batches: 0,
        }
    }

    /// Moves to the queue of the workers that have these bots, unless it is there already, or closed.
    pub async fn follow(&mut self, bots: Vec<String>, threads: usize) -> Result<(), BrokerError> {
        if self.is_closed() || (self.steady.is_some() && bots == self.bots) {
            return Ok(());
        }
        self.close().await?;
        self.queue = queue_for(&bots) + &self.choice.suffix();
        self.bots = bots;
        let prefetch = threads + threads.div_ceil(4);
        let taken = self.link.take_jobs(&self.queue, prefetch as u16).await;
        self.choice.note(taken.is_ok());
        self.steady =
            Some(taken.inspect_err(|_| tracing::warn!(queue = self.queue, "cannot take jobs"))?);
        tracing::info!(queue = self.queue, bots = self.bots.len(), "taking jobs");
        Ok(())
    }

    /// Returns whether jobs that were fetched ahead are now too many.
    pub async fn pace(&mut self, batch_time: Duration) -> Result<bool, BrokerError> {
        self.quick_batches = if batch_time < QUICK_BATCH {
            self.quick_batches.saturating_add(1)
        } else {
            0
        };
        if self.quick_batches >= QUICK_STREAK && self.express.is_none() && self.steady.is_some() {
            self.express = Some(self.link.take_jobs(&self.queue, EXPRESS_PREFETCH).await?);
        }
        let too_many = self.express.take_if(|_| batch_time > SLOW_BATCH);
        let was_express = too_many.is_some();
        self.cancel(too_many).await.map(|()| was_express)
    }

    pub fn is_express(&self) -> bool {
        self.express.is_some()
    }

    pub fn is_closed(&self) -> bool {
        self.steady.is_none() && !self.queue.is_empty()
    }

    pub async fn close(&mut self) -> Result<(), BrokerError> {
        for inbox in [self.steady.take(), self.express.take()] {
            self.cancel(inbox).await?;
        }
        Ok(())
    }

    async fn cancel(&mut self, inbox: Option<Inbox>) -> Result<(), BrokerError> {
        if let Some(inbox) = inbox {
            self.link.cancel(&inbox).await?;
            self.closing.push(inbox);
        }
        Ok(())
    }

    /// A delivery that was on its way to a cancelled consumer.
    pub async fn next_straggler(&mut self) -> Result<Option<Delivery>, BrokerError> {
        while let Some(inbox) = self.closing.last_mut() {
            match inbox.next().await? {
                Some(delivery) => return Ok(Some(delivery)),
                None => self.closing.pop(),
            };
        }
        Ok(None)
    }

    /// Safe to drop half-way.
    pub async fn next(&mut self) -> Result<Delivery, BrokerError> {
        if let Some(delivery) = self.next_straggler().await? {
            return Ok(delivery);
        }
        tokio::select! {
            delivery = next_of(&mut self.steady) => delivery,
            delivery = next_of(&mut self.express) => delivery,
        }
    }
}

async fn next_of(inbox: &mut Option<Inbox>) -> Result<Delivery, BrokerError> {
    match inbox {
        Some(inbox) => inbox.expect_next().await,
        None => std::future::pending().await,
    }
}

/// Named after the best engine, which implies the others, and a hash of the bots if there are any.
fn queue_for(bots: &[String]) -> String {
    let engine = Engine::available().pop().unwrap_or(Engine::Plain);
    if bots.is_empty() {
        return topology::jobs_queue(&engine.to_string());
    }
    let hash = format!("{:x}", Sha256::digest(bots.join(" ")));
    topology::jobs_queue(&format!("{engine}.bots-{}", &hash[..16]))
}
