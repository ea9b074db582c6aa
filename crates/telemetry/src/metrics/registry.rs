//! Registers metrics, and those that every process has.

use prometheus::core::Collector;
use prometheus::{IntGauge, Registry, opts};

/// Makes a registry with what every process exports: `cake_build_info`, and on Linux the `process_*` series.
pub fn process_registry() -> Registry {
    let registry = Registry::new();
    #[cfg(target_os = "linux")]
    {
        let process = prometheus::process_collector::ProcessCollector::for_self();
        let added = registry.register(Box::new(process));
        added.expect("an empty registry");
    }
    let build = opts!("cake_build_info", "Always 1; the label gives the version.")
        .const_label("version", env!("CARGO_PKG_VERSION"));
    register(&registry, IntGauge::with_opts(build)).set(1);
    registry
}

/// Registers the gauge with which both programs show a memory or disk alarm of the broker.
pub fn broker_blocked(registry: &Registry) -> IntGauge {
    let help = "1 while the broker takes no messages because of an alarm, else 0.";
    register(registry, IntGauge::new("cake_broker_blocked", help))
}

/// Names and labels are constants, so an error here is a mistake that every test would meet.
pub fn register<C: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<C>,
) -> C {
    let metric = metric.expect("a well-formed metric");
    let added = registry.register(Box::new(metric.clone()));
    added.expect("a metric with a name of its own");
    metric
}
