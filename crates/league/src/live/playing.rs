//! Checks uploads and plays games, each job on a thread of its own.

use super::Live;
use super::entrant::{Received, Verdict};
use super::queue::JobId;
use super::state::{State, Task};
use crate::games::lineup;
use crate::{Context, League, LeagueError, Moment, Result, Stage, Submission, lock};
use cake_plan::StopToken;
use cake_plan::check::{self, Trials};
use cake_plan::players::NamedBot;
use cake_scheduler::Executor;
use cake_store::Store;
use std::sync::PoisonError;
use std::thread::{Builder, Scope};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(200);
const RETRY: Duration = Duration::from_secs(10);
/// A check that takes longer goes on, and lets the next begin.
const CHECK_TURN: Duration = Duration::from_secs(2);
const CHECKED_CAKES: u64 = 2;
/// Each holds a connection to the store, and an entry's games.
pub(super) const MOST_JOBS: usize = 64;

impl Live {
    /// Does all that the league has to do, until `stop`. It goes on from what the store has.
    pub fn play(&self, executor: &Executor, stop: &StopToken) {
        std::thread::scope(|scope| {
            let (mut slots, mut next_count) = (1, Instant::now());
            while !stop.is_stopped() {
                if Instant::now() >= next_count {
                    let workers = executor.overview().workers;
                    let threads: usize = workers.iter().map(|worker| worker.threads).sum();
                    (slots, next_count) =
                        (threads.clamp(1, MOST_JOBS), Instant::now() + CHECK_TURN);
                }
                let mut state = lock(&self.state);
                state.update(&self.league, Moment::now());
                // Someone is waiting for a verdict, so no games begin beside it.
                if !self.start_checks(&mut state, scope, stop) {
                    self.start_jobs(&mut state, slots, scope, executor);
                }
                let waited = self.has_changed.wait_timeout(state, TICK);
                drop(waited.unwrap_or_else(PoisonError::into_inner));
            }
            lock(&self.state).queue.schedule(0, Instant::now());
        });
    }

