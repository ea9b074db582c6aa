//! Drives a run: the thin loop between dispatch, the store, and threads or a broker.

mod cluster;
mod progress;
mod signals;
mod threads;

pub use cluster::Cluster;
pub use signals::Signals;
pub use threads::Threads;

use crate::failure::{Exit, Result};
use cake_experiment::dispatch::{Dispatch, Start};
use cake_experiment::plan::{Jobs, Plan};
use cake_experiment::store::{Ending, RunKey, RunState, Store};
use cake_proto::Reply;
use cake_proto::broker::{Delivery, Receipt};
use cake_proto::codec::Message;
use cake_runner::identity::random_word;
use progress::Progress;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// How soon a signal, a cancellation or an overdue batch is noticed.
const TICK: Duration = Duration::from_millis(100);
/// Workers need a moment to answer a roll call.
const SHORTAGE_CHECK: Duration = Duration::from_secs(1);
const SHORTAGE_REMINDER: Duration = Duration::from_secs(60);
const EVENTS_IN_A_COMMIT: usize = 512;

enum Event {
    Played(Reply),
    Audited(Reply),
    Delivered(Delivery),
    NoQueue(String),
    Disconnected,
    Reconnected,
}

pub enum Stop {
    Ended(Ending),
    Cancelled,
    Signalled(Exit),
}

/// Where games are played. With a cluster, the threads only audit.
pub struct Venue {
    pub threads: Threads,
    pub cluster: Option<Cluster>,
}

struct Driver<'a> {
    store: &'a Store,
    run: &'a RunKey,
    venue: &'a Venue,
    dispatch: Dispatch,
    events: mpsc::Sender<Event>,
    began: Instant,
    earlier_seconds: f64,
    /// Deliveries to settle once their results are stored, each with whether it was in order.
    unsettled: Vec<(Receipt, bool)>,
    /// `None` while the broker is lost.
    next_shortage_check: Option<Duration>,
    shortage: Option<(String, Duration)>,
}

/// The caller holds the run's lock.
pub fn drive(
    store: &Store,
    run: &RunKey,
    plan: Plan,
    mut venue: Venue,
    signals: &Signals,
    draws_bar: bool,
) -> Result<Stop> {
    let _span = tracing::info_span!("run", run = run.id).entered();
    let summary = store.summary(run)?;
    let start = Start {
        first_batch: random_word() >> 12,
        is_auditing: venue.cluster.is_some(),
        counters: summary.counters,
    };
    let mut dispatch = Dispatch::new(Jobs::new(plan, &run.id), start);
    store.each_batch(run, |batch| dispatch.restore(&batch))?;
    store
        .due_audits(run)?
        .into_iter()
        .for_each(|audit| dispatch.restore_audit(audit));

    let (events, inbox) = mpsc::channel();
    match &mut venue.cluster {
        Some(cluster) => cluster.start(&run.id, events.clone()),
        None => dispatch.on_presence(&venue.threads.presence(), Duration::ZERO),
    }
    let progress = Progress::new(dispatch.progress().0, draws_bar);
    let mut driver = Driver {
        store,
        run,
        venue: &venue,
        dispatch,
        events,
        began: Instant::now(),
        earlier_seconds: summary.wall_seconds,
        unsettled: Vec::new(),
        next_shortage_check: Some(SHORTAGE_CHECK),
        shortage: None,
    };
    let stop = driver.until_stopped(&inbox, signals, progress);
    venue.threads.close();
    if let Some(cluster) = venue.cluster {
        cluster.close();
    }
    stop
}

