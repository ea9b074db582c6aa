//! The worker's loop, for as long as one connection lasts.

use super::group::QueueChoice;
use super::held::Next;
use super::intake::Intake;
use super::jobs::Jobs;
use super::runs::RunKey;
use super::stop::StopRequest;
use cake_proto::broker::topology::{self, ROLL_CALL_EXCHANGE, RUN_LIST_EXCHANGE};
use cake_proto::broker::{BrokerError, Inbox, Link, Received, Sent};
use cake_proto::codec::{self, AnyMessage, PROTOCOL};
use cake_proto::{
    Announcement, Job, Outcome, PRESENCE_PERIOD, PeriodFactor, PieceRequest, RUN_LIST_PERIOD,
    RollCall,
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

type Step = Result<(), BrokerError>;

pub struct Session<'s, 'a> {
    jobs: &'s mut Jobs<'a>,
    choice: &'s mut QueueChoice,
    link: Link,
    intake: Intake,
    /// Roll calls, run lists and pieces of content.
    notices: Inbox,
    /// Names their queue.
    connection: u64,
    rebind_at: Instant,
    wants_run_lists: bool,
}

fn every(period: Duration) -> Interval {
    let mut interval = tokio::time::interval(period);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}

impl<'s, 'a> Session<'s, 'a> {
    pub async fn open(
        jobs: &'s mut Jobs<'a>,
        choice: &'s mut QueueChoice,
        link: Link,
    ) -> Result<Self, BrokerError> {
        let connection = random_word();
        let queue = topology::worker_queue(connection);
        let notices = link.take_private(&queue, &EXCHANGES, 64).await?;
        let mut intake = Intake::new(link.clone(), jobs.identity.threads);
        intake.join_group(jobs.offer(), choice).await?;
        jobs.runs.on_reconnect();
        jobs.fetches.on_reconnect();
        Ok(Session {
            jobs,
            choice,
            link,
            intake,
            notices,
            connection,
            rebind_at: Instant::now() + IDLE_REBINDING,
            wants_run_lists: true,
        })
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
        let (mut announcements, mut periods) = (every(PRESENCE_PERIOD), every(RUN_LIST_PERIOD));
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
                arrival = self.intake.next() => if let Some(arrival) = arrival? {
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
        while let Some(arrival) = self.intake.next().await? {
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
        self.jobs.on_sent(sent).await;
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
                    if held.first_ready(&run).is_some_and(|held| held.job.alone) {
                        self.report_start(&run).await?;
                    }
                    if self.jobs.runs.reply_to(&run).is_some() {
                        self.jobs.begin(&run);
                    }
                }
            }
        }
    }

    async fn ask_for_pieces(&mut self) -> Step {
        for asked in self.jobs.piece_requests() {
            let request = PieceRequest::new(asked.content, asked.offset, self.connection);
            let bytes = AnyMessage::PieceRequest(request)
                .encode()
                .unwrap_or_default();
            let sent = self.link.send_transient(&asked.queue, &bytes, None).await?;
            self.jobs.on_sent(sent).await;
        }
        Ok(())
    }

    /// Tells the coordinator that a batch is about to be played alone.
    async fn report_start(&mut self, run: &RunKey) -> Step {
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
            let bytes = codec::encode_reply(&started.into()).unwrap_or_default();
            let sent = self.link.send(queue, &bytes, None).await?;
            self.jobs.on_sent(sent).await;
        }
        Ok(())
    }

    async fn on_notice(&mut self, notice: Received) -> Step {
        notice.receipt.acknowledge().await;
        match notice.message {
            Ok(AnyMessage::RunList(list)) => {
                self.rebind_at = self.list_deadline(list.period_factor);
                self.jobs.announcements.on_list(&list);
                let ended = self.jobs.runs.on_list(list);
                self.jobs.drop_runs(ended).await;
                self.follow_runs();
                Ok(())
            }
            Ok(AnyMessage::RollCall(RollCall {
                run,
                version,
                protocol,
            })) => {
                self.rebind_at = self
                    .rebind_at
                    .min(self.list_deadline(PeriodFactor::default()));
                self.jobs.announcements.on_unlisted(&run);
                if protocol != PROTOCOL {
                    tracing::warn!(
                        run,
                        "a coordinator is version {version} (protocol {protocol}) and cannot work with this worker, \
                         version {VERSION} (protocol {PROTOCOL}); upgrade the older one"
                    );
                }
                self.announce().await
            }
            Ok(AnyMessage::Piece(piece)) => {
                self.jobs.on_piece(piece);
                self.follow_offer().await
            }
            _ => Ok(()),
        }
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

    /// Without lists, only a message that comes back tells that a run has ended. An announcement is harmless.
    async fn probe_runs(&mut self) -> Step {
        let held = self.jobs.held.iter().map(|held| held.run.clone());
        let unlisted = held.filter(|run| matches!(run, RunKey::Unlisted(_)));
        for run in BTreeSet::from_iter(unlisted.chain(self.jobs.runs.silent())) {
            if let Some(queue) = self.jobs.runs.reply_to(&run) {
                let bytes = self.announcement().encode().unwrap_or_default();
                let sent = self.link.send(queue, &bytes, None).await?;
                self.jobs.on_sent(sent).await;
            }
        }
        Ok(())
    }

    fn announcement(&self) -> AnyMessage {
        let (jobs, intake) = (&*self.jobs, &self.intake);
        let mut announcement = Announcement::from(
            jobs.identity
                .presence(intake.group.clone(), intake.offer.bots.clone()),
        );
        announcement.languages.clone_from(&intake.offer.languages);
        announcement.suspended.clone_from(&intake.offer.suspended);
        announcement.presence.held = jobs.batches().collect();
        announcement.presence.leaving = intake.is_closed();
        announcement.follows_run_lists = true;
        announcement.plays_searches = true;
        announcement.wants_run_lists = self.wants_run_lists.then_some(self.connection);
        announcement.period_factor = jobs.announcements.promised();
        let (mut with_room, mut full) = (BTreeSet::new(), BTreeSet::new());
        for source in intake.sources() {
            let held = jobs
                .held
                .iter()
                .filter(|held| held.receipt.source == *source)
                .count();
            let is_full = held + jobs.outbox.batches().count() >= usize::from(source.prefetch);
            if is_full { &mut full } else { &mut with_room }.extend(source.run);
        }
        announcement.has_room_for = with_room.difference(&full).copied().collect();
        AnyMessage::Announcement(announcement)
    }

    async fn announce(&mut self) -> Step {
        self.link.broadcast_any(&self.announcement()).await?;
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
        let registry = self.jobs.registry.clone();
        let _ = tokio::task::spawn_blocking(move || registry.refresh()).await;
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
        self.wants_run_lists |= self
            .intake
            .join_group(self.jobs.offer(), self.choice)
            .await?;
        self.follow_runs();
        self.announce().await
    }
}
