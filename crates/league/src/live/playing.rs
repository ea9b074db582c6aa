//! What each task of a live league does when the supervisor gives it a turn.

use super::Live;
use super::entrant::{Upload, Verdict};
use super::state::{Round, Task};
use crate::cake_sets::Stage;
use crate::error::{LeagueError, Result};
use crate::league::League;
use crate::marking::lineup;
use crate::moment::Moment;
use crate::runs::Context;
use crate::submission::Submission;
use cake_plan::check::{self, Trials};
use cake_plan::players::NamedBot;
use cake_scheduler::supervisor::{Slots, Supervisor, TaskId, Turn, TurnEnd};
use cake_store::Store;
use std::time::Duration;

/// A task that has failed is tried again after this.
const RETRY: Duration = Duration::from_secs(10);
const CHECKED_CAKES: u64 = 2;

impl Live {
    /// Does all that the league has to do, until the supervisor stops. It goes on from what the store has.
    pub fn play(&self, supervisor: &Supervisor) {
        let watch_the_deadline = || {
            (self.state.lock()).update(&self.league, &self.queue, Moment::now());
            true
        };
        let take_turn = |turn: Turn<Task>| {
            let error = match self.perform(&turn, supervisor) {
                Ok(()) => return TurnEnd::Done,
                Err(LeagueError::Stopped) => return TurnEnd::AgainAfter(Duration::ZERO),
                Err(error) => error,
            };
            let trouble = match turn.task {
                Task::Check { .. } => "an upload could not be checked",
                _ => "the league's games are held up",
            };
            tracing::warn!("{trouble}: {error}; trying again");
            TurnEnd::AgainAfter(RETRY)
        };
        supervisor.work_through(
            &self.queue,
            Slots::OnePerThread,
            watch_the_deadline,
            take_turn,
        );
    }

    fn perform(&self, turn: &Turn<Task>, supervisor: &Supervisor) -> Result<()> {
        let store = self.store_of(turn.owner)?;
        let context = Context {
            store: &store,
            supervisor,
            stop: &turn.stop,
            // An entrant has one thread at a time.
            most_batches: Some(1),
        };
        match &turn.task {
            Task::Check { entrant, upload } => self.check(*entrant, upload.clone(), context),
            Task::Assess {
                stage,
                entrant,
                upload,
            } => {
                let submission = self.admit(*entrant, upload, &store)?;
                let assessment = self.league.assess(&submission, *stage, context, |_| ())?;
                self.change(|state| {
                    // The task has been removed if another upload has come to count meanwhile.
                    if self.queue.contains(turn.id) {
                        state.add_assessment(&self.queue, *entrant, submission, assessment);
                    }
                });
                Ok(())
            }
            Task::Meet(round) => self.meet(turn.id, round.clone(), context),
        }
    }

    fn check(&self, entrant: usize, mut upload: Upload, context: Context) -> Result<()> {
        let submission = self.admit(entrant, &upload, context.store)?;
        upload.verdict = Some(self.league.verdict(&submission));
        // The signal that stops the service may be what ended the bot.
        context.check_stop()?;
        let store = self.store.lock();
        let key = self.people[entrant].key();
        (self.rows(&store)).put_upload(&key, upload.number, &upload, None)?;
        self.change(|state| state.entrants[entrant].record_check(upload, submission));
        Ok(())
    }

    fn meet(&self, id: TaskId, mut round: Round, context: Context) -> Result<()> {
        if round.known.is_none() {
            self.state.lock().prepare(&self.league, &mut round);
            self.queue.replace(id, Task::Meet(round.clone()));
        }
        let own = Vec::from_iter(&round.own);
        let others = Vec::from_iter(&round.others);
        let known = round.known.as_deref().unwrap_or_default();
        let played =
            (self.league).play_meetings(&own, &others, known, round.stage, context, |_| ())?;
        self.change(|state| state.add_meetings(&self.league, round.stage, played));
        Ok(())
    }

    /// An entrant's runs are owned by their alias, so that the executor gives each entrant a share.
    fn store_of(&self, entrant: Option<usize>) -> Result<Store> {
        let mut store = self.store.lock().for_another_thread()?;
        store.set_owner(entrant.map_or("league", |entrant| &self.aliases[entrant]));
        Ok(store)
    }

    fn admit(&self, entrant: usize, upload: &Upload, store: &Store) -> Result<Submission> {
        let bytes = (self.rows(store)).bytes(&self.people[entrant].key(), upload.number)?;
        self.league.admit(&upload.bot(bytes))
    }
}

impl League {
    /// The verdict of `check-bot`, on the first practice cakes and under the rules' limits.
    fn verdict(&self, submission: &Submission) -> Verdict {
        let (passed, findings) = match self.player(submission, Stage::Practice) {
            Err(refusal) => (
                false,
                format!("no bot can be read from it: {}\n", refusal.cause),
            ),
            Ok(player) => {
                let set = &self.cake_sets(Stage::Practice).baselines;
                let plan = lineup(set, submission, &player).plan();
                let trials = Trials::of_plan(&plan, Some(CHECKED_CAKES));
                let bot = NamedBot {
                    name: "your bot".to_owned(),
                    display_name: None,
                    bot: Ok(player),
                };
                let verdict = check::verdict(&bot, &self.players.registry(), &trials);
                (verdict.ok, verdict.findings())
            }
        };
        Verdict {
            passed,
            findings,
            submission: submission.id().to_owned(),
        }
    }
}
