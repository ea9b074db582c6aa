//! A league that was closed in store format 3 has only its games. Its marks are worked out from those.

use super::Live;
use super::checking::{BROKEN, UNREADABLE};
use super::entrant::Verdict;
use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::error::LeagueError;
use crate::league::League;
use crate::marking::NO_STORED_GAMES;
use crate::runs::Context;
use crate::standings::RoundRobin;
use crate::submission::{Refusal, Submission};
use cake_store::StoreError;

impl Live {
    /// Stores the marks for good, once no mark and no person is missing.
    pub(super) fn store_results_of_format_3(&self) -> Result<(), StoreError> {
        let store = self.store.lock();
        let (_, to_play) = self.backlog();
        let state = self.state.lock();
        let has_every_mark =
            state.check_marked().is_ok() && state.unmarked(&self.league.rules) == 0;
        if to_play > 0 || !has_every_mark || state.lacks_someone {
            return Ok(());
        }
        let mut decisions = state.with_released(&self.league.rules, |_| true);
        decisions.deadline_at_closing = self.league.rules.deadline();
        // It played its round robin before it was closed.
        decisions.round_robin = Some(RoundRobin::default());
        drop(state);
        self.keep(&store, decisions)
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
