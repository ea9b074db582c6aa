//! Reading and writing the rows of runs. Each function works within its caller's transaction.

pub mod batches;
pub mod checksum;
pub mod content;
pub mod moves;
pub mod plans;
mod totals;

pub fn unix_time() -> u64 {
    std::time::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs()
}
