//! The queue loop: connects, serves, and connects again, until it is told to stop.

mod announcing;
mod cache;
mod fetches;
mod group;
mod held;
mod intake;
mod jobs;
mod outbox;
mod runs;
mod session;
mod stop;

pub use cache::Cache;

use cake_proto::PRESENCE_PERIOD;
use cake_proto::broker::{BrokerError, Link, Nodes, reconnect_pause};
use cake_runner::bots::BotRegistry;
use cake_runner::identity::{Identity, VERSION};
use cake_runner::pool::Pool;
use cake_telemetry::metrics::WorkerMetrics;
use group::QueueChoice;
use jobs::Jobs;
use session::Session;
use std::sync::Arc;
use std::time::Duration;
use stop::StopRequest;

/// Docker kills a container ten seconds after it asked it to stop.
const LONGEST_SHUTDOWN: Duration = Duration::from_secs(8);

pub struct Worker<'a> {
    jobs: Jobs<'a>,
    queue_choice: QueueChoice,
    /// Attempts to connect that have failed in a row.
    failures: u32,
    has_connected: bool,
}

impl<'a> Worker<'a> {
    pub fn new(
        identity: Identity,
        pool: &'a Pool,
        registry: Arc<BotRegistry>,
        cache: Cache,
        metrics: Arc<WorkerMetrics>,
    ) -> Self {
        Worker {
            jobs: Jobs::new(identity, pool, registry, cache, metrics),
            queue_choice: QueueChoice::default(),
            failures: 0,
            has_connected: false,
        }
    }

    /// Fails only if the broker refuses us.
    pub async fn serve(mut self, nodes: &mut Nodes) -> Result<(), BrokerError> {
        let mut stop = StopRequest::on_signals();
        tokio::spawn(keep_fresh(self.jobs.registry.clone()));
        let identity = &self.jobs.identity;
        tracing::info!(
            worker = identity.id,
            threads = identity.threads,
            version = VERSION,
            "starting"
        );
        tokio::select! {
            outcome = self.stay_connected(nodes, stop.clone()) => outcome?,
            () = async { stop.arrives().await; tokio::time::sleep(LONGEST_SHUTDOWN).await } => {
                tracing::warn!("the broker does not answer; it will take back what we hold");
            }
        }
        self.jobs.held.take_playing();
        tracing::info!("stopped");
        Ok(())
    }

    async fn stay_connected(
        &mut self,
        nodes: &mut Nodes,
        mut stop: StopRequest,
    ) -> Result<(), BrokerError> {
        let name = format!("cake worker {}", self.jobs.identity.id);
        loop {
            let connected = tokio::select! {
                biased;
                () = stop.arrives() => return Ok(()),
                connected = nodes.connect(&name) => connected,
            };
            let outcome = async { self.serve_on(connected?, &mut stop).await }.await;
            let Err(BrokerError::Lost(cause)) = outcome else {
                return outcome;
            };
            tracing::warn!("cannot reach the broker {nodes}: {cause}; trying again");
            let _ = tokio::time::timeout(reconnect_pause(self.failures), stop.arrives()).await;
            self.failures = self.failures.saturating_add(1);
        }
    }

    /// `Ok` means that it was asked to stop.
    async fn serve_on(&mut self, link: Link, stop: &mut StopRequest) -> Result<(), BrokerError> {
        let metrics = self.jobs.metrics.clone();
        let serve = async {
            let session =
                Session::open(&mut self.jobs, &mut self.queue_choice, link.clone()).await?;
            tracing::info!("connected to {}; ready for jobs", link.node());
            if std::mem::replace(&mut self.has_connected, true) {
                metrics.reconnected();
            }
            self.failures = 0;
            metrics.set_ready(true);
            session.run(stop).await
        };
        let outcome = tokio::select! {
            outcome = serve => outcome,
            never = link.watch_alarm(|alarm| tell_alarm(alarm, &metrics)) => never,
        };
        metrics.set_ready(false);
        metrics.set_broker_blocked(false);
        link.close().await;
        self.jobs.outbox.on_disconnect(link.size_limit());
        outcome
    }
}

fn tell_alarm(alarm: Option<&str>, metrics: &WorkerMetrics) {
    metrics.set_broker_blocked(alarm.is_some());
    metrics.set_ready(alarm.is_none());
    match alarm {
        Some(reason) => tracing::warn!(
            "the broker takes no messages, as it is {reason}; waiting until its alarm clears"
        ),
        None => tracing::info!("the broker takes messages again"),
    }
}

async fn keep_fresh(registry: Arc<BotRegistry>) {
    loop {
        tokio::time::sleep(PRESENCE_PERIOD).await;
        let registry = registry.clone();
        let _ = tokio::task::spawn_blocking(move || registry.refresh()).await;
    }
}
