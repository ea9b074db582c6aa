//! The queue loop: connects, serves, and connects again, until it is told to stop.

mod desk;
mod intake;
mod outbox;
mod session;

use crate::metrics::WorkerMetrics;
use cake_proto::PRESENCE_PERIOD;
use cake_proto::broker::{Address, BrokerError, Link, reconnect_pause};
use cake_runner::bots::BotRegistry;
use cake_runner::identity::{Identity, VERSION};
use cake_runner::pool::Pool;
use intake::QueueChoice;
use session::Session;
use std::sync::Arc;
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Semaphore, watch};

/// Docker kills a container ten seconds after it asked it to stop.
const LONGEST_GOODBYE: Duration = Duration::from_secs(8);

pub struct Worker<'a> {
    identity: Identity,
    pool: &'a Pool,
    registry: Arc<BotRegistry>,
    metrics: Arc<WorkerMetrics>,
    /// Outlives a connection, as a game may.
    free_threads: Arc<Semaphore>,
    queue_choice: QueueChoice,
}

/// Whether the process has been asked to stop.
#[derive(Clone)]
struct StopRequest(watch::Receiver<bool>);

impl StopRequest {
    fn on_signals() -> Self {
        let (request, requested) = watch::channel(false);
        for mut signal in [SignalKind::terminate(), SignalKind::interrupt()]
            .into_iter()
            .flat_map(signal)
        {
            let request = request.clone();
            tokio::spawn(async move {
                signal.recv().await;
                request.send_replace(true);
            });
        }
        StopRequest(requested)
    }

    async fn arrives(&mut self) {
        if self.0.wait_for(|requested| *requested).await.is_err() {
            std::future::pending().await
        }
    }
}

impl<'a> Worker<'a> {
    pub fn new(
        identity: Identity,
        pool: &'a Pool,
        registry: Arc<BotRegistry>,
        metrics: Arc<WorkerMetrics>,
    ) -> Self {
        let free_threads = Arc::new(Semaphore::new(identity.threads));
        Worker {
            identity,
            pool,
            registry,
            metrics,
            free_threads,
            queue_choice: QueueChoice::default(),
        }
    }

    /// Fails only if the broker refuses us.
    pub async fn serve(&self, address: &Address) -> Result<(), BrokerError> {
        let mut stop = StopRequest::on_signals();
        tokio::spawn(keep_fresh(self.registry.clone()));
        tracing::info!(
            worker = self.identity.id,
            threads = self.identity.threads,
            version = VERSION,
            "starting"
        );
        tokio::select! {
            outcome = self.stay_connected(address, stop.clone()) => outcome?,
            () = async { stop.arrives().await; tokio::time::sleep(LONGEST_GOODBYE).await } => {
                tracing::warn!("the broker does not answer; it will take back what we hold");
            }
        }
        tracing::info!("stopped");
        Ok(())
    }

    async fn stay_connected(
        &self,
        address: &Address,
        mut stop: StopRequest,
    ) -> Result<(), BrokerError> {
        let (mut failures, mut has_connected) = (0, false);
        loop {
            let opened = tokio::select! {
                biased;
                () = stop.arrives() => return Ok(()),
                opened = self.open(address) => opened,
            };
            let outcome = match opened {
                Ok(session) => {
                    tracing::info!("connected to {address}; ready for jobs");
                    if std::mem::replace(&mut has_connected, true) {
                        self.metrics.reconnected();
                    }
                    failures = 0;
                    session.run(&mut stop).await
                }
                Err(cause) => Err(cause),
            };
            let Err(BrokerError::Lost(cause)) = outcome else {
                return outcome;
            };
            tracing::warn!("cannot reach the broker {address}: {cause}; trying again");
            let _ = tokio::time::timeout(reconnect_pause(failures), stop.arrives()).await;
            failures += 1;
        }
    }

    async fn open(&self, address: &Address) -> Result<Session<'_>, BrokerError> {
        let link = Link::connect(address, &format!("cake worker {}", self.identity.id)).await?;
        let session = Session::open(self, link.clone()).await;
        if session.is_err() {
            link.close().await;
        }
        session
    }
}

async fn keep_fresh(registry: Arc<BotRegistry>) {
    loop {
        tokio::time::sleep(PRESENCE_PERIOD).await;
        let registry = registry.clone();
        let _ = tokio::task::spawn_blocking(move || registry.refresh()).await;
    }
}
