//! What only Linux offers: ending all that a bot started, measuring it, and choosing its CPU.

mod affinity;
mod headroom;
mod memory;
mod meter;
mod warden;

pub use affinity::Affinity;
pub use headroom::{has_free_tasks, kills_for_memory};
pub use meter::{Meter, memory_bytes};
pub use warden::{add_warden, survive_large_files};
