//! The connection to RabbitMQ. It does not recover by itself: its user makes a new one, and so
//! knows what was in flight.

mod address;
mod consume;
mod error;
mod failover;
mod inbox;
mod link;
mod publish;
pub mod topology;

pub use address::Address;
pub use error::BrokerError;
pub use failover::Nodes;
pub use inbox::{Delivery, Inbox, Receipt, Received};
pub use link::Link;
pub use publish::Sent;

use std::time::Duration;

/// Pauses between attempts to connect, growing to a few seconds.
pub fn reconnect_pause(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.min(4))
}
