//! What the store has to say: its errors, its waits, and what `--reuse` takes over.

use crate::failure::{Exit, Failure};
use cake_experiment::games::ReplayError;
use cake_experiment::reuse::{Obstacle, Reuse};
use cake_experiment::store::{Notice, StoreError};
use std::path::Path;

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        let exit = match error {
            StoreError::NoSuchRun { .. }
            | StoreError::Locked { .. }
            | StoreError::OtherKind { .. } => Exit::BadInput,
            StoreError::Stopped => Exit::Interrupted,
            _ => Exit::Unavailable,
        };
        let advice = match &error {
            StoreError::NoSuchRun { .. } => "`coordinator runs` lists what is there",
            StoreError::Locked { run } => &format!("`coordinator cancel {run}` stops it"),
            StoreError::OtherKind { .. } => "its report has the commands that go further",
            StoreError::NoHome => "name one with --db",
            StoreError::Folder { .. } => "--db names a file",
            StoreError::Foreign { .. } | StoreError::ReadOnly { .. } => "name another with --db",
            StoreError::NewerFormat { .. } => "upgrade the coordinator",
            StoreError::Full { .. } => "what was recorded is kept, so make room and try again",
            StoreError::Damaged { .. } => {
                "restore it from a copy, or remove the damaged run with `coordinator delete`"
            }
            _ => return Failure::new(exit, error),
        };
        Failure::new(exit, format!("{error}; {advice}"))
    }
}

impl From<ReplayError> for Failure {
    fn from(error: ReplayError) -> Self {
        Failure::unavailable(error)
    }
}

pub fn tell_notice(notice: &Notice, store: &Path) {
    let store = store.display();
    match notice {
        Notice::WaitingForWriter => tracing::warn!(
            "waiting for another process to finish writing to the store {store}; if it is suspended (Ctrl-Z), continue it or end it"
        ),
        Notice::WaitingForOlderVersion { run } => tracing::warn!(
            "waiting to upgrade the store {store}, as an older coordinator is driving run {run} in it; `coordinator cancel {run}` stops that, and --db names another store"
        ),
        Notice::Upgraded { format } => tracing::info!(
            "upgraded the store {store} to format {format}, which older coordinators cannot open"
        ),
        _ => {}
    }
}

pub fn of_reuse(reuse: &Reuse) -> Vec<super::Notice> {
    use super::Notice;
    let mut notices = vec![match reuse.obstacle() {
        None => Notice::info(reuse),
        Some(Obstacle::Seed | Obstacle::Regret | Obstacle::StopRule | Obstacle::NoCommonCell) => {
            let run = &reuse.source().id;
            Notice::warning(format!(
                "{reuse}; add --like {run} to start from its seed and grid"
            ))
        }
        Some(_) => Notice::warning(reuse),
    }];
    notices.extend(reuse.changes().map(Notice::info));
    notices.extend(reuse.doubts().into_iter().map(Notice::warning));
    notices
}
