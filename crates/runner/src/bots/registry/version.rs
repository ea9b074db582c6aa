//! One version of a bots file's program, and how to start exactly that.

use super::snapshot::{Snapshot, Snapshots};
use crate::bots::file::Program;
use crate::bots::hash::{Hasher, Listing};
use crate::bots::launch::{Launch, StartError};
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The most files that [`Version::before_additions`] takes for added.
const MAX_ADDITIONS: usize = 256;

pub struct Version {
    pub hash: String,
    pub program: Program,
    pub listing: Listing,
    folder: PathBuf,
    snapshot: OnceLock<Arc<Snapshot>>,
    in_place: Arc<Launch>,
    /// The launch from a copy of the files. Once there is one, it is always the right one.
    from_copy: Mutex<Option<Arc<Launch>>>,
}

impl Version {
    pub fn new(folder: &Path, program: &Program, listing: Listing) -> Version {
        Version {
            hash: listing.hash(&program.command),
            program: program.clone(),
            listing,
            folder: folder.to_owned(),
            snapshot: OnceLock::new(),
            in_place: Arc::new(Launch::unconfined(
                folder.to_owned(),
                program.command.clone(),
            )),
            from_copy: Mutex::default(),
        }
    }

    /// The version with this hash, if it is this one without its newest files.
    pub fn before_additions(&self, hash: &str) -> Option<Version> {
        let mut listing = self.listing.clone();
        for _ in 0..MAX_ADDITIONS {
            let newest = listing.newest()?.to_owned();
            listing.files.remove(&newest);
            if listing.hash(&self.program.command) == hash {
                return Some(Version::new(&self.folder, &self.program, listing));
            }
        }
        None
    }

    /// Copies its files, unless they are too large or have changed already.
    pub fn keep(&self, snapshots: &Mutex<Snapshots>) {
        if self.has_copy() {
            return;
        }
        let mut snapshots = snapshots.lock();
        if let Ok(snapshot) = snapshots.take(&self.folder, &self.program, &self.listing) {
            self.snapshot.get_or_init(|| Arc::new(snapshot));
        }
    }

    pub fn has_copy(&self) -> bool {
        self.snapshot.get().is_some()
    }

    /// How the files in place differ from this version, as a clause.
    pub fn change(&self, hasher: &Mutex<Hasher>) -> Option<String> {
        match hasher.lock().list(&self.folder, &self.program) {
            Ok(now) => {
                let file = self.listing.difference(&now)?;
                let how = match (
                    self.listing.files.contains_key(file),
                    now.files.contains_key(file),
                ) {
                    (false, _) => "is new",
                    (_, false) => "is gone",
                    _ => "has changed",
                };
                Some(format!("{} {how}", file.display()))
            }
            Err(error) => Some(error.to_string()),
        }
    }

    /// `None` if its files have changed, and there is no copy. `bot` is only for the warning.
    pub fn launch(
        &self,
        bot: &str,
        hasher: &Mutex<Hasher>,
    ) -> Option<Result<Arc<Launch>, StartError>> {
        let mut from_copy = self.from_copy.lock();
        if let Some(launch) = &*from_copy {
            return Some(Ok(launch.clone()));
        }
        let launch = match (self.change(hasher), self.snapshot.get()) {
            (None, _) if !self.program.sandbox => return Some(Ok(self.in_place.clone())),
            (Some(_), None) => return None,
            (Some(change), Some(snapshot)) if !self.program.sandbox => {
                tracing::warn!(
                    "the files of bot `{bot}` are no longer those of version {}, as {change}; \
                     that version plays on from a copy, where what it writes among its `files` is discarded",
                    self.hash
                );
                Ok(snapshot.launch_unconfined())
            }
            (_, Some(snapshot)) => snapshot.launch_sandboxed(),
            // The sandbox needs no copy in memory, so other bots' copies must not crowd it out.
            (None, None) => Snapshots::default()
                .take(&self.folder, &self.program, &self.listing)
                .map_err(|cause| {
                    StartError::Bot(format!("cannot be copied into the sandbox: {cause}"))
                })
                .and_then(|snapshot| snapshot.launch_sandboxed()),
        };
        Some(launch.map(|launch| from_copy.insert(Arc::new(launch)).clone()))
    }
}