    /// The oldest upload first, and one of each entrant at a time. Returns whether any must wait.
    fn start_checks<'a>(
        &'a self,
        state: &mut State,
        scope: &'a Scope<'a, '_>,
        stop: &'a StopToken,
    ) -> bool {
        let began = state.entrants.iter().filter_map(|one| one.check_began);
        let going = began.filter(|began| began.elapsed() < CHECK_TURN).count();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let free = cores.saturating_sub(going);
        let idle = (state.entrants.iter().enumerate()).filter(|(_, one)| one.check_began.is_none());
        let due = idle.filter_map(|(place, one)| Some((place, one.unchecked().next()?.clone())));
        let mut due = Vec::from_iter(due);
        due.sort_by_key(|(_, upload)| upload.time);
        let must_wait = due.len() > free;
        for (entrant, upload) in due.into_iter().take(free) {
            let check = move || {
                if let Err(error) = self.check(entrant, upload, stop) {
                    tracing::warn!("an upload could not be checked: {error}; trying again");
                    let began = Instant::now();
                    while began.elapsed() < RETRY && !stop.is_stopped() {
                        std::thread::sleep(TICK);
                    }
                }
                self.change(|state| state.entrants[entrant].check_began = None);
            };
            let thread = Builder::new()
                .name("check".into())
                .spawn_scoped(scope, check);
            state.entrants[entrant].check_began = thread.is_ok().then(Instant::now);
        }
        must_wait
    }

    fn check(&self, entrant: usize, mut upload: Received, stop: &StopToken) -> Result<()> {
        let submission = self.admit(entrant, &upload, &self.store_of(Some(entrant))?)?;
        upload.verdict = Some(self.league.verdict(&submission)?);
        // The signal that stops the service may be what ended the bot.
        if !stop.is_stopped() {
            let (store, key) = (lock(&self.store), self.people[entrant].key());
            (self.rows(&store)).put_upload(&key, upload.number, &upload, None)?;
            self.change(|state| {
                let one = &mut state.entrants[entrant];
                let place = upload.number as usize - 1;
                (one.uploads[place], one.built) = (upload, Some(submission));
            });
        }
        Ok(())
    }

    fn start_jobs<'a>(
        &'a self,
        state: &mut State,
        slots: usize,
        scope: &'a Scope<'a, '_>,
        executor: &'a Executor,
    ) {
        for (id, stop) in state.queue.schedule(slots, Instant::now()) {
            let Some((owner, mut task)) = state.queue.task(id) else {
                continue;
            };
            state.prepare(&self.league, &mut task);
            state.queue.set_task(id, task.clone());
            let take_turn = move || {
                let pause = match self.take_turn(id, owner, task, executor, &stop) {
                    Ok(()) => return,
                    Err(LeagueError::Stopped) => Duration::ZERO,
                    Err(error) => {
                        tracing::warn!("the league's games are held up: {error}; trying again");
                        RETRY
                    }
                };
                self.change(|state| state.queue.put_back(id, pause, Instant::now()));
            };
            let thread = Builder::new().name("league".into());
            if thread.spawn_scoped(scope, take_turn).is_err() {
                state.queue.put_back(id, RETRY, Instant::now());
            }
        }
    }

    fn take_turn(
        &self,
        id: JobId,
        owner: Option<usize>,
        task: Task,
        executor: &Executor,
        stop: &StopToken,
    ) -> Result<()> {
        let store = self.store_of(owner)?;
        let context = Context {
            most_batches: Some(1),
            ..Context::new(&store, executor, stop)
        };
        match task {
            Task::Assess {
                stage,
                entrant,
                upload,
            } => {
                let submission = self.admit(entrant, &upload, &store)?;
                let assessment = self.league.assess(&submission, stage, context, |_| ())?;
                self.change(|state| {
                    if state.queue.finish(id) {
                        state.add_assessment(entrant, submission, assessment);
                    }
                });
            }
            Task::Meet {
                stage,
                own,
                others,
                known,
            } => {
                let (own, others) = (Vec::from_iter(&own), Vec::from_iter(&others));
                let known = known.unwrap_or_default();
                let new =
                    (self.league).play_meetings(&own, &others, &known, stage, context, |_| ())?;
                self.change(|state| {
                    state.queue.finish(id);
                    state.add_meetings(&self.league, stage, new);
                });
            }
        }
        Ok(())
    }

    /// Its runs are owned by the alias, so that the executor gives each entrant a share.
    fn store_of(&self, entrant: Option<usize>) -> Result<Store> {
        let mut store = lock(&self.store).for_another_thread()?;
        store.set_owner(entrant.map_or("league", |entrant| &self.aliases[entrant]));
        Ok(store)
    }

    fn admit(&self, entrant: usize, upload: &Received, store: &Store) -> Result<Submission> {
        let bytes = (self.rows(store)).bytes(&self.people[entrant].key(), upload.number)?;
        self.league.admit(&upload.bot(bytes))
    }
}

impl League {
    /// That of `check-bot`, on the first practice cakes and under the rules' limits.
    fn verdict(&self, submission: &Submission) -> Result<Verdict> {
        let (passed, findings) = match self.player(submission, Stage::Practice) {
            Err(refusal) => (
                false,
                format!("no bot can be read from it: {}\n", refusal.cause),
            ),
            Ok(player) => {
                let set = &self.cake_sets(Stage::Practice).baselines;
                let plan = lineup(set, submission, &player).plan()?;
                let trials = Trials::of_plan(&plan, Some(CHECKED_CAKES));
                let bot = NamedBot {
                    name: "your bot".to_owned(),
                    display_name: None,
                    bot: Ok(player),
                    entry: None,
                };
                let verdict = check::verdict(&bot, &self.players.registry(), &trials);
                (verdict.ok, verdict.findings())
            }
        };
        Ok(Verdict {
            passed,
            findings,
            submission: submission.id().to_owned(),
        })
    }
}
