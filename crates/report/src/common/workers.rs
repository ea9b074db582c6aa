//! The figures of the processes that played a run.

use cake_plan::stats::ratio;
use cake_plan::text::units::seconds;
use cake_store::record::WorkerRecord;

/// The share of its playing threads' time in which a worker had a CPU.
pub fn occupation(worker: &WorkerRecord) -> Option<f64> {
    ratio(worker.cpu_nanos as f64, worker.wall_nanos as f64)
}

/// A worker that cannot measure its peak, as on macOS, sends zero.
pub fn resident_bytes(worker: &WorkerRecord) -> Option<u64> {
    Some(worker.peak_resident_bytes).filter(|&bytes| bytes > 0)
}

/// Several workers as one. Its memory is the largest worker's.
pub fn total<'a>(workers: impl IntoIterator<Item = &'a WorkerRecord>) -> WorkerRecord {
    let mut sum = WorkerRecord::default();
    for worker in workers {
        sum.threads = sum.threads.saturating_add(worker.threads);
        sum.batches += worker.batches;
        sum.games += worker.games;
        sum.wall_nanos = sum.wall_nanos.saturating_add(worker.wall_nanos);
        sum.cpu_nanos = sum.cpu_nanos.saturating_add(worker.cpu_nanos);
        sum.peak_resident_bytes = sum.peak_resident_bytes.max(worker.peak_resident_bytes);
        sum.engines.extend(worker.engines.iter().cloned());
    }
    sum
}

pub fn cpu_seconds(workers: &[WorkerRecord]) -> f64 {
    seconds(total(workers).cpu_nanos)
}
