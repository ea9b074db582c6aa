//! Real coordinators and workers on a real broker, with every fault that they must survive.

mod access;
mod bad_batches;
mod bad_messages;
mod broker_faults;
mod lifecycle;
mod process_faults;
mod rig;
