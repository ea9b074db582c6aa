//! The harness of the tests and benchmarks that run real processes and real services.
//!
//! Everything here panics with an explanation when it cannot do its job, and cleans up on drop.

mod broker;
mod paths;
mod ports;
mod process;
mod sandbox;
mod wait;

pub use broker::{Broker, Queue, Vhost};
pub use paths::{binary, repo_root, tool};
pub use ports::free_port;
pub use process::{Output, Process};
pub use rustix::process::Signal;
pub use sandbox::Sandbox;
pub use wait::{PATIENCE, wait_for, wait_until};
