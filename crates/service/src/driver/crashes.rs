//! Which run brought the service down?
//!
//! Each run is charged with a crash before it is played. The charge is dropped when it stops in good
//! order, or has had a result from each of its cells: what ends a process is the size of a cell's
//! games. After two crashes runs are played one at a time, so that the third is that run's own.

use cake_experiment::store::{RunKey, Store, StoreError};

const MOST_CRASHES: u32 = 3;

pub const WAITING_FOR_TRIAL: &str =
    "the service has crashed twice, and tries the runs of that time one by one; waiting for a turn";

/// The cause, for a run that is to be parked.
pub fn check(crashes: u32) -> Result<(), String> {
    if crashes < MOST_CRASHES {
        return Ok(());
    }
    Err(format!(
        "it is parked, as the service died {MOST_CRASHES} times while playing it, each time before all its cells had a result; \
         its games may need more memory than the machine has"
    ))
}

pub struct Crashes<'a> {
    store: &'a Store,
    run: RunKey,
    /// Those that have happened.
    count: u32,
    is_charged: bool,
}

impl<'a> Crashes<'a> {
    pub fn new(store: &'a Store, run: RunKey, count: u32) -> Self {
        Crashes {
            store,
            run,
            count,
            is_charged: false,
        }
    }

    pub fn needs_trial(&self) -> bool {
        self.count + 1 >= MOST_CRASHES
    }

    pub fn charge(&mut self) -> Result<(), StoreError> {
        self.set(self.count, true)
    }

    /// Earlier crashes still count.
    pub fn drop_charge(&mut self) -> Result<(), StoreError> {
        self.set(self.count, false)
    }

    pub fn clear(&mut self) -> Result<(), StoreError> {
        self.set(0, false)
    }

    fn set(&mut self, count: u32, is_charged: bool) -> Result<(), StoreError> {
        if (count, is_charged) != (self.count, self.is_charged) {
            (self.store).set_crashes(&self.run, count + u32::from(is_charged))?;
            (self.count, self.is_charged) = (count, is_charged);
        }
        Ok(())
    }
}
