//! Counts of the modules and entries that a worker fetches and keeps.

use super::register;
use prometheus::{IntCounter, IntGauge, Registry};

pub struct CacheMetrics {
    pub fetches: IntCounter,
    pub fetched_bytes: IntCounter,
    pub evictions: IntCounter,
    pub bytes: IntGauge,
}

impl CacheMetrics {
    pub(super) fn new(registry: &Registry) -> Self {
        let counter = |name, help| register(registry, IntCounter::new(name, help));
        let bytes = IntGauge::new(
            "cake_cache_bytes",
            "The size of the modules and entries in the cache.",
        );
        CacheMetrics {
            fetches: counter(
                "cake_cache_fetches_total",
                "Modules and entries fetched into the cache.",
            ),
            fetched_bytes: counter(
                "cake_cache_fetched_bytes_total",
                "Bytes of modules and entries received, repeated pieces too.",
            ),
            evictions: counter(
                "cake_cache_evictions_total",
                "Modules and entries dropped from the cache to make room.",
            ),
            bytes: register(registry, bytes),
        }
    }
}
