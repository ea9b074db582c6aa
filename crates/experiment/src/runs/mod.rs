//! One interface to runs, wherever they are kept.
//!
//! [`LocalRuns`] implements it on a store of this machine, and `cake-client` implements it over
//! HTTP. Each command, and each call of the Python package, is written once against [`Runs`].

mod backup;
mod interface;
mod local;
mod meter;
mod pending;
mod started;
mod verify;

pub use crate::error::{Ending, ErrorKind, Refusal, Result, RunsError};
pub use crate::expected::ExpectedHashes;
pub use crate::figures::FigureChoice;
pub use crate::order::{OpenedOrder, Order};
pub use crate::place::{CheckedPlace, Place};
pub use crate::store_choice::StoreChoice;
pub use backup::{Backup, copy_runs};
pub use interface::Runs;
pub use local::LocalRuns;
pub use meter::{GameCount, ProgressMeter, Update};
pub use started::{Hold, ServedRun, StartedRun};
pub use verify::{Difference, Verification, VerifyOptions, scratch_folder};
