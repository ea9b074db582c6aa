//! The worker's loop, for as long as one connection lasts.

use super::held::Next;
use super::intake::Intake;
use super::jobs::{Jobs, refresh_bots};
use super::runs::RunId;
use super::stop::StopRequest;
use cake_proto::broker::topology::{self, ROLL_CALL_EXCHANGE, RUN_LIST_EXCHANGE};
use cake_proto::broker::{BrokerError, Delivery, Inbox, Link, Nodes, Sent};
use cake_proto::codec::{CodecError, Introduction, Message, PROTOCOL};
use cake_proto::{
    Job, Outcome, PRESENCE_PERIOD, PeriodFactor, PieceRequest, Presence, RUN_LIST_PERIOD,
};
use cake_runner::identity::{VERSION, random_word};
use cake_runner::runner;
use std::collections::BTreeSet;
use std::time::Duration;
use tokio::time::{Instant, Interval, MissedTickBehavior, sleep_until, timeout_at};

/// After a request to stop, a game that outlasts this is given back.
const TIME_TO_FINISH: Duration = Duration::from_secs(5);
const EXCHANGES: [&str; 2] = [ROLL_CALL_EXCHANGE, RUN_LIST_EXCHANGE];
/// How long to wait for a run list before binding to the exchanges again: when one is due, and
/// otherwise. Binding costs the broker far more than a message.
const LIST_OVERDUE: Duration = Duration::from_millis(1500);
/// A worker waits up to this much longer, as a busy broker makes a list late for all at once.
const MOST_EXTRA_MILLIS: u64 = 3000;
const IDLE_REBINDING: Duration = Duration::from_secs(60);
/// A coordinator of another protocol lists its runs every second, but is named only this often.
const REFUSAL_PERIOD: Duration = Duration::from_secs(600);
const NOTICES_PREFETCH: u16 = 64;

type Step = Result<(), BrokerError>;

/// A link to the broker, and this worker's own queue on it.
pub struct Connection {
    pub link: Link,
    /// This random number names the queue.
    id: u64,
    /// The queue brings roll calls, run lists and pieces of content.
    notices: Inbox,
}

impl Connection {
    pub async fn open(nodes: &Nodes, name: &str) -> Result<Self, BrokerError> {
        let link = nodes.connect(name).await?;
        let id = random_word();
        let queue = topology::worker_queue(id);
        match link
            .take_private(&queue, &EXCHANGES, NOTICES_PREFETCH)
            .await
        {
            Ok(notices) => Ok(Connection { link, id, notices }),
            Err(cause) => {
                link.close().await;
                Err(cause)
            }
        }
    }
}

pub struct Session<'s, 'a> {
    jobs: &'s mut Jobs<'a>,
    link: Link,
    intake: Intake,
    notices: Inbox,
    /// The id of the [`Connection`].
    connection: u64,
    rebind_at: Instant,
    wants_run_lists: bool,
    /// When it last named a coordinator of another protocol.
    refused_at: Option<Instant>,
}

fn every(period: Duration) -> Interval {
    let mut interval = tokio::time::interval(period);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}

impl<'s, 'a> Session<'s, 'a> {
    pub fn new(jobs: &'s mut Jobs<'a>, Connection { link, id, notices }: Connection) -> Self {
        let intake = Intake::new(link.clone(), jobs.identity.threads, jobs.offer());
        jobs.runs.on_reconnect();
        jobs.fetches.on_reconnect();
        Session {
            jobs,
            link,
            intake,
            notices,
            connection: id,
            rebind_at: Instant::now() + IDLE_REBINDING,
            wants_run_lists: true,
            refused_at: None,
        }
    }

    /// `Ok` means that it was asked to stop.
    pub async fn run(mut self, stop: &mut StopRequest) -> Step {
        self.serve(stop).await?;
        self.jobs.metrics.set_ready(false);
        if let Err(cause) = self.leave().await {
            tracing::warn!("lost the broker while stopping: {cause}");
        }
        Ok(())
    }

    async fn serve(&mut self, stop: &mut StopRequest) -> Step {
        let mut announcements = every(PRESENCE_PERIOD);
        let mut periods = every(RUN_LIST_PERIOD);
        loop {
            let wake = self.begin_jobs().await?;
            self.ask_for_pieces().await?;
            self.jobs.outbox.flush(&self.link, &self.jobs.runs).await;
            tokio::select! {
                biased;
                () = stop.arrives() => return Ok(()),
                _ = announcements.tick() => self.announce_if_due().await?,
                notice = self.notices.expect() => self.on_notice(notice?).await?,
                _ = periods.tick() => self.on_period().await?,
                Some(confirm) = self.jobs.outbox.next_confirm() => self.on_confirm(confirm?).await,
                Some((token, reply)) = self.jobs.finished.recv() => {
                    if let Some(job) = self.jobs.on_finished(token, reply).await {
                        self.look_at_bots_again(&job).await?;
                    }
                }
                Some(arrival) = self.intake.next() => {
                    let is_straggler = !self.intake.takes_from(&arrival.source);
                    self.jobs.on_arrival(arrival).await;
                    if is_straggler {
                        self.follow_runs();
                    }
                },
                () = async { sleep_until(wake.unwrap_or_else(Instant::now)).await }, if wake.is_some() => {}
            }
        }
    }

