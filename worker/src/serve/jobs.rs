//! The way of a job through a worker, from its delivery to its reply. All of this outlives a
//! connection, as a game may.

use super::announcing::Schedule;
use super::cache::{Cache, Refusal};
use super::fetches::{Fetched, Fetches, Request, Wanted};
use super::held::{Held, HeldJobs};
use super::intake::{Arrival, Source};
use super::offer::Stock;
use super::outbox::Outbox;
use super::runs::{RunId, Runs};
use cake_proto::broker::{Receipt, Sent};
use cake_proto::codec::Message;
use cake_proto::{ContentId, ContentKind, Job, Offer, Outcome, Piece, Player, PlayerKind, Reply};
use cake_runner::builtin::is_tiny_batch;
use cake_runner::identity::{Identity, random_word};
use cake_runner::pool::{Pool, Task};
use cake_runner::runner;
use cake_telemetry::metrics::WorkerMetrics;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

/// Where a job came from, and what settles it there.
pub struct Origin {
    pub source: Arc<Source>,
    receipt: Receipt,
}

pub struct Jobs<'a> {
    pub identity: Identity,
    pub metrics: Arc<WorkerMetrics>,
    pub stock: Arc<Stock>,
    pub held: HeldJobs<Origin>,
    pub cache: Cache,
    pub fetches: Fetches,
    pub runs: Runs,
    pub announcements: Schedule,
    pub outbox: Outbox,
    /// Replies from the pool, by their jobs' tokens.
    pub finished: mpsc::UnboundedReceiver<(u64, Reply)>,
    /// Where the clock of `held` begins.
    pub epoch: Instant,
    finish: mpsc::UnboundedSender<(u64, Reply)>,
    pool: &'a Pool,
}

impl<'a> Jobs<'a> {
    pub fn new(
        identity: Identity,
        pool: &'a Pool,
        stock: Arc<Stock>,
        cache: Cache,
        metrics: Arc<WorkerMetrics>,
    ) -> Self {
        let (finish, finished) = mpsc::unbounded_channel();
        Jobs {
            held: HeldJobs::new(identity.threads),
            identity,
            metrics,
            stock,
            cache,
            fetches: Fetches::default(),
            runs: Runs::default(),
            announcements: Schedule::new(random_word()),
            outbox: Outbox::default(),
            finished,
            epoch: Instant::now(),
            finish,
            pool,
        }
    }

    pub fn offer(&self) -> Offer {
        self.stock.offer()
    }

    /// The batches that will be answered.
    pub fn batches(&self) -> impl Iterator<Item = u64> {
        self.held
            .iter()
            .map(|held| held.job.ticket.batch)
            .chain(self.outbox.batches())
    }

