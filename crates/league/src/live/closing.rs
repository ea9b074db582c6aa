//! Closes a league, and stores its marks and standings, so that nothing can change them afterwards.

use super::checking::{BROKEN, UNREADABLE};
use super::entrant::Verdict;
use super::state::{ClosedEntrant, ClosedResults, STAGES};
use super::{Live, LiveError, Result};
use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::error::LeagueError;
use crate::league::League;
use crate::marking::NO_STORED_GAMES;
use crate::runs::Context;
use crate::submission::{Refusal, Submission};
use cake_store::{Store, StoreError};
use std::borrow::Cow;

impl Live {
    /// Publishes the secret, and gives each entrant their mark. Nothing can be changed after it, so
    /// it is refused while games are being played or a mark is missing, unless `may_be_unfinished`.
    pub fn close(&self, may_be_unfinished: bool) -> Result<()> {
        let store = self.store.lock();
        let (_, to_play) = self.backlog();
        {
            let state = self.state.lock();
            if state.decisions.is_closed {
                return Err(LiveError::Closed);
            }
            state.check_marked()?;
            if to_play > 0 && !may_be_unfinished {
                return Err(LiveError::StillPlaying);
            }
            let unmarked = state.unmarked();
            if unmarked > 0 && !may_be_unfinished {
                return Err(LiveError::WithoutMarks(unmarked));
            }
        }
        Ok(self.store_results(&store)?)
    }

    /// Store format 3 has only the games of a closed league. This stores the results that have been
    /// worked out from them, once no mark and no person is missing.
    pub(super) fn store_results_of_format_3(&self) -> Result<(), StoreError> {
        let store = self.store.lock();
        let (_, to_play) = self.backlog();
        let state = self.state.lock();
        let has_every_mark = state.check_marked().is_ok() && state.unmarked() == 0;
        let is_ready = to_play == 0 && has_every_mark && !state.lacks_someone;
        drop(state);
        match is_ready {
            true => self.store_results(&store),
            false => Ok(()),
        }
    }

    fn store_results(&self, store: &Store) -> Result<(), StoreError> {
        let standings = STAGES.map(|stage| self.standings(stage, true));
        let state = self.state.lock();
        let entrants = state.entrants.iter().map(|entrant| {
            let assessment = |stage| state.assessment(entrant, stage).map(Cow::into_owned);
            let closed = ClosedEntrant {
                deadline: entrant.deadline,
                assessments: STAGES.map(assessment),
            };
            (entrant.key.clone(), closed)
        });
        let mut decisions = state.decisions.clone();
        decisions.is_closed = true;
        decisions.results = Some(ClosedResults {
            full_marks: self.league.rules.full_marks(),
            entrants: entrants.collect(),
            standings,
        });
        drop(state);
        self.rows(store).put_decisions(&decisions)?;
        self.change(|state| state.decisions = decisions);
        for owner in (0..self.people.len()).map(Some).chain([None]) {
            self.queue.remove(owner, |_| true);
        }
        Ok(())
    }
}

impl League {
    /// Assesses an upload to a league that was closed in store format 3, from what was stored then.
    pub(super) fn assess_as_closed(
        &self,
        submission: &Submission,
        verdict: &Verdict,
        stage: Stage,
        context: Context,
    ) -> Result<Assessment, LeagueError> {
        let refusal = verdict.refusal();
        if submission.id() != verdict.submission {
            // It is read otherwise today, and no run has it as it was read then.
            let Refusal { status, cause } = refusal;
            return Ok(Assessment::without_games(stage, status, cause));
        }
        let assessment = self.assess(submission, stage, context, |_| ())?;
        Ok(match assessment.status {
            Status::Ok => assessment,
            _ => submission.refused(stage, refusal),
        })
    }
}

impl Verdict {
    /// Why the upload has no games. Only its findings tell that.
    fn refusal(&self) -> Refusal {
        let beginnings = [(UNREADABLE, Status::Unreadable), (BROKEN, Status::Broken)];
        let told = beginnings.into_iter().find_map(|(beginning, status)| {
            let cause = self.findings.strip_prefix(beginning)?.trim_end().to_owned();
            Some(Refusal { status, cause })
        });
        told.unwrap_or_else(|| Refusal::unmarked(NO_STORED_GAMES))
    }
}