    async fn leave(&mut self) -> Step {
        tracing::info!(
            "asked to stop; finishing or returning {} batches",
            self.jobs.held.iter().count()
        );
        let deadline = Instant::now() + TIME_TO_FINISH;
        self.jobs.held.stop_all();
        self.intake.close();
        self.announce().await?;
        while let Some(arrival) = self.intake.next().await {
            self.jobs.on_arrival(arrival).await;
        }
        self.follow_runs();
        self.send_replies().await?;
        while self.jobs.held.is_playing()
            && let Ok(Some((token, reply))) = timeout_at(deadline, self.jobs.finished.recv()).await
        {
            self.jobs.on_finished(token, reply).await;
            self.send_replies().await?;
        }
        let unfinished = self.jobs.held.take_playing();
        self.jobs.give_back(unfinished);
        self.send_replies().await
    }

    /// Waits until the broker has confirmed them.
    async fn send_replies(&mut self) -> Step {
        self.jobs.outbox.flush(&self.link, &self.jobs.runs).await;
        while let Some(confirm) = self.jobs.outbox.next_confirm().await {
            self.on_confirm(confirm?).await;
        }
        Ok(())
    }

    async fn on_confirm(&mut self, (token, sent): (u64, Sent)) {
        self.jobs.outbox.on_confirm(token, &sent).await;
        self.jobs.on_sent(sent);
    }

    /// Returns when to try again, if no event comes before.
    async fn begin_jobs(&mut self) -> Result<Option<Instant>, BrokerError> {
        loop {
            let Jobs {
                held, runs, epoch, ..
            } = &mut *self.jobs;
            match held.next(epoch.elapsed(), |run| runs.reply_to(run).is_some()) {
                Next::Nothing => return Ok(None),
                Next::WaitUntil(time) => return Ok(Some(*epoch + time)),
                Next::Begin(run) => {
                    if held.first_ready(run).is_some_and(|held| held.job.alone) {
                        self.report_start(run).await?;
                    }
                    if self.jobs.runs.reply_to(run).is_some() {
                        self.jobs.begin(run);
                    }
                }
            }
        }
    }

    async fn ask_for_pieces(&mut self) -> Step {
        for asked in self.jobs.piece_requests() {
            let request = PieceRequest::new(asked.content, asked.offset, self.connection);
            let bytes = Message::PieceRequest(request).encode()?;
            let sent = self.link.send(&asked.queue, &bytes).await?;
            self.jobs.on_sent(sent);
        }
        Ok(())
    }

    /// Tells the coordinator that a batch is about to be played alone.
    async fn report_start(&mut self, run: RunId) -> Step {
        // What was played before must be safe first, or a crash would take it along.
        self.send_replies().await?;
        let jobs = &*self.jobs;
        if let (Some(held), Some(queue)) = (jobs.held.first_ready(run), jobs.runs.reply_to(run)) {
            let ticket = &held.job.ticket;
            tracing::info!(
                run = ticket.run,
                batch = ticket.batch,
                "playing a batch alone"
            );
            let started = runner::reply(&jobs.identity, &held.job, Outcome::Started);
            let bytes = Message::Reply(Box::new(started)).encode()?;
            let sent = self.link.send(queue, &bytes).await?;
            self.jobs.on_sent(sent);
        }
        Ok(())
    }

    async fn on_notice(&mut self, notice: Delivery) -> Step {
        notice.receipt.acknowledge().await;
        match notice.message {
            Ok(Message::RunList(list)) => {
                self.rebind_at = self.list_deadline(list.period_factor);
                self.jobs.announcements.on_list(&list);
                let ended = self.jobs.runs.on_list(list);
                self.jobs.drop_runs(ended).await;
                self.follow_runs();
                Ok(())
            }
            Ok(Message::RollCall(_)) => {
                let first_list = self.list_deadline(PeriodFactor::default());
                self.rebind_at = self.rebind_at.min(first_list);
                self.announce().await
            }
            Ok(Message::Piece(piece)) => {
                self.jobs.on_piece(piece);
                self.follow_offer().await
            }
            Err(CodecError::OtherProtocol { protocol, sender }) => {
                self.refuse(protocol, sender).await
            }
            Ok(_) | Err(_) => Ok(()),
        }
    }

