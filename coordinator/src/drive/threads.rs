//! The coordinator's own threads, as a worker that needs no broker.

use super::Event;
use crate::failure::{Failure, Result};
use cake_proto::{Job, Presence};
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::runner::Runner;
use cake_worker::metrics::WorkerMetrics;
use cake_worker::pool::{Pool, Work};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

pub struct Threads {
    identity: Identity,
    registry: Arc<BotRegistry>,
    pool: Pool,
    closing: Arc<AtomicBool>,
}

impl Threads {
    pub fn start(
        threads: usize,
        registry: Arc<BotRegistry>,
        metrics: Option<Arc<WorkerMetrics>>,
    ) -> Result<Self> {
        let identity = Identity::new(threads);
        let (own_identity, own_registry) = (identity.clone(), registry.clone());
        let pool = Pool::start(&identity, metrics, move || {
            Runner::new(own_identity.clone(), own_registry.clone())
        })
        .map_err(|cause| Failure::bad_input(format!("cannot start {threads} threads: {cause}")))?;
        Ok(Threads {
            identity,
            registry,
            pool,
            closing: Arc::default(),
        })
    }

    pub(super) fn presence(&self) -> Presence {
        self.identity
            .presence(String::new(), self.registry.hashes())
    }

    pub(super) fn play(&self, job: Job, events: mpsc::Sender<Event>) {
        let on_reply = Box::new(move |reply| drop(events.send(Event::Played(reply))));
        self.pool.submit(Work {
            job: Arc::new(job),
            whole: false,
            stop: self.closing.clone(),
            on_reply,
        });
    }

    pub(super) fn audit(&self, job: Job, events: mpsc::Sender<Event>) {
        let on_reply = Box::new(move |reply| drop(events.send(Event::Audited(reply))));
        self.pool.submit(Work {
            job: Arc::new(job),
            whole: true,
            stop: self.closing.clone(),
            on_reply,
        });
    }

    pub(super) fn close(self) {
        self.closing.store(true, Ordering::Relaxed);
        self.pool.close();
    }
}
