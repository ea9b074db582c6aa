//! What a run that is being driven asks the store to record.

use cake_proto::{Played, ResourceSample};
use std::ops::Range;

/// In a mirrored run, what is said of a cell holds for its mirror, the next cell, too.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every change is a batch")]
pub enum ResultChange {
    Batch {
        cell: usize,
        start: u64,
        played: Played,
        sample: ResourceSample,
        audit_due: bool,
    },
    /// The stopping rule ended these cells. Games played past that point are forgotten.
    Stopped {
        cells: Range<usize>,
        games: u64,
    },
    Audited {
        cell: usize,
        start: u64,
    },
    /// The results could not be compared. The audit is no longer due, and vouches for nothing.
    AuditSkipped {
        cell: usize,
        start: u64,
    },
}
