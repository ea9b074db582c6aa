//! One person's uploads, and which of them counts.

use crate::{Assessment, Moment, Stage, Submission};
use cake_plan::players::GivenBot;
use cake_runner::bots::entry::HandIn;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Instant;

pub struct Entrant {
    /// As [`Person::key`](super::Person::key).
    pub key: String,
    /// Their own, if they have an extension.
    pub deadline: Option<Moment>,
    /// Oldest first.
    pub uploads: Vec<Received>,
    /// When the check that is going began.
    pub check_began: Option<Instant>,
    /// The last that was checked, so that it need not be built again for its games.
    pub built: Option<Submission>,
    pub entry: Option<Entry>,
}

/// An upload as it is stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Received {
    /// From 1.
    pub number: u32,
    pub file: String,
    pub bytes: u64,
    pub sha256: String,
    pub time: Moment,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub passed: bool,
    pub findings: String,
    /// As [`Submission::id`].
    pub submission: String,
}

/// The upload that counts, and what is known of it in each stage.
pub struct Entry {
    pub number: u32,
    pub stages: [Progress; 2],
}

#[derive(Default)]
pub enum Progress {
    #[default]
    Unasked,
    Queued,
    Assessed(Submission, Arc<Assessment>),
}

impl Received {
    pub fn has_passed(&self) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict.passed)
    }

    pub fn bot(&self, bytes: Arc<[u8]>) -> GivenBot {
        GivenBot {
            path: self.file.clone(),
            ..GivenBot::new("", HandIn::from_bytes(&self.file, bytes))
        }
    }
}

impl Entrant {
    pub fn new(key: &str, uploads: Vec<Received>) -> Self {
        Entrant {
            key: key.to_owned(),
            deadline: None,
            uploads,
            check_began: None,
            built: None,
            entry: None,
        }
    }

    pub fn is_late(&self, upload: &Received) -> bool {
        self.deadline.is_some_and(|deadline| upload.time > deadline)
    }

    pub fn unchecked(&self) -> impl Iterator<Item = &Received> {
        self.uploads
            .iter()
            .filter(|upload| upload.verdict.is_none())
    }

    /// The last that passed its check in time; or else the last that passed; or else the last in
    /// time; or else the last.
    pub fn counted(&self) -> Option<&Received> {
        let checked = self
            .uploads
            .iter()
            .filter(|upload| upload.verdict.is_some());
        checked.max_by_key(|upload| (upload.has_passed(), !self.is_late(upload), upload.number))
    }

    /// That of the upload that counts.
    pub fn submission_id(&self) -> Option<&str> {
        Some(&self.counted()?.verdict.as_ref()?.submission)
    }

    pub fn assessed(&self, stage: Stage) -> Option<(&Submission, &Arc<Assessment>)> {
        match &self.entry.as_ref()?.stages[stage as usize] {
            Progress::Assessed(submission, assessment) => Some((submission, assessment)),
            _ => None,
        }
    }
}
