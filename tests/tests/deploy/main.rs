//! Metrics, dashboards, alerts and containers, on real services.

mod clone;
mod configuration;
mod containers;
mod dashboards;
mod endpoints;
mod prometheus;
mod stack;
