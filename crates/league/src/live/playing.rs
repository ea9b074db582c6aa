//! What each task of a live league does when the supervisor gives it a turn.

use super::Live;
use super::entrant::{CheckOutcome, Upload};
use super::state::{Round, Task};
use crate::cake_sets::Stage;
use crate::error::{LeagueError, Result};
use crate::runs::{Context, GameSource};
use crate::submission::Submission;
use cake_plan::players::GivenBot;
use cake_runner::bots::entry::Content;
use cake_scheduler::Progress;
use cake_scheduler::supervisor::{Slots, Supervisor, TaskId, Turn, TurnEnd};
use cake_store::{Store, StoreError};
use std::sync::Arc;
use std::time::Duration;

/// A task that has failed is tried again after this.
const RETRY: Duration = Duration::from_secs(10);

impl Live {
    /// Does all that the league has to do, until the supervisor stops. It goes on from what the store has.
    pub fn play(&self, supervisor: &Supervisor) {
        let watch_the_clock = || {
            let source = self.change(|state| state.game_source());
            if source == Some(GameSource::Format3)
                && let Err(error) = self.store_results_of_format_3()
            {
                tracing::debug!("the closed league's results are not stored yet: {error}");
            }
            true
        };
        let take_turn = |turn: Turn<Task>| {
            let performed = self.perform(&turn, supervisor);
            let cause = match &performed {
                Ok(()) | Err(LeagueError::Stopped) => None,
                Err(error) => Some(error.to_string()),
            };
            self.note_wait(turn.owner, cause);
            match performed {
                Ok(()) => TurnEnd::Done,
                Err(LeagueError::Stopped) => TurnEnd::AgainAfter(Duration::ZERO),
                Err(error) => {
                    let trouble = match turn.task {
                        Task::Check { .. } => "an upload could not be checked",
                        _ => "the league's games are held up",
                    };
                    tracing::warn!("{trouble}: {error}; trying again");
                    TurnEnd::AgainAfter(RETRY)
                }
            }
        };
        supervisor.work_through(&self.queue, Slots::OnePerThread, watch_the_clock, take_turn);
    }

    fn perform(&self, turn: &Turn<Task>, supervisor: &Supervisor) -> Result<()> {
        let Some(source) = self.state.lock().game_source() else {
            return Ok(());
        };
        let store = self.store_of(turn.owner)?;
        let context = Context {
            store: &store,
            supervisor,
            stop: &turn.stop,
            // An entrant has one thread at a time.
            most_batches: Some(1),
            source,
        };
        match &turn.task {
            Task::Check { entrant, upload } => self.check(*entrant, upload.clone(), context),
            Task::Assess {
                stage,
                entrant,
                upload,
            } => self.assess(turn.id, *stage, *entrant, upload, context),
            Task::Meet(round) => self.meet(turn, round.clone(), context),
        }
    }

    fn check(&self, entrant: usize, mut upload: Upload, context: Context) -> Result<()> {
        let number = upload.number;
        let submission = self.admit(entrant, &upload, context.store)?;
        let on_progress = |progress: &Progress| {
            if let Some(wait) = &progress.waiting_for {
                let mut state = self.state.lock();
                state.entrants[entrant].upload_mut(number).delay = Some(wait.to_string());
            }
        };
        let earlier = upload.verdict.take();
        let earlier = earlier.filter(|it| self.league.is_current(it, &submission, context));
        let is_new = earlier.is_none();
        let outcome = match earlier {
            Some(verdict) => CheckOutcome::Verdict(verdict),
            None => self.league.check(&submission, context, on_progress)?,
        };
        let store = self.store.lock();
        if self.state.lock().decisions.is_closed {
            return Ok(());
        }
        match &outcome {
            CheckOutcome::Verdict(verdict) if is_new => {
                upload.verdict = Some(verdict.clone());
                let key = self.people[entrant].key();
                (self.rows(&store)).put_upload(key, number, &upload, None)?;
            }
            CheckOutcome::Verdict(_) => {}
            CheckOutcome::Delay(cause) => tracing::warn!("an upload waits for its check: {cause}"),
        }
        self.change(|state| state.entrants[entrant].record_check(number, outcome, submission));
        Ok(())
    }

