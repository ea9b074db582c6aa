//! Logging and Prometheus metrics, for both programs.

pub mod arguments;
pub mod logging;
pub mod metrics;
