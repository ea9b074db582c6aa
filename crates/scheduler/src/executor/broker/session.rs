//! The queues and the sending of one connection.

use super::content::PieceRequests;
use super::inboxes::{self, Newcomer};
use super::{Command, Context, fail_unsendable};
use crate::delivery::{GroupKey, QueueKind, RunId};
use crate::scheduler::Dispatch;
use cake_proto::broker::topology::{self, PRESENCE_EXCHANGE};
use cake_proto::broker::{BrokerError, Link, Sent};
use cake_proto::codec::Message;
use cake_proto::{
    ListedRun, PeriodFactor, PieceRequest, RUN_LIST_PERIOD, RollCall, RunList, RunQueue,
};
use cake_runner::identity::{VERSION, random_word};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, MissedTickBehavior, sleep_until};

/// The scheduler's clock counts these, so it stands still while this process is frozen.
const TICK: Duration = Duration::from_millis(100);
/// How often queues and bindings are declared again, in case they expire or were deleted.
const UPKEEP: Duration = Duration::from_secs(2);
/// Behind this much on a slow link, the answer to a declaration would seem overdue.
const BACKLOG_BYTES: usize = 1 << 20;
const PREFETCH: u16 = 512;
/// This bounds the encoded jobs in memory when the broker is slow to take them.
const UNCONFIRMED_BYTES: usize = 32 << 20;
/// However many workers fetch at once, jobs have no more pieces than this ahead of them.
const UNCONFIRMED_PIECES: usize = 3;

type Step = Result<(), BrokerError>;

pub(super) struct Session<'a> {
    context: &'a mut Context,
    link: &'a Link,
    /// This random number makes the names of this connection's queues its own.
    connection: u64,
    /// The open runs, each with the task that takes its results.
    runs: BTreeMap<RunId, (ListedRun, AbortHandle)>,
    inboxes: JoinSet<Step>,
    /// The jobs that the broker has yet to confirm, each with its size.
    unconfirmed: JoinSet<(Result<Sent, BrokerError>, usize)>,
    unconfirmed_bytes: usize,
    requests: Arc<PieceRequests>,
    unconfirmed_pieces: JoinSet<Result<Sent, BrokerError>>,
    /// When it last sent all workers its list.
    listed_at: Instant,
    /// The factor that this list promised.
    period_factor: PeriodFactor,
}

impl<'a> Session<'a> {
    /// `Ok` means that the executor is closed.
    pub async fn serve(context: &'a mut Context, link: &'a Link) -> Step {
        let mut session = Session {
            context,
            link,
            connection: random_word(),
            runs: BTreeMap::new(),
            inboxes: JoinSet::new(),
            unconfirmed: JoinSet::new(),
            unconfirmed_bytes: 0,
            requests: Arc::default(),
            unconfirmed_pieces: JoinSet::new(),
            listed_at: Instant::now(),
            period_factor: PeriodFactor::default(),
        };
        let outcome = session.run().await;
        session.inboxes.abort_all();
        // Only the publications learn why the broker closed their channel.
        let _ = tokio::time::timeout(TICK, async {
            while session.unconfirmed.join_next().await.is_some() {}
            while session.unconfirmed_pieces.join_next().await.is_some() {}
        })
        .await;
        outcome
    }

    async fn run(&mut self) -> Step {
        let queue = topology::coordinator_queue(self.connection);
        let (welcome, mut newcomers) = mpsc::channel(PREFETCH.into());
        let inbox = self
            .link
            .take_private(&queue, &[PRESENCE_EXCHANGE], PREFETCH)
            .await?;
        for id in Vec::from_iter(self.context.runs.keys().copied()) {
            self.open(id).await?;
        }
        // The list tells workers where the results of the jobs that they have kept go now.
        if !self.runs.is_empty() {
            self.list_runs().await?;
        }
        self.inboxes.spawn(inboxes::take_announcements(
            inbox,
            self.context.shared.clone(),
            welcome,
        ));
        self.link.call_roll(roll_call()).await?;
        let [mut ticks, mut upkeep] = [TICK, UPKEEP].map(|period| {
            let mut interval = tokio::time::interval_at(Instant::now() + period, period);
            interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
            interval
        });
        loop {
            let next_list = self.listed_at + self.period_factor.times(RUN_LIST_PERIOD);
            tokio::select! {
                command = self.context.commands.recv(), if self.unconfirmed_bytes < UNCONFIRMED_BYTES => match command {
                    None => return Ok(()),
                    Some(Command::Open(id, run)) => {
                        self.context.runs.insert(id, run);
                        self.open(id).await?;
                    }
                    Some(Command::Send(dispatch)) => self.send(*dispatch).await?,
                    Some(Command::Close(id)) => self.close(id).await?,
                },
                Some(Ok((sent, bytes))) = self.unconfirmed.join_next() => {
                    self.unconfirmed_bytes -= bytes;
                    self.on_sent(sent?)?;
                }
                (run, request) = self.requests.next(), if self.unconfirmed_pieces.len() < UNCONFIRMED_PIECES => {
                    self.send_piece(run, request);
                }
                Some(Ok(sent)) = self.unconfirmed_pieces.join_next() => self.on_sent(sent?)?,
                Some(ended) = self.inboxes.join_next() => match ended {
                    Ok(outcome) => outcome?,
                    // A run's task is cancelled when the run is closed.
                    Err(error) if error.is_cancelled() => {}
                    Err(error) => return Err(BrokerError::Lost(error.to_string())),
                },
                Some(newcomer) = newcomers.recv() => self.welcome(newcomer).await?,
                _ = ticks.tick() => {
                    self.context.shared.update(|state| if state.outage.is_none() { state.scheduler.on_tick(TICK) });
                }
                () = sleep_until(next_list) => self.list_runs().await?,
                _ = upkeep.tick(), if self.unconfirmed_bytes < BACKLOG_BYTES => {
                    self.link.bind(&queue, &[PRESENCE_EXCHANGE]).await?;
                    for queue in self.runs.values().flat_map(|(run, _)| &run.queues) {
                        self.link.declare_jobs_queue(&queue.name).await?;
                    }
                }
            }
        }
    }