    pub async fn on_arrival(&mut self, Arrival { source, delivery }: Arrival) {
        let receipt = delivery.receipt;
        let job = match delivery.message {
            Ok(Message::Job(job)) => Arc::<Job>::from(job),
            Ok(_) => return self.set_aside(receipt, "it is not a job").await,
            Err(error) => return self.set_aside(receipt, &error.to_string()).await,
        };
        let needs = job.needs();
        if !needs.iter().all(|content| self.cache.takes(content)) {
            let why = "it is a job with an entry, and this worker accepts none";
            return self.set_aside(receipt, why).await;
        }
        let run = source.run;
        let Some(owner) = self.runs.owner(run) else {
            return receipt.acknowledge().await;
        };
        if delivery.redelivered && self.batches().any(|batch| batch == job.ticket.batch) {
            receipt.acknowledge().await;
        } else if delivery.redelivered {
            // It may be what killed its last worker. Only its coordinator can count that, so it decides.
            tracing::info!(
                run = job.ticket.run,
                batch = job.ticket.batch,
                "handing back a batch that another connection lost"
            );
            self.metrics.redelivered();
            let reply = runner::reply(&self.identity, &job, Outcome::Orphaned);
            self.outbox.add(run, reply, receipt);
        } else {
            let is_quick = source.is_quick && !job.alone && is_tiny_batch(&job);
            let held = Held {
                is_ready: self.cache.supply(&needs),
                job,
                needs,
                owner,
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

    /// The pieces to ask for now.
    pub fn piece_requests(&mut self) -> Vec<Request> {
        let mut wanted = Wanted::new();
        for held in self.held.iter().filter(|held| !held.is_ready) {
            for content in held.needs.iter().filter(|content| !self.cache.has(content)) {
                let source = self.runs.reply_to(held.run);
                wanted.entry(content).or_default().extend(source);
            }
        }
        self.fetches.requests(wanted)
    }

    pub fn on_piece(&mut self, piece: Piece) {
        let fetched_bytes = &self.metrics.cache.fetched_bytes;
        fetched_bytes.inc_by(piece.bytes.len() as u64);
        let Some(Fetched {
            content,
            source,
            bytes,
        }) = self.fetches.on_piece(piece)
        else {
            return;
        };
        let hash = &content.hash;
        match bytes.map(|bytes| self.cache.insert(content.clone(), bytes.into())) {
            Ok(Ok(())) => {
                tracing::debug!(hash, "fetched a bot");
                self.held.supply(|needs| self.cache.supply(needs));
                self.trim_cache();
            }
            // Another worker may be able to play this entry. Every worker plays modules alike.
            Ok(Err(refusal @ Refusal::Unreadable(_))) if content.kind == ContentKind::Bundle => {
                let cause = format!("it {refusal}");
                tracing::warn!(hash, cause, "cannot play an entry; leaving it to others");
                self.stock.registry.suspend(hash);
                let unplayable = self.held.take_waiting(|held| held.needs.contains(&content));
                self.give_back(unplayable);
            }
            Ok(Err(refusal)) => self.fail_jobs_of(&content, &source, refusal),
            Err(error) => self.fail_jobs_of(&content, &source, error),
        }
    }

    /// Fails the jobs that need this content, if their run has the results queue `source`.
    fn fail_jobs_of(&mut self, content: &ContentId, source: &str, problem: impl Display) {
        let cause = format!("the bot with the hash {} {problem}", content.hash);
        let failed = self.held.take_waiting(|held| {
            held.needs.contains(content) && self.runs.reply_to(held.run) == Some(source)
        });
        for held in failed {
            let ticket = &held.job.ticket;
            tracing::warn!(
                run = ticket.run,
                batch = ticket.batch,
                "a batch failed: {cause}"
            );
            self.answer(held, Outcome::Failed(cause.clone()));
        }
    }

    pub fn trim_cache(&mut self) {
        self.cache
            .trim(self.held.iter().flat_map(|held| &held.needs));
    }

    /// After a job was given back for a bot, whatever the cause, the offer must lack one of its
    /// bots, or the job would come straight back.
    pub fn stop_offering(&self, job: &Job) {
        let offer = self.offer();
        let is_offered = |player: &Player| match &player.kind {
            PlayerKind::Command { hash, .. } => offer.bots.contains(hash),
            PlayerKind::Bundle { hash, .. } => {
                offer.has_bundle(player) && !offer.suspended.contains(hash)
            }
            _ => true,
        };
        if job.players.iter().all(is_offered) {
            let processes = job.players.iter().filter(|player| player.is_process());
            for hash in processes.filter_map(Player::bot_hash) {
                self.stock.registry.suspend(hash);
            }
        }
    }

    /// Hands the run's first ready job to the pool.
    pub fn begin(&mut self, run: RunId) {
        let Some((token, playing)) = self.held.begin(run, self.epoch.elapsed()) else {
            return;
        };
        let finish = self.finish.clone();
        let mut task = Task::new(playing.held.job.clone(), move |reply| {
            drop(finish.send((token, reply)))
        });
        task.stop = playing.stop.clone();
        task.abandon = playing.abandon.clone();
        self.pool.submit(task);
    }

    /// Returns the job if it was given back because its bot is missing, or does not start.
    pub async fn on_finished(&mut self, token: u64, reply: Reply) -> Option<Arc<Job>> {
        let took = Duration::from_nanos(reply.sample.wall_nanos);
        let playing = self.held.end(token, took, self.epoch.elapsed())?;
        let Held {
            job,
            run: run_id,
            receipt: origin,
            ..
        } = playing.held;
        if playing.abandon.load(Ordering::Relaxed) {
            origin.receipt.acknowledge().await;
            return None;
        }
        let run = reply.ticket.run.as_str();
        let batch = reply.ticket.batch;
        let lacks_bot = matches!(reply.outcome, Outcome::Returned | Outcome::Postponed(_));
        match &reply.outcome {
            Outcome::Failed(cause) => tracing::warn!(run, batch, "a batch failed: {cause}"),
            Outcome::Postponed(cause) => {
                tracing::warn!(run, batch, "handing a batch back: {cause}")
            }
            Outcome::Played(_) => {
                tracing::debug!(run, batch, seconds = took.as_secs_f64(), "played a batch")
            }
            _ => {}
        }
        self.outbox.add(run_id, reply, origin.receipt);
        lacks_bot.then_some(job)
    }

    pub fn on_sent(&mut self, sent: Sent) {
        if let Sent::NoQueue(queue) = sent {
            self.runs.on_no_queue(queue);
        }
    }

    pub async fn drop_runs(&mut self, runs: Vec<RunId>) {
        for run in runs {
            if let Some(held) = self.held.iter().find(|held| held.run == run) {
                tracing::info!(
                    run = held.job.ticket.run,
                    "the run has ended; dropping its jobs"
                );
            }
            for held in self.held.abandon(run) {
                held.receipt.receipt.acknowledge().await;
            }
        }
    }

    pub fn give_back(&mut self, jobs: Vec<Held<Origin>>) {
        for held in jobs {
            self.metrics.batch_returned();
            self.answer(held, Outcome::Returned);
        }
    }

    /// Answers a job without playing it.
    fn answer(&mut self, held: Held<Origin>, outcome: Outcome) {
        let reply = runner::reply(&self.identity, &held.job, outcome);
        self.outbox.add(held.run, reply, held.receipt.receipt);
    }
}

/// Looks at the bots and the toolchains again, off the thread that talks to the broker.
pub async fn refresh_bots(stock: Arc<Stock>) {
    let (finish, finished) = oneshot::channel::<()>();
    // Tokio's own `spawn_blocking` panics if the machine has no thread to spare.
    let thread = std::thread::Builder::new().spawn(move || {
        stock.refresh();
        drop(finish);
    });
    match thread {
        Ok(_) => finished.await.unwrap_or_default(),
        Err(cause) => tracing::warn!("cannot look at the bots again: {cause}"),
    }
}
