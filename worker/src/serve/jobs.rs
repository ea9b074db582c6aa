//! The way of a job through a worker, from its delivery to its reply. All of this outlives a
//! connection, as a game may.

use super::held::{Held, HeldJobs};
use super::intake::{Arrival, Source};
use super::outbox::Outbox;
use super::runs::{RunKey, Runs};
use crate::metrics::WorkerMetrics;
use cake_proto::broker::{Receipt, Sent};
use cake_proto::codec::AnyMessage;
use cake_proto::{DetailedReply, Outcome};
use cake_runner::builtin::is_tiny_batch;
use cake_runner::identity::Identity;
use cake_runner::pool::{Pool, Task};
use cake_runner::runner;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::Instant;

/// Where a job came from, and what settles it there.
pub struct Origin {
    pub source: Arc<Source>,
    receipt: Receipt,
}

pub struct Jobs<'a> {
    pub identity: Identity,
    pub metrics: Arc<WorkerMetrics>,
    pub held: HeldJobs<Origin>,
    pub runs: Runs,
    pub outbox: Outbox,
    /// Replies from the pool, by their jobs' tokens.
    pub finished: mpsc::UnboundedReceiver<(u64, DetailedReply)>,
    /// Where the clock of `held` begins.
    pub epoch: Instant,
    finish: mpsc::UnboundedSender<(u64, DetailedReply)>,
    pool: &'a Pool,
}

impl<'a> Jobs<'a> {
    pub fn new(identity: Identity, pool: &'a Pool, metrics: Arc<WorkerMetrics>) -> Self {
        let (finish, finished) = mpsc::unbounded_channel();
        Jobs {
            held: HeldJobs::new(identity.threads),
            identity,
            metrics,
            runs: Runs::default(),
            outbox: Outbox::default(),
            finished,
            epoch: Instant::now(),
            finish,
            pool,
        }
    }

    /// The batches that will be answered.
    pub fn batches(&self) -> impl Iterator<Item = u64> {
        self.held
            .iter()
            .map(|held| held.job.ticket.batch)
            .chain(self.outbox.batches())
    }

    pub async fn on_arrival(&mut self, Arrival { source, received }: Arrival) {
        let receipt = received.receipt;
        let (job, reply_to) = match (received.message, received.reply_to) {
            (Ok(AnyMessage::Job(job)), Some(reply_to)) => (job, reply_to),
            (Ok(_), _) => {
                return self
                    .set_aside(receipt, "it is not a job with a queue to reply to")
                    .await;
            }
            (Err(error), _) => return self.set_aside(receipt, &error.to_string()).await,
        };
        let run = source
            .run
            .map_or_else(|| RunKey::Unlisted(reply_to.into()), RunKey::Listed);
        let is_here = || self.batches().any(|batch| batch == job.ticket.batch);
        if self.runs.has_ended(&run) || (received.redelivered && is_here()) {
            receipt.acknowledge().await;
        } else if received.redelivered {
            // It may be what killed its last worker. Only its coordinator can count that, so it decides.
            tracing::info!(
                run = job.ticket.run,
                batch = job.ticket.batch,
                "handing back a batch that another connection lost"
            );
            self.metrics.redelivered();
            let reply = runner::reply(&self.identity, &job, Outcome::Orphaned);
            self.outbox.add(run, reply.into(), receipt);
        } else {
            let is_quick = source.is_quick && !job.alone && is_tiny_batch(&job);
            let held = Held {
                job: job.into(),
                run,
                receipt: Origin { source, receipt },
                is_quick,
            };
            self.held.add(held, self.epoch.elapsed());
        }
    }

    async fn set_aside(&self, receipt: Receipt, why: &str) {
        tracing::warn!("set a message aside: {why}");
        self.metrics.set_aside();
        receipt.set_aside().await;
    }

    /// Hands the run's first waiting job to the pool.
    pub fn begin(&mut self, run: &RunKey) {
        let Some((token, playing)) = self.held.begin(run, self.epoch.elapsed()) else {
            return;
        };
        let finish = self.finish.clone();
        let mut task = Task::new(playing.held.job.clone(), move |reply| {
            drop(finish.send((token, reply)))
        });
        (task.stop, task.abandon) = (playing.stop.clone(), playing.abandon.clone());
        self.pool.submit(task);
    }

    /// Returns whether the job was given back because its bot is missing.
    pub async fn on_finished(&mut self, token: u64, detailed: DetailedReply) -> bool {
        let reply = &detailed.reply;
        let took = Duration::from_nanos(reply.sample.wall_nanos);
        let Some(playing) = self.held.end(token, took, self.epoch.elapsed()) else {
            return false;
        };
        let Held {
            run: key,
            receipt: origin,
            ..
        } = playing.held;
        if playing.abandon.load(Ordering::Relaxed) {
            origin.receipt.acknowledge().await;
            return false;
        }
        let (run, batch) = (reply.ticket.run.as_str(), reply.ticket.batch);
        let lacks_bot = reply.outcome == Outcome::Returned;
        match &reply.outcome {
            Outcome::Failed(cause) => tracing::warn!(run, batch, "a batch failed: {cause}"),
            Outcome::Played(_) => {
                tracing::debug!(run, batch, seconds = took.as_secs_f64(), "played a batch")
            }
            _ => {}
        }
        self.outbox.add(key, detailed, origin.receipt);
        lacks_bot
    }

    pub async fn on_sent(&mut self, sent: Sent) {
        if let Sent::NoQueue(queue) = sent {
            let unlisted = RunKey::Unlisted(queue.as_str().into());
            self.runs.on_no_queue(queue);
            self.drop_runs([unlisted]).await;
        }
    }

    pub async fn drop_runs(&mut self, runs: impl IntoIterator<Item = RunKey>) {
        for run in runs {
            if let Some(held) = self.held.iter().find(|held| held.run == run) {
                tracing::info!(
                    run = held.job.ticket.run,
                    "the run has ended; dropping its jobs"
                );
            }
            for held in self.held.abandon(&run) {
                held.receipt.receipt.acknowledge().await;
            }
        }
    }

    pub fn give_back(&mut self, jobs: Vec<Held<Origin>>) {
        for Held {
            job,
            run,
            receipt: origin,
            ..
        } in jobs
        {
            self.metrics.batch_returned();
            let reply = runner::reply(&self.identity, &job, Outcome::Returned);
            self.outbox.add(run, reply.into(), origin.receipt);
        }
    }
}