    async fn open(&mut self, id: RunId) -> Step {
        let run = &self.context.runs[&id];
        // The name is new for each opening, as workers remember a results queue that has gone.
        let reply_to = topology::results_queue(&run.name, random_word());
        let inbox = self.link.take_results(&reply_to, PREFETCH).await?;
        let results = self.inboxes.spawn(inboxes::take_results(
            inbox,
            self.context.shared.clone(),
            self.requests.clone(),
            id,
        ));
        let listed = ListedRun {
            id,
            owner: run.owner,
            reply_to,
            queues: Vec::new(),
        };
        self.runs.insert(id, (listed, results));
        Ok(())
    }

    /// A worker of another protocol cannot read a list. A roll call tells it who refuses it.
    async fn welcome(&self, newcomer: Newcomer) -> Step {
        let message = if newcomer.speaks_our_protocol {
            Message::RunList(self.list())
        } else {
            Message::RollCall(roll_call())
        };
        self.link.tell_worker(newcomer.connection, &message).await
    }

    async fn close(&mut self, id: RunId) -> Step {
        self.context.runs.remove(&id);
        let Some((run, results)) = self.runs.remove(&id) else {
            return Ok(());
        };
        results.abort();
        self.list_runs().await?;
        self.link.delete_queue(&run.reply_to).await?;
        for queue in &run.queues {
            self.link.delete_queue(&queue.name).await?;
        }
        Ok(())
    }

    fn list(&self) -> RunList {
        RunList {
            coordinator: self.context.id,
            runs: self.runs.values().map(|(run, _)| run.clone()).collect(),
            period_factor: self.period_factor,
        }
    }

    async fn list_runs(&mut self) -> Step {
        let workers = self
            .context
            .shared
            .update(|state| state.scheduler.workers());
        self.listed_at = Instant::now();
        self.period_factor = PeriodFactor::for_workers(workers);
        self.link.list_runs(self.list()).await
    }

    /// The queue for a run's jobs of this kind. The first time, it is declared and listed.
    async fn jobs_queue(
        &mut self,
        id: RunId,
        group: &str,
        kind: QueueKind,
    ) -> Result<Option<String>, BrokerError> {
        let (Some(open), Some((run, _))) = (self.context.runs.get(&id), self.runs.get_mut(&id))
        else {
            return Ok(None);
        };
        let is_quick = kind == QueueKind::Quick;
        let name = topology::jobs_queue(group, &open.name, self.connection ^ id, is_quick);
        if run.queues.iter().all(|queue| queue.name != name) {
            run.queues.push(RunQueue {
                name: name.clone(),
                group: group.to_owned(),
                is_quick,
            });
            self.link.declare_jobs_queue(&name).await?;
            self.list_runs().await?;
        }
        Ok(Some(name))
    }

    /// A message that cannot be encoded fails its run.
    fn encode(&mut self, id: RunId, message: &Message) -> Option<Vec<u8>> {
        let open = self.context.runs.get_mut(&id)?;
        match message.encode() {
            Ok(bytes) => {
                open.largest_message = open.largest_message.max(bytes.len());
                Some(bytes)
            }
            Err(cause) => {
                fail_unsendable(&self.context.shared, id, &cause.to_string());
                None
            }
        }
    }

    async fn send(&mut self, dispatch: Dispatch) -> Step {
        let GroupKey::Workers(group) = &dispatch.group else {
            return Ok(());
        };
        let Some(queue) = self.jobs_queue(dispatch.run, group, dispatch.kind).await? else {
            return Ok(());
        };
        let Some(bytes) = self.encode(dispatch.run, &Message::Job(Box::new(dispatch.job))) else {
            return Ok(());
        };
        self.unconfirmed_bytes += bytes.len();
        let link = self.link.clone();
        let sending = async move { (link.send(&queue, &bytes).await, bytes.len()) };
        // Tasks start in no set order, but jobs must enter a queue in the order of their ids. A
        // publication takes its place on the channel when it is first polled.
        let mut sending = Box::pin(sending);
        match std::future::poll_fn(|context| Poll::Ready(sending.as_mut().poll(context))).await {
            Poll::Ready(sent) => self.unconfirmed.spawn(std::future::ready(sent)),
            Poll::Pending => self.unconfirmed.spawn(sending),
        };
        Ok(())
    }

    fn send_piece(&mut self, id: RunId, request: PieceRequest) {
        let Some(open) = self.context.runs.get(&id) else {
            return;
        };
        let queue = topology::worker_queue(request.connection);
        let piece = Message::Piece(open.content.answer(request));
        if let Some(bytes) = self.encode(id, &piece) {
            let link = self.link.clone();
            self.unconfirmed_pieces
                .spawn(async move { link.send(&queue, &bytes).await });
        }
    }

    /// A worker's queue may be gone. If one of ours is, its jobs went with it, and only a new
    /// connection makes the scheduler send them again.
    fn on_sent(&self, sent: Sent) -> Step {
        let mut own_queues = self.runs.values().flat_map(|(run, _)| &run.queues);
        match sent {
            Sent::NoQueue(name) if own_queues.any(|queue| queue.name == name) => {
                Err(BrokerError::Lost(format!("the queue {name} is gone")))
            }
            _ => Ok(()),
        }
    }
}

fn roll_call() -> RollCall {
    RollCall {
        version: VERSION.to_owned(),
    }
}
