//! The queues and the sending of one connection.

use super::content::Requests;
use super::{Command, Context, fail_unsendable, inboxes};
use crate::scheduler::{GroupKey, Order, QueueKind, RunId};
use cake_proto::broker::topology::{self, PRESENCE_EXCHANGE};
use cake_proto::broker::{BrokerError, Link, Sent};
use cake_proto::codec::{AnyMessage, PROTOCOL};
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
/// Bounds the encoded jobs in memory when the broker is slow to take them.
const UNCONFIRMED_BYTES: usize = 32 << 20;
/// However many workers fetch at once, jobs have no more pieces than this ahead of them.
const UNCONFIRMED_PIECES: usize = 3;

type Step = Result<(), BrokerError>;

pub(super) struct Session<'a> {
    context: &'a mut Context,
    link: &'a Link,
    /// Makes the names of this connection's queues its own.
    connection: u64,
    /// Each with the task that takes its results.
    runs: BTreeMap<RunId, (ListedRun, AbortHandle)>,
    inboxes: JoinSet<Step>,
    /// Each with its size.
    unconfirmed: JoinSet<(Result<Sent, BrokerError>, usize)>,
    unconfirmed_bytes: usize,
    requests: Arc<Requests>,
    unconfirmed_pieces: JoinSet<Result<Sent, BrokerError>>,
    /// When it last sent all workers its list, and what that promised.
    last_list: (Instant, PeriodFactor),
    has_called_roll: bool,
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
            last_list: (Instant::now(), PeriodFactor::default()),
            has_called_roll: false,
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
        let (request_list, mut list_requests) = mpsc::channel(PREFETCH.into());
        let inbox = self
            .link
            .take_private(&queue, &[PRESENCE_EXCHANGE], PREFETCH)
            .await?;
        for id in Vec::from_iter(self.context.runs.keys().copied()) {
            self.open(id).await?;
        }
        // Tells workers where the results of the jobs that they have kept go now.
        if !self.runs.is_empty() {
            self.list_runs().await?;
        }
        self.inboxes.spawn(inboxes::take_announcements(
            inbox,
            self.context.shared.clone(),
            request_list,
        ));
        let [mut ticks, mut upkeep] = [TICK, UPKEEP].map(|period| {
            let mut interval = tokio::time::interval_at(Instant::now() + period, period);
            interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
            interval
        });
        loop {
            let next_list = self.last_list.0 + self.last_list.1.times(RUN_LIST_PERIOD);
            tokio::select! {
                command = self.context.commands.recv(), if self.unconfirmed_bytes < UNCONFIRMED_BYTES => match command {
                    None => return Ok(()),
                    Some(Command::Open(id, run)) => {
                        self.context.runs.insert(id, run);
                        self.open(id).await?;
                    }
                    Some(Command::Send(order)) => self.send(*order).await?,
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
                Some(ended) = self.inboxes.join_next() => ended.unwrap_or(Ok(()))?,
                Some(worker) = list_requests.recv() => self.link.tell_worker(worker, &self.list()).await?,
                _ = ticks.tick() => {
                    self.context.shared.update(|state| if state.outage.is_none() { state.scheduler.on_tick(TICK) });
                }
                () = sleep_until(next_list) => self.list_runs().await?,
                _ = upkeep.tick(), if self.unconfirmed_bytes < BACKLOG_BYTES => {
                    self.link.bind(&queue, &[PRESENCE_EXCHANGE]).await?;
                    for queue in self.runs.values().flat_map(|(run, _)| &run.queues) {
                        self.link.declare_run_queue(&queue.name).await?;
                    }
                }
            }
        }
    }

    async fn open(&mut self, id: RunId) -> Step {
        let run = self.context.runs[&id].name.clone();
        // New for each opening, as workers remember a results queue that has gone.
        let reply_to = topology::results_queue(&run, random_word());
        let inbox = self.link.take_run_results(&reply_to, PREFETCH).await?;
        let results = self.inboxes.spawn(inboxes::take_results(
            inbox,
            self.context.shared.clone(),
            self.requests.clone(),
            id,
        ));
        let mut listed = ListedRun::new(id, reply_to);
        listed.name.clone_from(&run);
        listed.owner = self.context.runs.get(&id).map(|run| run.owner);
        self.runs.insert(id, (listed, results));
        // From then on it hears every worker anyway.
        if std::mem::replace(&mut self.has_called_roll, true) {
            return Ok(());
        }
        let call = RollCall {
            run,
            version: VERSION.to_owned(),
            protocol: PROTOCOL,
        };
        self.link.broadcast_any(&AnyMessage::RollCall(call)).await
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

    fn list(&self) -> AnyMessage {
        let runs = self.runs.values().map(|(run, _)| run.clone()).collect();
        let mut list = RunList::new(self.context.id, runs);
        list.period_factor = self.last_list.1;
        AnyMessage::RunList(list)
    }

    async fn list_runs(&mut self) -> Step {
        let workers = self
            .context
            .shared
            .update(|state| state.scheduler.workers());
        self.last_list = (Instant::now(), PeriodFactor::for_workers(workers));
        self.link.broadcast_any(&self.list()).await
    }

    async fn send(
        &mut self,
        Order {
            run: id,
            group,
            kind,
            job,
        }: Order,
    ) -> Step {
        let (Some(open), Some((run, _))) = (self.context.runs.get_mut(&id), self.runs.get_mut(&id))
        else {
            return Ok(());
        };
        let message = match group {
            GroupKey::RunQueues(_) => open.content.leave_out_of(job),
            _ => AnyMessage::Job(Box::new(job)),
        };
        let bytes = match message.encode() {
            Ok(bytes) => bytes,
            Err(cause) => {
                fail_unsendable(&self.context.shared, id, &cause.to_string());
                return Ok(());
            }
        };
        open.largest_message = open.largest_message.max(bytes.len());
        let (link, reply_to) = (self.link.clone(), run.reply_to.clone());
        let (queue, is_shared) = match group {
            GroupKey::Local => return Ok(()),
            GroupKey::SharedQueue(queue) => (queue.to_string(), true),
            GroupKey::RunQueues(group) => {
                let is_quick = kind == QueueKind::Quick;
                let name =
                    topology::run_jobs_queue(&group, &open.name, self.connection ^ id, is_quick);
                if run.queues.iter().all(|queue| queue.name != name) {
                    run.queues
                        .push(RunQueue::new(name.clone(), group.to_string(), is_quick));
                    self.link.declare_run_queue(&name).await?;
                    self.list_runs().await?;
                }
                (name, false)
            }
        };
        self.unconfirmed_bytes += bytes.len();
        let sending = async move {
            let sent = if is_shared {
                link.send(&queue, &bytes, Some(&reply_to)).await
            } else {
                link.send_transient(&queue, &bytes, Some(&reply_to)).await
            };
            (sent, bytes.len())
        };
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
        let Some(open) = self.context.runs.get_mut(&id) else {
            return;
        };
        let (link, queue) = (
            self.link.clone(),
            topology::worker_queue(request.connection),
        );
        let piece = AnyMessage::Piece(open.content.answer(request));
        let bytes = piece.encode().unwrap_or_default();
        open.largest_message = open.largest_message.max(bytes.len());
        self.unconfirmed_pieces
            .spawn(async move { link.send_transient(&queue, &bytes, None).await });
    }

    fn on_sent(&self, sent: Sent) -> Step {
        let Sent::NoQueue(name) = sent else {
            return Ok(());
        };
        if self
            .runs
            .values()
            .flat_map(|(run, _)| &run.queues)
            .any(|queue| queue.name == name)
        {
            return Err(BrokerError::Lost(format!("the queue {name} is gone")));
        }
        self.context
            .shared
            .update(|state| state.scheduler.on_no_queue(&name));
        Ok(())
    }
}
