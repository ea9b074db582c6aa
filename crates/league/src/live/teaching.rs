//! What the teacher decides: extensions, the final, adjustments, new markings, the release and the close.

use super::decisions::{Change, Decisions};
use super::entrant::Entrant;
use super::state::{STAGES, State, Task};
use super::{Live, LiveError, Result};
use crate::cake_sets::Stage;
use crate::moment::Moment;
use crate::outcome::Adjustment;
use crate::rules::Rules;
use cake_runner::bots::entry::HandInFiles;
use cake_store::{Store, StoreError};

impl State {
    /// The decisions, with the marks of the chosen entrants fixed as they are now.
    pub fn with_released(&self, rules: &Rules, is_chosen: impl Fn(&Entrant) -> bool) -> Decisions {
        let mut decisions = self.decisions.clone();
        decisions.rules.get_or_insert_with(|| rules.to_toml());
        for own in self.entrants.iter().filter(|own| is_chosen(own)) {
            let assessments = STAGES.map(|stage| self.assessment(own, stage));
            decisions.released.insert(own.key.clone(), assessments);
            decisions
                .fixed_deadlines
                .insert(own.key.clone(), own.deadline);
        }
        decisions
    }

    /// Whether a release would show this entrant their mark.
    pub fn is_releasable(&self, own: &Entrant, rules: &Rules, now: Moment) -> bool {
        !self.shows_mark(own)
            && !self.has_running_extension(own, now)
            && self.outcome(own, rules).mark().is_some()
    }

    fn check_open(&self) -> Result<()> {
        (!self.decisions.is_closed)
            .then_some(())
            .ok_or(LiveError::Closed)
    }

    pub fn check_unreleased(&self, entrant: usize) -> Result<()> {
        self.check_open()?;
        let was_released =
            (self.decisions.fixed_deadlines).contains_key(&self.entrants[entrant].key);
        (!was_released).then_some(()).ok_or(LiveError::Released)
    }
}

impl Live {
    /// Gives one person a deadline of their own, or with `None` the league's again. It holds for
    /// their earlier uploads too.
    pub fn extend(&self, entrant: usize, deadline: Option<Moment>) -> Result<()> {
        let key = self.people[entrant].key().to_owned();
        self.decide(|state| {
            state.check_unreleased(entrant)?;
            let mut decisions = state.decisions.clone();
            match deadline {
                Some(deadline) => decisions.extensions.insert(key, deadline),
                None => decisions.extensions.remove(&key),
            };
            Ok(decisions)
        })
    }

    /// Begins the final, as the deadline does. From then on, an upload that comes to count is marked too.
    pub fn begin_final(&self) -> Result<()> {
        self.decide(|state| {
            state.check_open()?;
            Ok(Decisions {
                is_final_asked: true,
                ..state.decisions.clone()
            })
        })
    }

    /// Shows their mark to each entrant who has one, and no extension that still runs. Those marks
    /// then change only by an adjustment. The secret stays secret, so the others can still hand in.
    pub fn release(&self) -> Result<()> {
        let rules = &self.league.rules;
        let now = Moment::now();
        self.decide(|state| {
            state.check_open()?;
            if !state.is_final_due {
                return Err(LiveError::NoFinal);
            }
            self.check_at_rest(
                |place| !state.has_running_extension(&state.entrants[place], now),
                state,
            )?;
            Ok(Decisions {
                // A later deadline in the rules must not take the final back.
                is_final_asked: true,
                ..state.with_released(rules, |own| state.is_releasable(own, rules, now))
            })
        })
    }

    /// Releases every mark, ends the uploads, and publishes the secret. It is refused while an extension
    /// runs. Unless `may_be_unfinished`, it is also refused while a mark is missing or may still change.
    pub fn close(&self, may_be_unfinished: bool) -> Result<()> {
        let rules = &self.league.rules;
        let now = Moment::now();
        self.decide(|state| {
            state.check_open()?;
            let extended = (state.entrants.iter().zip(&self.people))
                .filter(|(own, _)| state.has_running_extension(own, now))
                .map(|(_, person)| person.entry.clone());
            let extended = Vec::from_iter(extended);
            if !extended.is_empty() {
                return Err(LiveError::Extensions(extended));
            }
            state.check_marked()?;
            if !may_be_unfinished {
                if let unmarked @ 1.. = state.unmarked(rules) {
                    return Err(LiveError::WithoutMarks(unmarked));
                }
                self.check_at_rest(|_| true, state)?;
            }
            Ok(Decisions {
                is_closed: true,
                deadline_at_closing: rules.deadline(),
                ..state.with_released(rules, |_| true)
            })
        })
    }

