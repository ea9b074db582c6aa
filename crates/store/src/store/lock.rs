//! One process at a time drives a run. The system frees a file lock however its holder ends.

use super::{Store, permissions, side_file};
use crate::error::{Result, StoreError, classify_io};
use crate::record::RunKey;
use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The service's lock is named like that of a run with this id.
const SERVICE: &str = "service";

/// The right to drive a run, until it is dropped.
pub struct RunLock {
    _file: File,
    path: PathBuf,
}

/// The right to serve a store, until it is dropped.
pub struct ServiceLock {
    _lock: RunLock,
}

impl Store {
    /// Returns `None` if another process serves this store.
    pub fn lock_service(&self) -> Result<Option<ServiceLock>> {
        match self.lock_id(SERVICE) {
            Err(StoreError::Locked { .. }) => Ok(None),
            locked => locked.map(|_lock| Some(ServiceLock { _lock })),
        }
    }

    pub fn lock(&self, run: &RunKey) -> Result<RunLock> {
        self.lock_id(&run.id)
    }

    pub(super) fn lock_id(&self, id: &str) -> Result<RunLock> {
        let path = lock_path(&self.path, id);
        // A process that only asks whether the run is driven holds the lock for a moment too.
        for _ in 0..20 {
            match try_lock(&self.path, &path).map_err(|cause| classify_io(&self.path, cause))? {
                Some(file) => return Ok(RunLock { _file: file, path }),
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
        Err(StoreError::Locked { run: id.to_owned() })
    }

    pub fn is_driven(&self, id: &str) -> bool {
        File::open(lock_path(&self.path, id))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(super) fn is_served(&self) -> bool {
        self.is_driven(SERVICE)
    }
}

/// Every format has these names, so that versions see each other's locks.
fn lock_path(store: &Path, id: &str) -> PathBuf {
    side_file(store, &format!("-{id}.lock"))
}

fn try_lock(store: &Path, path: &Path) -> io::Result<Option<File>> {
    // NFS locks a file only if it is open for writing.
    let file = match File::options().read(true).write(true).open(path) {
        Ok(file) => file,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            permissions::create_beside(store, path)?
        }
        // On a local disk, another user's file can be locked though it cannot be written.
        Err(_) => File::open(path)?,
    };
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(error)) => return Err(error),
    }
    // The last holder may have removed the file since we opened it.
    let ours = file.metadata()?.ino();
    Ok(path
        .metadata()
        .is_ok_and(|named| named.ino() == ours)
        .then_some(file))
}

impl Drop for RunLock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
