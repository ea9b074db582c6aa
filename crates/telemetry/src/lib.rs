//! Logging and Prometheus metrics, for both programs.
//!
//! Start reading at [`metrics`], which has the endpoint and the counts of a process's own work. The
//! feature `command-line` adds the flags that start logging, and the parser that keeps passwords
//! out of its complaints.

#[cfg(feature = "command-line")]
pub mod arguments;
#[cfg(feature = "command-line")]
pub mod logging;
pub mod metrics;
