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

pub use address::{Address, AddressError};
pub use error::BrokerError;
pub use failover::{FIRST_RECONNECT_PAUSE, Nodes, RECONNECT_PAUSES};
pub use inbox::{Delivery, Inbox, Receipt};
pub use link::Link;
pub use publish::Sent;
