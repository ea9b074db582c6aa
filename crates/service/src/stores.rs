//! Connections to the store, kept from request to request.

use super::lock;
use cake_experiment::store::{Store, StoreError, StoreOptions};
use std::path::PathBuf;
use std::sync::Mutex;

const MOST_IDLE: usize = 16;

pub struct Stores {
    options: StoreOptions,
    path: PathBuf,
    idle: Mutex<Vec<Store>>,
}

impl Stores {
    pub fn new(options: StoreOptions, path: PathBuf) -> Self {
        let idle = Mutex::default();
        Stores {
            options,
            path,
            idle,
        }
    }

    /// A connection to keep.
    pub fn open(&self, owner: &str) -> Result<Store, StoreError> {
        self.options.clone().owner(owner).open(&self.path)
    }

    pub fn with<T, E: From<StoreError>>(
        &self,
        owner: &str,
        work: impl FnOnce(&Store) -> Result<T, E>,
    ) -> Result<T, E> {
        let idle = lock(&self.idle).pop();
        let mut store = idle.map_or_else(|| self.open(owner), Ok)?;
        store.set_owner(owner);
        let outcome = work(&store);
        let mut idle = lock(&self.idle);
        if idle.len() < MOST_IDLE {
            idle.push(store);
        }
        outcome
    }
}
