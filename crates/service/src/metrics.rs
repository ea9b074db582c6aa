//! The series that only a service has.

use crate::class::Class;
use axum::http::{Method, StatusCode};
use cake_scheduler::{BacklogMeter, Executor, FurtherDemand};
use cake_telemetry::metrics::register;
use parking_lot::Mutex;
use prometheus::proto::MetricFamily;
use prometheus::{Gauge, GaugeVec, Histogram, IntCounterVec, Registry, histogram_opts, opts};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

const DURATION_BUCKETS: [f64; 9] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0];

/// The service's series, which the program serves beside its own. Clones share their values.
#[derive(Clone)]
pub struct Metrics {
    registry: Registry,
    requests: IntCounterVec,
    durations: Histogram,
    backlog: Gauge,
    playable: GaugeVec,
    meter: Arc<Mutex<BacklogMeter>>,
    /// The metrics may outlive the service, and must not keep the league's store open.
    class: Weak<Class>,
}

impl Metrics {
    pub(crate) fn new(drain_time: Duration, class: Option<&Arc<Class>>) -> Self {
        let registry = Registry::new();
        let requests = opts!("cake_http_requests_total", "Requests that were answered.");
        let durations = histogram_opts!(
            "cake_http_request_duration_seconds",
            "The time from a request's head to its answer's.",
            DURATION_BUCKETS.into()
        );
        let backlog = Gauge::new(
            "cake_backlog_cpu_seconds",
            "The estimated CPU time that the service's runs still need.",
        );
        let playable = opts!(
            "cake_playable_backlog_cpu_seconds",
            "The estimated CPU time of the waiting games that more workers could play."
        );
        let labels = ["method", "route", "status"];
        Metrics {
            requests: register(&registry, IntCounterVec::new(requests, &labels)),
            durations: register(&registry, Histogram::with_opts(durations)),
            backlog: register(&registry, backlog),
            playable: register(&registry, GaugeVec::new(playable, &["entries"])),
            meter: Arc::new(Mutex::new(BacklogMeter::new(drain_time))),
            class: class.map(Arc::downgrade).unwrap_or_default(),
            registry,
        }
    }

    /// No label is a client's own text, so that nobody can add series.
    pub(crate) fn count_request(
        &self,
        route: Option<&str>,
        method: &Method,
        status: StatusCode,
        duration: Duration,
    ) {
        let method = match *method {
            Method::GET | Method::POST | Method::DELETE => method.as_str(),
            _ => "other",
        };
        let labels = [method, route.unwrap_or("other"), status.as_str()];
        self.requests.with_label_values(&labels).inc();
        self.durations.observe(duration.as_secs_f64());
    }

    /// The present values. `executor` is the one on which the service was started.
    pub fn gather(&self, executor: &Executor) -> Vec<MetricFamily> {
        self.backlog.set(executor.overview().backlog_seconds);
        let class = self.class.upgrade();
        let league = class
            .as_ref()
            .map(|class| &class.live as &dyn FurtherDemand);
        let playable = self.meter.lock().read(executor, league, Instant::now());
        for (entries, seconds) in [
            ("true", playable.with_entries),
            ("false", playable.without_entries),
        ] {
            self.playable.with_label_values(&[entries]).set(seconds);
        }
        self.registry.gather()
    }
}
