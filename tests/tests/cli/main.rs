//! The coordinator as users run it, on local threads.

mod backup;
mod interruptions;
mod network_disk;
mod permissions;
mod refusals;
mod released_store;
mod resuming;
mod reuse;
mod runs;
mod sharing;
mod storage;
mod upgrade;
mod verify;