    fn assess(
        &self,
        id: TaskId,
        stage: Stage,
        entrant: usize,
        upload: &Upload,
        context: Context,
    ) -> Result<()> {
        let league = &self.league;
        let submission = self.admit(entrant, upload, context.store)?;
        let Some(verdict) = &upload.verdict else {
            return Ok(());
        };
        let assessment = if context.source == GameSource::Format3 {
            league.assess_as_closed(&submission, verdict, stage, context)?
        } else if submission.id() == verdict.submission {
            let played = league.assess(&submission, stage, context, self.watch(Some(entrant)))?;
            league.allow_for_toolchain(played, verdict, &submission, context)?
        } else {
            // Its verdict is on other files than these, so it is checked again first.
            self.change(|state| {
                state.entrants[entrant]
                    .upload_mut(upload.number)
                    .is_check_due = true;
            });
            return Ok(());
        };
        self.change(|state| {
            // The task has been removed if another upload has come to count meanwhile.
            if self.queue.contains(id) {
                state.add_assessment(&self.queue, entrant, submission, assessment);
            }
        });
        Ok(())
    }

    fn meet(&self, turn: &Turn<Task>, mut round: Round, context: Context) -> Result<()> {
        if round.known.is_none() {
            self.state.lock().prepare(&self.league, &mut round);
            self.queue.replace(turn.id, Task::Meet(round.clone()));
        }
        let own = Vec::from_iter(&round.own);
        let others = Vec::from_iter(&round.others);
        let known = round.known.as_deref().unwrap_or_default();
        let watch = self.watch(turn.owner);
        let played =
            (self.league).play_meetings(&own, &others, known, round.stage, context, watch)?;
        self.change(|state| state.add_meetings(&self.league, round.stage, played));
        Ok(())
    }

    /// Returns a function that notes why the entrant's games are waiting, whenever they are.
    fn watch(&self, entrant: Option<usize>) -> impl FnMut(&Progress) {
        move |progress| {
            let cause = progress.waiting_for.as_ref().map(ToString::to_string);
            self.note_wait(entrant, cause);
        }
    }

    fn note_wait(&self, entrant: Option<usize>, cause: Option<String>) {
        if let Some(entrant) = entrant {
            self.state.lock().entrants[entrant].waiting_for = cause;
        }
    }

    /// An entrant's runs are owned by their alias, so that the executor gives each entrant a share.
    fn store_of(&self, entrant: Option<usize>) -> Result<Store> {
        let mut store = self.store.lock().for_another_thread()?;
        store.set_owner(entrant.map_or("league", |entrant| &self.aliases[entrant]));
        Ok(store)
    }

    fn admit(&self, entrant: usize, upload: &Upload, store: &Store) -> Result<Submission> {
        let bytes = (self.rows(store)).bytes(self.people[entrant].key(), upload.number)?;
        self.league.admit(&self.hand_in(upload, bytes, store)?)
    }

    /// An upload as it was read for its check, even if its bytes would give another main file or other
    /// text today.
    pub(super) fn hand_in(
        &self,
        upload: &Upload,
        bytes: Arc<[u8]>,
        store: &Store,
    ) -> Result<GivenBot, StoreError> {
        let mut bot = GivenBot {
            path: upload.file.clone(),
            ..GivenBot::new("", Content::from_upload(&upload.file, bytes.clone()))
        };
        let Some(verdict) = &upload.verdict else {
            return Ok(bot);
        };
        let is_checked_one = |hash: &str| self.league.submission_id(hash) == verdict.submission;
        if is_checked_one(bot.hand_in.as_ref().map_or("", Content::hash)) {
            return Ok(bot);
        }
        let mut checked =
            Content::from_upload_with_main(&upload.file, bytes, |it| is_checked_one(it.hash()));
        if checked.is_none()
            && let Some(run) = store.league_run_with(&verdict.submission)?
        {
            let mut played = store.plan(&run)?.content.into_values();
            checked = played.find(|content| is_checked_one(content.hash()));
        }
        if let Some(content) = checked {
            bot.hand_in = Ok(content);
        }
        Ok(bot)
    }
}
