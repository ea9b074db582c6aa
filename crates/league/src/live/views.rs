//! What a live league shows. Nothing of the final is shown to an entrant before it is closed.

use super::entrant::{Entrant, Upload};
use super::state::State;
use super::{Live, LiveError};
use crate::cake_sets::Stage;
use crate::moment::Moment;
use crate::standings::Standings;
use cake_report::SCHEMA;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::time::{Duration, Instant};

/// While games are coming in, the standings are fitted no more often.
const REFIT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LeagueView {
    pub schema: u32,
    pub title: String,
    pub phase: Phase,
    /// The time by the server's clock.
    pub now: Moment,
    pub deadline: Option<Moment>,
    pub full_marks: f64,
    pub secret_hash: String,
    /// The secret is shown once the marking is closed.
    pub secret: Option<String>,
    /// Uploads that wait for their verdict.
    pub to_check: usize,
    /// Entrants who have games to play.
    pub to_play: usize,
    /// Entrants who have no mark in the final, for a cause that is not theirs alone. Only an administrator sees this.
    pub unmarked: Option<usize>,
    /// The standings on the practice cakes.
    pub board: Standings,
    /// The standings on the final's cakes. An administrator sees them, and all do once the marking is closed.
    pub standings: Option<Standings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Open,
    /// The final is being played.
    Final,
    /// Every upload that counts has its mark.
    Marked,
    Closed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EntrantView {
    pub schema: u32,
    pub entry: String,
    pub name: String,
    pub alias: String,
    /// This is the league's deadline, unless they have an extension.
    pub deadline: Option<Moment>,
    /// The oldest comes first.
    pub uploads: Vec<UploadView>,
    /// The number of the upload that plays, and is marked.
    pub counted: Option<u32>,
    /// The file of that upload that plays.
    pub main: Option<String>,
    /// Why their games cannot go on at present.
    pub waiting_for: Option<String>,
    pub has_feedback: bool,
    /// The mark on the practice cakes.
    pub practice_mark: Option<f64>,
    /// The mark in the final. An administrator sees it, and the entrant does once the marking is closed.
    pub mark: Option<f64>,
    /// Why it did not play, or its first forfeit. This is shown with the mark.
    pub cause: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UploadView {
    pub number: u32,
    pub file: String,
    pub bytes: u64,
    pub sha256: String,
    pub time: Moment,
    pub late: bool,
    pub check: Check,
    /// The check's problems and warnings, in lines of text.
    pub findings: String,
    /// The file that played in the check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main: Option<String>,
    /// Why the machine cannot check it at present. It is tried again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Waiting,
    Passed,
    Failed,
}

/// Standings, with the version of the state that they were fitted from, and when.
pub struct Fitted {
    standings: Standings,
    version: u64,
    time: Instant,
}

impl UploadView {
    pub(super) fn of(entrant: &Entrant, upload: &Upload) -> Self {
        let verdict = upload.verdict.as_ref();
        UploadView {
            number: upload.number,
            file: upload.file.clone(),
            bytes: upload.bytes,
            sha256: upload.sha256.clone(),
            time: upload.time,
            late: entrant.is_late(upload),
            check: match verdict.map(|verdict| verdict.passed) {
                None => Check::Waiting,
                Some(true) => Check::Passed,
                Some(false) => Check::Failed,
            },
            findings: verdict.map(|one| one.findings.clone()).unwrap_or_default(),
            main: verdict.and_then(|one| one.main.clone()),
            waiting_for: upload.delay.clone(),
        }
    }
}

impl State {
    fn phase(&self) -> Phase {
        match self.check_marked() {
            _ if self.decisions.is_closed => Phase::Closed,
            Ok(()) => Phase::Marked,
            Err(LiveError::NoFinal) => Phase::Open,
            Err(_) => Phase::Final,
        }
    }
}

impl Live {
    pub fn view(&self, is_for_teacher: bool) -> LeagueView {
        let phase = self.phase();
        let (to_check, to_play) = self.backlog();
        let is_closed = phase == Phase::Closed;
        let shows_final = is_closed || (is_for_teacher && phase != Phase::Open);
        let rules = &self.league.rules;
        let state = self.state.lock();
        let unmarked = is_for_teacher.then(|| state.unmarked());
        let results = state.decisions.results.as_ref();
        let full_marks = results.map_or(rules.full_marks(), |results| results.full_marks);
        drop(state);
        LeagueView {
            schema: SCHEMA,
            title: rules.title.clone(),
            phase,
            now: Moment::now(),
            deadline: rules.live.deadline,
            full_marks,
            secret_hash: self.secret_hash.clone(),
            secret: is_closed.then(|| self.league.secret.reveal().trim().to_owned()),
            to_check,
            to_play,
            unmarked,
            board: self.standings(Stage::Practice, to_play == 0),
            standings: shows_final.then(|| self.standings(Stage::Final, to_play == 0)),
        }
    }

    fn phase(&self) -> Phase {
        self.state.lock().phase()
    }

    /// The uploads that wait for their verdict, and the entrants who have games to play.
    pub fn backlog(&self) -> (usize, usize) {
        let state = self.state.lock();
        let mut owners = HashSet::new();
        self.queue.for_each(|owner, task| {
            if !task.is_check() {
                owners.insert(owner);
            }
        });
        (state.unchecked(), owners.len())
    }

    pub fn entrant(&self, entrant: usize, is_for_teacher: bool) -> EntrantView {
        let state = self.state.lock();
        let person = &self.people[entrant];
        let own = &state.entrants[entrant];
        let assessment = |stage| state.assessment(own, stage);
        let practice = assessment(Stage::Practice);
        let marked =
            assessment(Stage::Final).filter(|_| is_for_teacher || state.decisions.is_closed);
        let checked_main = own
            .counted()
            .and_then(|one| one.verdict.as_ref()?.main.clone());
        EntrantView {
            schema: SCHEMA,
            entry: person.entry.clone(),
            name: person.name.clone(),
            alias: self.aliases[entrant].clone(),
            deadline: own.deadline,
            uploads: Vec::from_iter(own.uploads.iter().map(|one| UploadView::of(own, one))),
            counted: own.counted().map(|upload| upload.number),
            main: checked_main.or_else(|| practice.as_ref()?.main.clone()),
            waiting_for: own.waiting_for.clone(),
            has_feedback: practice.is_some(),
            practice_mark: practice.and_then(|one| one.mark()),
            mark: marked.as_ref().and_then(|one| one.mark()),
            cause: marked.and_then(|one| one.cause.clone()),
        }
    }

    /// The page for the upload that counts, once its practice games are played.
    pub fn feedback(&self, entrant: usize) -> Option<String> {
        let state = self.state.lock();
        let assessment = state.assessment(&state.entrants[entrant], Stage::Practice)?;
        let assessment = assessment.into_owned();
        drop(state);
        let name = &self.people[entrant].name;
        Some(
            self.league
                .feedback_page(name, self.alias(entrant), &assessment),
        )
    }

    pub(super) fn standings(&self, stage: Stage, must_be_current: bool) -> Standings {
        let mut fitted = self.fitted[stage as usize].lock();
        let state = self.state.lock();
        if let Some(results) = &state.decisions.results {
            return results.standings[stage as usize].clone();
        }
        let version = state.version;
        if let Some(last) = &*fitted {
            let is_recent = !must_be_current && last.time.elapsed() < REFIT;
            if last.version == version || is_recent {
                return last.standings.clone();
            }
        }
        let mut entries = Vec::new();
        for (entrant, alias) in state.entrants.iter().zip(&self.aliases) {
            let plays = stage == Stage::Final || entrant.counted().is_some_and(Upload::has_passed);
            if plays && let Some(id) = entrant.submission_id() {
                entries.push((alias.as_str(), id.to_owned()));
            }
        }
        let meetings = Vec::from_iter(state.meetings[stage as usize].values().cloned());
        // Fitting a large class takes a while, during which uploads must not wait.
        drop(state);
        let entries = Vec::from_iter(entries.iter().map(|(alias, id)| (*alias, id.as_str())));
        let standings = (self.league).standings(&entries, meetings.iter().map(AsRef::as_ref));
        *fitted = Some(Fitted {
            standings: standings.clone(),
            version,
            time: Instant::now(),
        });
        standings
    }
}
