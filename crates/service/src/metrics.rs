//! The series that only a service has.

use super::league::Class;
use super::lock;
use axum::http::{Method, StatusCode};
use cake_experiment::{BacklogMeter, Executor};
use cake_worker::metrics::register;
use prometheus::proto::MetricFamily;
use prometheus::{Gauge, GaugeVec, Histogram, IntCounterVec, Registry, histogram_opts, opts};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const BUCKETS: [f64; 9] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0];

pub struct Metrics {
    registry: Registry,
    requests: IntCounterVec,
    durations: Histogram,
    backlog: Gauge,
    playable: GaugeVec,
    meter: Mutex<BacklogMeter>,
}

impl Metrics {
    pub fn new(drain_time: Duration) -> Self {
        let registry = Registry::new();
        let requests = opts!("cake_http_requests_total", "Requests that were answered.");
        let durations = histogram_opts!(
            "cake_http_request_duration_seconds",
            "The time from a request's head to its answer's.",
            BUCKETS.into()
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
            meter: Mutex::new(BacklogMeter::new(drain_time)),
            registry,
        }
    }

    /// No label is a client's own text, so that nobody can add series.
    pub fn count(&self, route: Option<&str>, method: &Method, status: StatusCode, took: Duration) {
        let method = match *method {
            Method::GET | Method::POST | Method::DELETE => method.as_str(),
            _ => "other",
        };
        let labels = [method, route.unwrap_or("other"), status.as_str()];
        self.requests.with_label_values(&labels).inc();
        self.durations.observe(took.as_secs_f64());
    }

    pub fn gather(&self, executor: &Executor, class: Option<&Class>) -> Vec<MetricFamily> {
        self.backlog.set(executor.overview().backlog_seconds);
        let league = class.map(|class| &class.live);
        let playable = lock(&self.meter).read(executor, league, Instant::now());
        for (entries, seconds) in [
            ("true", playable.with_entries),
            ("false", playable.without_entries),
        ] {
            self.playable.with_label_values(&[entries]).set(seconds);
        }
        self.registry.gather()
    }
}