    /// Names a coordinator of another protocol. The worker then announces itself, so that the
    /// coordinator can name it too. Only a roll call tells the coordinator's version.
    async fn refuse(&mut self, protocol: u16, sender: Option<Introduction>) -> Step {
        let theirs = match &sender {
            Some(sender) => format!("is version {} (protocol {protocol})", sender.version),
            None if self
                .refused_at
                .is_some_and(|at| at.elapsed() < REFUSAL_PERIOD) =>
            {
                return Ok(());
            }
            None => format!("speaks protocol {protocol}"),
        };
        tracing::warn!(
            "a coordinator {theirs} and cannot work with this worker, \
             version {VERSION} (protocol {PROTOCOL}); upgrade the older one"
        );
        self.refused_at = Some(Instant::now());
        self.announce().await
    }

    fn list_deadline(&self, factor: PeriodFactor) -> Instant {
        let extra = Duration::from_millis(self.connection % MOST_EXTRA_MILLIS);
        Instant::now() + factor.times(LIST_OVERDUE) + extra
    }

    /// Jobs from a queue that it takes from no more count against no prefetch, and would pile up.
    fn follow_runs(&mut self) {
        self.intake.follow(&self.jobs.runs);
        let stale = self
            .jobs
            .held
            .take_waiting(|held| !self.intake.takes_from(&held.receipt.source));
        self.jobs.give_back(stale);
    }

    async fn on_period(&mut self) -> Step {
        // Nothing can be sent during an alarm, by us or by a coordinator.
        if self.link.alarm().is_some() {
            return Ok(());
        }
        if Instant::now() > self.rebind_at {
            let queue = topology::worker_queue(self.connection);
            self.link.bind(&queue, &EXCHANGES).await?;
            self.rebind_at = Instant::now() + IDLE_REBINDING;
        }
        let given_up = self.jobs.runs.on_period();
        self.jobs.drop_runs(given_up).await;
        self.follow_runs();
        self.jobs.held.forget_idle_runs(self.jobs.epoch.elapsed());
        self.jobs.fetches.on_period();
        self.jobs.trim_cache();
        self.probe_runs().await
    }

    /// While a run's lists do not come, only a message that comes back tells that it has ended.
    async fn probe_runs(&mut self) -> Step {
        for run in Vec::from_iter(self.jobs.runs.silent()) {
            if let Some(queue) = self.jobs.runs.reply_to(run) {
                let sent = self.link.send(queue, &Message::Probe.encode()?).await?;
                self.jobs.on_sent(sent);
            }
        }
        Ok(())
    }

    /// The runs from all of whose queues this worker would take another job.
    fn runs_with_room(&self) -> Vec<RunId> {
        let unsettled = self.jobs.outbox.batches().count();
        let mut with_room = BTreeSet::new();
        let mut full = BTreeSet::new();
        for source in self.intake.sources() {
            let held = self.jobs.held.iter();
            let held = held.filter(|held| held.receipt.source == *source).count();
            if held + unsettled >= usize::from(source.prefetch) {
                full.insert(source.run);
            } else {
                with_room.insert(source.run);
            }
        }
        with_room.difference(&full).copied().collect()
    }

    async fn announce(&mut self) -> Step {
        let presence = Presence {
            worker: self.jobs.identity.id.clone(),
            version: VERSION.to_owned(),
            threads: self.jobs.identity.threads as u32,
            group: self.intake.group.clone(),
            offer: self.intake.offer.clone(),
            held: self.jobs.batches().collect(),
            has_room_for: self.runs_with_room(),
            wants_run_lists: self.wants_run_lists.then_some(self.connection),
            period_factor: self.jobs.announcements.promised(),
            leaving: self.intake.is_closed(),
        };
        self.link.announce(presence).await?;
        self.wants_run_lists = false;
        Ok(())
    }

    async fn announce_if_due(&mut self) -> Step {
        if self.jobs.announcements.is_due() || self.wants_run_lists {
            self.join_group_and_announce().await
        } else {
            self.follow_offer().await
        }
    }

    async fn look_at_bots_again(&mut self, returned: &Job) -> Step {
        refresh_bots(self.jobs.stock.clone()).await;
        self.jobs.stop_offering(returned);
        self.follow_offer().await
    }

    /// Tells coordinators at once that a bot is gone, or they would send its jobs straight back.
    async fn follow_offer(&mut self) -> Step {
        if self.jobs.offer() == self.intake.offer {
            return Ok(());
        }
        self.join_group_and_announce().await
    }

    async fn join_group_and_announce(&mut self) -> Step {
        self.wants_run_lists |= self.intake.join_group(self.jobs.offer());
        self.follow_runs();
        self.announce().await
    }
}
