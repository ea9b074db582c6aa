//! One connection's worth of serving.

use super::desk::{Desk, Held};
use super::intake::Intake;
use super::outbox::{self, Outbox};
use super::{StopRequest, Worker};
use cake_proto::broker::{BrokerError, Delivery, Inbox, Link, Receipt, Sent};
use cake_proto::codec::{Message, PROTOCOL};
use cake_proto::{Outcome, PRESENCE_PERIOD, Presence, Reply, RollCall};
use cake_runner::builtin::is_tiny_batch;
use cake_runner::identity::{VERSION, random_word};
use cake_runner::pool::Task;
use cake_runner::runner;
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::time::{Instant, MissedTickBehavior, timeout_at};

/// After a request to stop, a game that outlasts this is given back.
const TIME_TO_FINISH: Duration = Duration::from_secs(5);

type Step = Result<(), BrokerError>;

pub struct Session<'a> {
    worker: &'a Worker<'a>,
    link: Link,
    intake: Intake<'a>,
    outbox: Outbox,
    roll_calls: Inbox,
    desk: Desk<Receipt>,
    finish: mpsc::UnboundedSender<(u64, Reply)>,
    finished: mpsc::UnboundedReceiver<(u64, Reply)>,
}

impl<'a> Session<'a> {
    pub async fn open(worker: &'a Worker<'a>, link: Link) -> Result<Self, BrokerError> {
        let roll_calls = link.take_roll_calls(random_word()).await?;
        let mut intake = Intake::new(link.clone(), &worker.queue_choice);
        intake
            .follow(worker.registry.hashes(), worker.identity.threads)
            .await?;
        let (finish, finished) = mpsc::unbounded_channel();
        Ok(Session {
            worker,
            outbox: Outbox::new(link.clone()),
            link,
            intake,
            roll_calls,
            desk: Desk::new(),
            finish,
            finished,
        })
    }

    /// `Ok` means that it was asked to stop.
    pub async fn run(mut self, stop: &mut StopRequest) -> Step {
        self.worker.metrics.set_ready(true);
        let outcome = self.serve(stop).await;
        self.worker.metrics.set_ready(false);
        if outcome.is_ok()
            && let Err(cause) = self.leave().await
        {
            tracing::warn!("lost the broker while stopping: {cause}");
        }
        // The broker takes back whatever is left.
        self.desk.withdraw(|_| true);
        self.link.close().await;
        outcome
    }

