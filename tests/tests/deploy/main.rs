//! Metrics, dashboards, alerts, containers and the Helm chart, on real services.

mod backlog;
mod clone;
mod configuration;
mod containers;
mod dashboards;
mod endpoints;
mod kubernetes;
mod prometheus;
mod stack;