impl Driver<'_> {
    fn until_stopped(
        &mut self,
        inbox: &mpsc::Receiver<Event>,
        signals: &Signals,
        mut progress: Progress,
    ) -> Result<Stop> {
        let mut next_tick = TICK;
        loop {
            let (ending, signal) = (self.dispatch.ending(), signals.received());
            if ending.is_none() && signal.is_none() {
                // Before the commit, so that nobody waits for the disk.
                self.send_work();
            }
            let is_cancelled = self.commit()?;
            if let Some(ending) = ending {
                self.store.end(self.run, &ending)?;
                return Ok(Stop::Ended(ending));
            } else if is_cancelled {
                return Ok(Stop::Cancelled);
            } else if let Some(exit) = signal {
                return Ok(Stop::Signalled(exit));
            }
            let first = inbox.recv_timeout(next_tick.saturating_sub(self.began.elapsed()));
            for event in first
                .into_iter()
                .chain(inbox.try_iter())
                .take(EVENTS_IN_A_COMMIT)
            {
                self.handle(event);
            }
            let now = self.began.elapsed();
            if now >= next_tick {
                next_tick = now + TICK;
                progress.show(self.dispatch.progress());
                if self.venue.cluster.is_some() {
                    self.dispatch.on_tick(now);
                    self.tell_shortage(now);
                }
            }
        }
    }

    fn send_work(&mut self) {
        while let Some(order) = self.dispatch.next_order(self.began.elapsed()) {
            match &self.venue.cluster {
                Some(cluster) => cluster.send(order),
                None => self.venue.threads.play(order.job, self.events.clone()),
            }
        }
        while let Some(job) = self.dispatch.next_audit() {
            self.venue.threads.audit(job, self.events.clone());
        }
    }

    fn handle(&mut self, event: Event) {
        let now = self.began.elapsed();
        match event {
            Event::Played(reply) => {
                self.dispatch.on_reply(reply);
            }
            Event::Audited(reply) => self.dispatch.on_audit(reply),
            Event::Delivered(Delivery {
                message, receipt, ..
            }) => {
                let is_in_order = match message {
                    Ok(Message::Reply(reply)) => self.dispatch.on_reply(*reply),
                    Ok(Message::Presence(presence)) => {
                        self.dispatch.on_presence(&presence, now);
                        true
                    }
                    other => {
                        self.dispatch.on_garbage(&other.map_or_else(
                            |error| error.to_string(),
                            |_| "it is not a result".to_owned(),
                        ));
                        false
                    }
                };
                self.unsettled.push((receipt, is_in_order));
            }
            Event::NoQueue(queue) => self.dispatch.on_no_queue(&queue),
            Event::Disconnected => {
                self.dispatch.on_disconnect();
                self.next_shortage_check = None;
            }
            Event::Reconnected => self.next_shortage_check = Some(now + SHORTAGE_CHECK),
        }
    }

    /// Returns whether the run has been cancelled.
    fn commit(&mut self) -> Result<bool> {
        let pulse = RunState {
            counters: self.dispatch.counters(),
            wall_seconds: self.earlier_seconds + self.began.elapsed().as_secs_f64(),
            on_broker: self.venue.cluster.is_some(),
            in_flight: self.dispatch.in_flight(),
            workers: self.dispatch.workers(),
        };
        let is_cancelled = self
            .store
            .commit(self.run, self.dispatch.take_entries(), &pulse)?;
        if let Some(cluster) = &self.venue.cluster
            && !self.unsettled.is_empty()
        {
            cluster.settle(std::mem::take(&mut self.unsettled));
        }
        Ok(is_cancelled == cake_experiment::store::AfterCommit::Cancelled)
    }

    fn tell_shortage(&mut self, now: Duration) {
        if self.next_shortage_check.is_none_or(|due| now < due) {
            return;
        }
        self.next_shortage_check = Some(now + SHORTAGE_CHECK);
        match (self.dispatch.shortage(), &self.shortage) {
            (Some(current), Some((told, when)))
                if current == *told && now < *when + SHORTAGE_REMINDER => {}
            (Some(current), _) => {
                tracing::warn!("{current}");
                self.shortage = Some((current, now));
            }
            (None, _) => self.shortage = None,
        }
    }
}
