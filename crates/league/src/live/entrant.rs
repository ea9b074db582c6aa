//! One person's uploads, and which of them counts.

use crate::assessment::Assessment;
use crate::cake_sets::Stage;
use crate::moment::Moment;
use crate::submission::Submission;
use cake_plan::players::GivenBot;
use cake_runner::bots::entry::Content;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub struct Entrant {
    /// This is their [`Person::key`](super::Person::key).
    pub key: String,
    /// This is the league's deadline, unless they have an extension.
    pub deadline: Option<Moment>,
    /// The oldest comes first.
    pub uploads: Vec<Upload>,
    pub is_check_queued: bool,
    /// The upload that was checked last is kept, so that it need not be built again for its games.
    pub built: Option<Submission>,
    pub playing: Option<CountedUpload>,
}

/// An upload without its bytes. The store has this as JSON, so no field may be renamed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    /// Each entrant's uploads are numbered from 1.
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
    /// The upload's [`Submission::id`].
    pub submission: String,
}

/// The upload that counts, and what is known of it in each stage.
pub struct CountedUpload {
    pub number: u32,
    pub stages: [StageState; 2],
}

#[derive(Default)]
pub enum StageState {
    #[default]
    Unasked,
    Queued,
    Assessed(Submission, Arc<Assessment>),
}

impl Upload {
    pub fn has_passed(&self) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict.passed)
    }

    pub fn bot(&self, bytes: Arc<[u8]>) -> GivenBot {
        GivenBot {
            path: self.file.clone(),
            ..GivenBot::new("", Content::from_upload(&self.file, bytes))
        }
    }
}

impl Entrant {
    pub fn new(key: &str, uploads: Vec<Upload>) -> Self {
        Entrant {
            key: key.to_owned(),
            deadline: None,
            uploads,
            is_check_queued: false,
            built: None,
            playing: None,
        }
    }

    /// Replaces an upload with the same one and its verdict.
    pub fn record_check(&mut self, checked: Upload, built: Submission) {
        let place = checked.number as usize - 1;
        self.uploads[place] = checked;
        self.built = Some(built);
        self.is_check_queued = false;
    }

    pub fn is_late(&self, upload: &Upload) -> bool {
        self.deadline.is_some_and(|deadline| upload.time > deadline)
    }

    pub fn unchecked(&self) -> impl Iterator<Item = &Upload> {
        self.uploads
            .iter()
            .filter(|upload| upload.verdict.is_none())
    }

    /// The upload that counts is the last that passed its check in time; or else the last that passed; or else the last in
    /// time; or else the last.
    pub fn counted(&self) -> Option<&Upload> {
        let checked = self
            .uploads
            .iter()
            .filter(|upload| upload.verdict.is_some());
        checked.max_by_key(|upload| (upload.has_passed(), !self.is_late(upload), upload.number))
    }

    /// The [`Submission::id`] of the upload that counts.
    pub fn submission_id(&self) -> Option<&str> {
        Some(&self.counted()?.verdict.as_ref()?.submission)
    }

    pub fn assessed(&self, stage: Stage) -> Option<(&Submission, &Arc<Assessment>)> {
        match &self.playing.as_ref()?.stages[stage as usize] {
            StageState::Assessed(submission, assessment) => Some((submission, assessment)),
            _ => None,
        }
    }
}
