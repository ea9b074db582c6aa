//! Measures what strategies cost: thread CPU time, and bytes on the heap.

mod allocator;
mod clock;
mod resident;
mod seat;

pub use allocator::{CountingAllocator, peak_bytes};
pub use clock::{Stopwatch, thread_cpu_nanos};
pub(crate) use resident::PeakMemory;
pub use resident::peak_resident_bytes;
pub(crate) use seat::{Metered, replay_strategy};
pub use seat::{RecordedGame, replay_seat};