    async fn serve(&mut self, stop: &mut StopRequest) -> Step {
        let mut announcements = tokio::time::interval(PRESENCE_PERIOD);
        announcements.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Waiting for a free thread would take longer than these do, and send replies one by one.
            while self.intake.is_express() && self.desk.next().is_some_and(is_tiny_batch) {
                self.begin(None).await?;
            }
            tokio::select! {
                biased;
                () = stop.arrives() => return Ok(()),
                _ = announcements.tick() => self.follow_bots_and_announce().await?,
                Some(sent) = self.outbox.next_confirm() => self.on_confirm(sent?).await,
                Ok(thread) = self.worker.free_threads.clone().acquire_owned(), if self.desk.next().is_some() => self.begin(Some(thread)).await?,
                Some((token, reply)) = self.finished.recv() => self.on_finished(token, reply).await?,
                call = self.roll_calls.expect_next() => self.on_roll_call(call?).await?,
                delivery = self.intake.next() => self.on_delivery(delivery?).await,
            }
        }
    }

    async fn leave(&mut self) -> Step {
        tracing::info!(
            "asked to stop; finishing or returning {} batches",
            self.desk.batches().len()
        );
        let deadline = Instant::now() + TIME_TO_FINISH;
        self.intake.close().await?;
        self.announce().await?;
        while let Some(delivery) = self.intake.next_straggler().await? {
            self.on_delivery(delivery).await;
        }
        let unbegun = self.desk.withdraw(|_| true);
        self.give_back(unbegun);
        while self.desk.is_playing()
            && let Ok(Some((token, reply))) = timeout_at(deadline, self.finished.recv()).await
        {
            self.on_finished(token, reply).await?;
        }
        let unfinished = self.desk.take_playing();
        self.give_back(unfinished);
        while self.outbox.next_confirm().await.transpose()?.is_some() {}
        Ok(())
    }

    async fn announce(&self) -> Step {
        let idle = self
            .worker
            .identity
            .presence(self.intake.queue.clone(), self.intake.bots.clone());
        let presence = Presence {
            held: self.desk.batches(),
            leaving: self.intake.is_closed(),
            ..idle
        };
        self.link.broadcast(&Message::Presence(presence)).await
    }

    async fn on_roll_call(&mut self, delivery: Delivery) -> Step {
        delivery.receipt.acknowledge().await;
        if let Ok(Message::RollCall(RollCall {
            run,
            version,
            protocol,
        })) = delivery.message
            && protocol != PROTOCOL
        {
            tracing::warn!(
                run,
                "a coordinator is version {version} (protocol {protocol}) and cannot work with this worker, \
                 version {VERSION} (protocol {PROTOCOL}); upgrade the older one"
            );
        }
        self.announce().await
    }

    async fn on_delivery(&mut self, delivery: Delivery) {
        let Delivery {
            message,
            reply_to,
            redelivered,
            receipt,
        } = delivery;
        let why = match (message, reply_to) {
            (Ok(Message::Job(_)), Some(queue)) if self.outbox.is_gone(&queue) => {
                return receipt.acknowledge().await;
            }
            // It may be what killed its last worker. Only its coordinator can count that, so it decides.
            (Ok(Message::Job(job)), Some(queue)) if redelivered => {
                tracing::info!(
                    run = job.ticket.run,
                    batch = job.ticket.batch,
                    "handing back a batch that another connection lost"
                );
                self.worker.metrics.redelivered();
                let reply = runner::reply(&self.worker.identity, &job, Outcome::Orphaned);
                return self.outbox.answer(Held::new(*job, queue, receipt), reply);
            }
            (Ok(Message::Job(job)), Some(queue)) => {
                return self.desk.add(Held::new(*job, queue, receipt));
            }
            (Ok(_), _) => "it is not a job with a queue to reply to".to_owned(),
            (Err(error), _) => error.to_string(),
        };
        tracing::warn!("set a message aside: {why}");
        self.worker.metrics.set_aside();
        receipt.set_aside().await;
    }

    async fn begin(&mut self, thread: Option<OwnedSemaphorePermit>) -> Step {
        let Some((token, held)) = self.desk.begin() else {
            return Ok(());
        };
        let (job, stop) = (held.job.clone(), held.stop.clone());
        if job.alone {
            // What was played before must be safe first, or a crash would take it along.
            let queue = held.reply_to.clone();
            while let Some(sent) = self.outbox.next_confirm().await {
                self.on_confirm(sent?).await;
            }
            tracing::info!(
                run = job.ticket.run,
                batch = job.ticket.batch,
                "playing a batch alone"
            );
            let started =
                outbox::encode(runner::reply(&self.worker.identity, &job, Outcome::Started));
            if let gone @ Sent::NoQueue(_) = self.link.send(&queue, &started, None).await? {
                self.on_confirm(gone).await;
                if let Some(held) = self.desk.end(token) {
                    held.receipt.acknowledge().await;
                }
                return Ok(());
            }
        }
        let finish = self.finish.clone();
        let on_reply = Box::new(move |detailed: cake_proto::DetailedReply| {
            drop(thread);
            // Nobody listens if the connection was lost meanwhile.
            let _ = finish.send((token, detailed.reply));
        });
        let mut task = Task::new(job, on_reply);
        task.stop = stop;
        self.worker.pool.submit(task);
        Ok(())
    }

    async fn on_finished(&mut self, token: u64, reply: Reply) -> Step {
        let Some(held) = self.desk.end(token) else {
            return Ok(());
        };
        let (run, batch, time) = (
            reply.ticket.run.as_str(),
            reply.ticket.batch,
            Duration::from_nanos(reply.sample.wall_nanos),
        );
        match &reply.outcome {
            Outcome::Returned => self.look_at_bots_again().await?,
            Outcome::Failed(cause) => tracing::warn!(run, batch, "a batch failed: {cause}"),
            _ => tracing::debug!(run, batch, seconds = time.as_secs_f64(), "played a batch"),
        }
        self.outbox.answer(held, reply);
        if self.intake.pace(time).await? {
            let hoarded = self.desk.take_waiting();
            self.give_back(hoarded);
        }
        Ok(())
    }

    /// Tells coordinators at once that a bot is gone, or they would send its jobs straight back.
    async fn look_at_bots_again(&mut self) -> Step {
        let registry = self.worker.registry.clone();
        let _ = tokio::task::spawn_blocking(move || registry.refresh()).await;
        self.follow_bots_and_announce().await
    }

    async fn follow_bots_and_announce(&mut self) -> Step {
        self.intake
            .follow(self.worker.registry.hashes(), self.worker.identity.threads)
            .await?;
        self.announce().await
    }

    async fn on_confirm(&mut self, sent: Sent) {
        if let Sent::NoQueue(queue) = sent {
            self.outbox.mark_gone(&queue);
            for held in self.desk.withdraw(|held| held.reply_to == queue) {
                held.receipt.acknowledge().await;
            }
        }
    }

    fn give_back(&mut self, jobs: impl IntoIterator<Item = Held<Receipt>>) {
        for held in jobs {
            self.worker.metrics.batch_returned();
            let reply = runner::reply(&self.worker.identity, &held.job, Outcome::Returned);
            self.outbox.answer(held, reply);
        }
    }
}
