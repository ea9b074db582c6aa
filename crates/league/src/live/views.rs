//! What a live league shows. An entrant sees their mark once it is released, and the final's cakes only
//! once the marking is closed.

use super::entrant::{Entrant, Upload};
use super::state::State;
use super::{Live, LiveError};
use crate::assessment::{Assessment, Points, Status};
use crate::cake_sets::Stage;
use crate::moment::Moment;
use crate::outcome::{Adjustment, Outcome};
use crate::pages::Feedback;
use crate::standings::Standings;
use cake_report::SCHEMA;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::Arc;

const CAUSE_WITHHELD: &str = "The cause is shown here once the marking is closed.";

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
    /// Entrants who have handed in, and have no mark. Only an administrator sees this and the next two.
    pub unmarked: Option<usize>,
    /// Entrants whom a release would show their mark.
    pub to_release: Option<usize>,
    /// Entrants whose extension still runs.
    pub extended: Option<usize>,
    /// The order by the mark on the practice cakes.
    pub board: Standings,
    /// The order by mark. An administrator sees it, and all do once the marking is closed.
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
    /// The id and the email are those of the list of people, and may be empty.
    pub id: String,
    pub email: String,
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
    /// The upload before the one that counts, if it earned more on the practice cakes.
    pub better_upload: Option<BetterUpload>,
    /// Whether they are shown their mark.
    pub is_released: bool,
    /// An administrator sees this and the next four, and the entrant does once their mark is released.
    pub mark: Option<f64>,
    pub status: Option<Status>,
    /// What the bot earned in the final.
    pub points: Option<Points>,
    pub late_penalty: Option<f64>,
    pub adjustment: Option<Adjustment>,
    /// Why it did not play, or its first forfeit. The entrant sees this once the marking is closed.
    pub cause: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BetterUpload {
    pub number: u32,
    pub practice_mark: f64,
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
        let (to_check, to_play) = self.backlog();
        let rules = &self.league.rules;
        let now = Moment::now();
        let state = self.state.lock();
        let phase = state.phase();
        let is_closed = phase == Phase::Closed;
        let shows_final = is_closed || (is_for_teacher && phase != Phase::Open);
        let count = |holds: &dyn Fn(&Entrant) -> bool| {
            is_for_teacher.then(|| state.entrants.iter().filter(|own| holds(own)).count())
        };
        LeagueView {
            schema: SCHEMA,
            title: rules.title.clone(),
            phase,
            now,
            deadline: rules.deadline(),
            full_marks: rules.full_marks(),
            secret_hash: self.secret_hash.clone(),
            secret: is_closed.then(|| self.league.secret.reveal().trim().to_owned()),
            to_check,
            to_play,
            unmarked: is_for_teacher.then(|| state.unmarked(rules)),
            to_release: count(&|own| state.is_releasable(own, rules, now)),
            extended: count(&|own| !is_closed && state.has_running_extension(own, now)),
            board: self.board(&state),
            standings: shows_final.then(|| self.standings(&state)),
        }
    }

    /// Whether the rules file has been changed since marks were released, which has no effect.
    pub fn has_stale_rules_file(&self) -> bool {
        self.has_stale_rules_file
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
        let practice = state.assessment(own, Stage::Practice);
        let is_shown = is_for_teacher || state.shows_mark(own);
        let outcome = is_shown.then(|| state.outcome(own, &self.league.rules));
        let outcome = outcome.as_ref();
        let has_played = state.assessment(own, Stage::Final).is_some();
        let shows_cause = has_played && (is_for_teacher || state.decisions.is_closed);
        let is_known = |outcome: &&Outcome| {
            has_played || outcome.mark().is_some() || (state.is_final_due && own.uploads.is_empty())
        };
        let checked_main = own
            .counted()
            .and_then(|one| one.verdict.as_ref()?.main.clone());
        let better_upload = own.better_upload().and_then(|upload| {
            Some(BetterUpload {
                number: upload.number,
                practice_mark: upload.practice_mark()?,
            })
        });
        EntrantView {
            schema: SCHEMA,
            entry: person.entry.clone(),
            name: person.name.clone(),
            id: person.id.clone(),
            email: person.email.clone(),
            alias: self.aliases[entrant].clone(),
            deadline: own.deadline,
            uploads: Vec::from_iter(own.uploads.iter().map(|one| UploadView::of(own, one))),
            counted: own.counted().map(|upload| upload.number),
            main: checked_main.or_else(|| practice.as_ref()?.main.clone()),
            waiting_for: own.waiting_for.clone(),
            has_feedback: practice.is_some(),
            practice_mark: practice.and_then(|one| one.mark()),
            better_upload,
            is_released: state.shows_mark(own),
            mark: outcome.and_then(Outcome::mark),
            status: outcome.filter(is_known).map(Outcome::status),
            points: outcome.and_then(|one| one.assessment.points),
            late_penalty: outcome.and_then(Outcome::late_penalty),
            adjustment: outcome.and_then(|one| one.adjustment.clone()),
            cause: outcome
                .filter(|_| shows_cause)
                .and_then(|one| Some(one.cause()?.into_owned())),
        }
    }

    /// An entrant's mark, if the reader may see it.
    pub fn outcome(&self, entrant: usize, is_for_teacher: bool) -> Option<Outcome> {
        let state = self.state.lock();
        let own = &state.entrants[entrant];
        let is_known = state.assessment(own, Stage::Final).is_some();
        let is_shown = state.shows_mark(own) || (is_for_teacher && is_known);
        let mut outcome = is_shown.then(|| state.outcome(own, &self.league.rules))?;
        // A bot can put a cake into the name of a package that it lacks.
        if outcome.assessment.status == Status::Unmarked
            && !is_for_teacher
            && !state.decisions.is_closed
        {
            Arc::make_mut(&mut outcome.assessment).cause = Some(CAUSE_WITHHELD.to_owned());
        }
        Some(outcome)
    }

    /// Nobody may upload once their mark has been released, even while it is worked out again.
    pub fn may_upload(&self, entrant: usize) -> bool {
        self.state.lock().check_unreleased(entrant).is_ok()
    }

    /// An entrant's games in one stage, if they are played and the reader may see their cakes.
    pub fn games(
        &self,
        entrant: usize,
        stage: Stage,
        is_for_teacher: bool,
    ) -> Option<Arc<Assessment>> {
        let state = self.state.lock();
        let is_shown = stage == Stage::Practice || is_for_teacher || state.decisions.is_closed;
        state
            .assessment(&state.entrants[entrant], stage)
            .filter(|_| is_shown)
    }

    /// The page on one stage's games of the upload that counts. That of the final explains the mark.
    pub fn feedback(&self, entrant: usize, stage: Stage, is_for_teacher: bool) -> Option<String> {
        let outcome = self
            .outcome(entrant, is_for_teacher)
            .filter(|_| stage == Stage::Final);
        let games = self.games(entrant, stage, is_for_teacher);
        let feedback = Feedback {
            remarks: &[],
            name: &self.people[entrant].name,
            alias: self.alias(entrant),
            outcome: outcome.as_ref(),
            games: games.as_deref(),
            is_served: true,
        };
        (outcome.is_some() || games.is_some()).then(|| self.league.feedback_page(&feedback))
    }

    fn board(&self, state: &State) -> Standings {
        let entrants = state.entrants.iter().zip(&self.aliases);
        Standings::by_mark(entrants.filter_map(|(own, alias)| {
            let practice = state.assessment(own, Stage::Practice)?;
            Some((
                alias.as_str(),
                practice.mark(),
                practice.cpu_seconds_per_game(),
            ))
        }))
    }

    pub(super) fn standings(&self, state: &State) -> Standings {
        let entrants = state.entrants.iter().zip(&self.aliases);
        let standings = Standings::by_mark(entrants.map(|(own, alias)| {
            let outcome = state.outcome(own, &self.league.rules);
            (
                alias.as_str(),
                outcome.mark(),
                outcome.assessment.cpu_seconds_per_game(),
            )
        }));
        match &state.decisions.round_robin {
            Some(round_robin) => standings.with_scores(round_robin),
            None => standings,
        }
    }
}