    /// Refuses while a task may change the mark of one of the chosen entrants. A task that waits for the
    /// machine does not count, as its entrant has no mark.
    fn check_at_rest(&self, is_chosen: impl Fn(usize) -> bool, state: &State) -> Result<()> {
        let mut is_busy = false;
        self.queue.for_each(|owner, task| {
            is_busy |= match (owner, task) {
                (Some(place), Task::Check { upload, .. }) => {
                    is_chosen(place) && state.entrants[place].upload(upload.number).delay.is_none()
                }
                (Some(place), Task::Assess { stage, .. }) => {
                    let known = state.entrants[place].assessed(*stage);
                    is_chosen(place) && known.is_none_or(|it| it.mark().is_some())
                }
                _ => true,
            };
        });
        (!is_busy).then_some(()).ok_or(LiveError::StillPlaying)
    }

    /// Plays the final again from the start, for one entrant or for all whose marks are not released.
    /// That helps if a busy machine has made bots miss their time limit.
    pub fn mark_again(&self, entrant: Option<usize>) -> Result<()> {
        let store = self.store.lock();
        let state = self.state.lock();
        entrant.map_or_else(
            || state.check_open(),
            |entrant| state.check_unreleased(entrant),
        )?;
        if !state.is_final_due {
            return Err(LiveError::NoFinal);
        }
        let is_chosen = |&place: &usize| {
            entrant.is_none_or(|entrant| entrant == place)
                && !state.is_released(&state.entrants[place])
        };
        let chosen = Vec::from_iter((0..self.people.len()).filter(is_chosen));
        let mut decisions = state.decisions.clone();
        drop(state);
        for &place in &chosen {
            *decisions
                .remarkings
                .entry(self.people[place].key.clone())
                .or_default() += 1;
        }
        self.rows(&store).put_decisions(&decisions)?;
        self.change(|state| {
            state.decisions = decisions;
            for place in chosen {
                let own = &mut state.entrants[place];
                for upload in &mut own.uploads {
                    upload.assessed[Stage::Final as usize] = None;
                }
                own.ask_again(Stage::Final);
                self.queue.remove(Some(place), |task| {
                    matches!(
                        task,
                        Task::Assess {
                            stage: Stage::Final,
                            ..
                        }
                    )
                });
            }
        });
        Ok(())
    }

    /// Sets a mark, or with none takes the last one back. A main file is set for the upload that would
    /// count if it passed its check. That is then checked and marked again, and needs a new release.
    pub fn adjust(&self, entrant: usize, adjustment: Adjustment) -> Result<()> {
        let key = self.people[entrant].key();
        let store = self.store.lock();
        let state = self.state.lock();
        let mut decisions = state.decisions.clone();
        let mut upload = None;
        if adjustment.main.is_some() {
            state.check_open()?;
            upload = Some(
                state.entrants[entrant]
                    .foremost()
                    .ok_or(LiveError::NoUpload)?
                    .clone(),
            );
        }
        drop(state);
        if let Some((upload, main)) = upload.as_mut().zip(adjustment.main.as_deref()) {
            let bytes = self.rows(&store).bytes(key, upload.number)?;
            HandInFiles::from_upload(&upload.file, bytes)?.with_main(main)?;
            upload.verdict = None;
            upload.assessed = Default::default();
            upload.is_check_due = true;
            upload.delay = None;
            self.rows(&store)
                .put_upload(key, upload.number, upload, None)?;
            decisions.released.remove(key);
        }
        decisions
            .adjustments
            .entry(key.to_owned())
            .or_default()
            .push(Change {
                adjustment,
                upload: upload.as_ref().map(|upload| upload.number),
                time: Moment::now(),
            });
        self.rows(&store).put_decisions(&decisions)?;
        self.change(|state| {
            state.decisions = decisions;
            if let Some(upload) = upload {
                self.queue.remove(Some(entrant), |_| true);
                let own = &mut state.entrants[entrant];
                own.checking = None;
                own.playing = None;
                let number = upload.number;
                *own.upload_mut(number) = upload;
            }
        });
        Ok(())
    }

    fn decide(&self, decide: impl FnOnce(&State) -> Result<Decisions>) -> Result<()> {
        let store = self.store.lock();
        let decisions = self.change(|state| decide(state))?;
        Ok(self.keep(&store, decisions)?)
    }

    /// Stores the decisions, and drops the tasks that can no longer change a mark.
    pub(super) fn keep(&self, store: &Store, decisions: Decisions) -> Result<(), StoreError> {
        self.rows(store).put_decisions(&decisions)?;
        self.change(|state| {
            for (place, own) in state.entrants.iter_mut().enumerate() {
                if decisions.released.contains_key(&own.key) {
                    self.queue.remove(Some(place), |_| true);
                    own.checking = None;
                    own.built = None;
                    own.waiting_for = None;
                    own.uploads
                        .iter_mut()
                        .for_each(|it| it.is_check_due = false);
                }
            }
            state.decisions = decisions;
        });
        Ok(())
    }
}
