//! What only Linux offers: ending all that a bot started, and measuring it.

mod memory;
mod meter;
mod supervisor;

pub use meter::{Meter, memory_bytes};
pub use supervisor::supervise;
