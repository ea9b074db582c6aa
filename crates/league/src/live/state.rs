//! What a live league knows, and from that the tasks that it still has to do.

use super::LiveError;
use super::decisions::Decisions;
use super::entrant::{Assessed, CountedUpload, Entrant, Upload};
use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::league::League;
use crate::moment::Moment;
use crate::outcome::Outcome;
use crate::rules::Rules;
use crate::runs::GameSource;
use cake_scheduler::supervisor::{Priority, TaskQueue};
use std::sync::Arc;

pub const STAGES: [Stage; 2] = [Stage::Practice, Stage::Final];
const NOT_LISTED: &str = "its author was not in the list of people when the marking was closed";

#[derive(Default)]
pub struct State {
    pub decisions: Decisions,
    pub entrants: Vec<Entrant>,
    pub is_final_due: bool,
    /// Whether someone who has a checked upload is not in the list of people.
    pub lacks_someone: bool,
    is_round_robin_asked: bool,
}

/// A task's owner in the queue is its entrant's place, or `None` if it is for the whole class.
#[derive(Clone)]
pub enum Task {
    Check {
        entrant: usize,
        upload: Upload,
    },
    Assess {
        stage: Stage,
        entrant: usize,
        upload: Upload,
    },
    /// After a restart, this finds the stored assessments whose toolchain has changed.
    Confirm,
    RoundRobin,
}

impl Task {
    pub fn is_check(&self) -> bool {
        matches!(self, Task::Check { .. })
    }
}

impl State {
    /// It keeps the stored assessments that were made under the rules with this hash.
    pub fn new(decisions: Decisions, entrants: Vec<Entrant>, league: &League, rules: &str) -> Self {
        let mut state = State {
            decisions,
            entrants,
            ..State::default()
        };
        state.set_deadlines(league);
        let decisions = &state.decisions;
        for entrant in &mut state.entrants {
            for upload in &mut entrant.uploads {
                let [practice, marked] = &mut upload.assessed;
                practice.take_if(|it| it.rules != rules);
                let remarkings = decisions.remarkings_of(&entrant.key);
                marked
                    .take_if(|it: &mut Assessed| it.rules != rules || it.remarkings != remarkings);
            }
            if !decisions.is_closed && !decisions.released.contains_key(&entrant.key) {
                entrant.ask_for_checks();
            }
            entrant.playing = entrant.counted().map(|upload| CountedUpload {
                number: upload.number,
                is_asked: STAGES.map(|stage| {
                    upload
                        .assessment(stage)
                        .is_some_and(|it| it.mark().is_some())
                }),
            });
        }
        state
    }

    /// This is `None` once the league is closed and has its marks, as no entrant's game matters after that.
    pub fn game_source(&self) -> Option<GameSource> {
        match (self.decisions.is_closed, &self.decisions.rules) {
            (false, _) => Some(GameSource::Current),
            (true, None) => Some(GameSource::Format3),
            (true, Some(_)) => None,
        }
    }

    pub fn is_released(&self, own: &Entrant) -> bool {
        self.decisions.released.contains_key(&own.key)
    }

    /// Whether an entrant may see their mark.
    pub fn shows_mark(&self, own: &Entrant) -> bool {
        self.decisions.is_closed || self.is_released(own)
    }

    pub fn has_running_extension(&self, own: &Entrant, now: Moment) -> bool {
        (self.decisions.extensions.get(&own.key)).is_some_and(|&deadline| now <= deadline)
    }

    /// Makes the queue fit the uploads, the deadlines and the time.
    pub fn update(&mut self, league: &League, queue: &TaskQueue<Task>, now: Moment) {
        self.is_final_due = self.decisions.is_final_asked
            || self.decisions.is_closed
            || league
                .rules
                .deadline()
                .is_some_and(|deadline| now > deadline);
        self.set_deadlines(league);
        if self.game_source().is_none() {
            let is_due = league.has_round_robin() && self.decisions.round_robin.is_none();
            if is_due && !std::mem::replace(&mut self.is_round_robin_asked, true) {
                queue.add(None, Priority::Idle, Task::RoundRobin);
            }
            return;
        }
        let released = &self.decisions.released;
        let open = (self.entrants.iter_mut().enumerate())
            .filter(|(_, own)| !released.contains_key(&own.key));
        let mut open = Vec::from_iter(open);
        if !self.decisions.is_closed {
            open.iter_mut().for_each(|(_, own)| own.try_again_if_due());
            queue_checks(&mut open, queue);
        }
        for (place, own) in open {
            queue_assessments(place, own, self.is_final_due, queue);
        }
    }

    fn set_deadlines(&mut self, league: &League) {
        let of_league = league.rules.deadline();
        for entrant in &mut self.entrants {
            let extension = self.decisions.extensions.get(&entrant.key);
            entrant.deadline = match self.decisions.fixed_deadlines.get(&entrant.key) {
                Some(&deadline) => deadline,
                None => extension.copied().or(of_league),
            };
        }
    }

    pub fn unchecked(&self) -> usize {
        self.entrants.iter().flat_map(Entrant::unchecked).count()
    }

    /// What is known of an entrant in a stage. They have no mark in the final for as long as the machine
    /// cannot check an upload that may count.
    pub fn assessment(&self, own: &Entrant, stage: Stage) -> Option<Arc<Assessment>> {
        let unmarked = |cause| Arc::new(Assessment::without_games(stage, Status::Unmarked, cause));
        if let Some(released) = self.decisions.released.get(&own.key) {
            return released[stage as usize].clone();
        }
        if self.game_source().is_none() {
            return (!own.uploads.is_empty()).then(|| unmarked(NOT_LISTED.to_owned()));
        }
        let played = own.assessed(stage);
        if stage == Stage::Practice {
            return played.cloned();
        }
        let Some(upload) = own.undecided().filter(|_| self.is_final_due) else {
            return played.filter(|_| self.is_final_due).cloned();
        };
        let delay = upload.delay.as_deref().unwrap_or_default();
        let mut cause = format!("upload {} waits for its check: {delay}", upload.number);
        if let Some((counted, mark)) = own.counted().zip(played.and_then(|it| it.mark())) {
            cause += &format!(". Upload {} earns {mark}", counted.number);
        }
        Some(unmarked(cause))
    }

    /// An entrant's mark as it stands. Until the final is played, that is as if they had handed nothing in.
    pub fn outcome(&self, own: &Entrant, rules: &Rules) -> Outcome {
        let assessment = self.assessment(own, Stage::Final);
        let counted = own.counted();
        Outcome::new(
            rules,
            assessment.unwrap_or_else(|| Assessment::missing().into()),
            counted
                .map(|upload| own.lateness(upload))
                .unwrap_or_default(),
            (self.decisions).adjustment(&own.key, counted.map(|upload| upload.number)),
        )
    }

    /// How many entrants have handed something in, and have no mark for it.
    pub fn unmarked(&self, rules: &Rules) -> usize {
        let is_unmarked = |own: &&Entrant| self.outcome(own, rules).status() == Status::Unmarked;
        self.entrants.iter().filter(is_unmarked).count()
    }

    /// Returns an error unless everyone's mark is known, or why they have none.
    pub fn check_marked(&self) -> Result<(), LiveError> {
        let is_unfinished = |own: &&Entrant| {
            let is_unassessed = own.playing.is_some() && own.assessed(Stage::Final).is_none();
            let is_unchecked = own.unchecked().any(|upload| upload.verdict.is_none());
            (is_unassessed || is_unchecked) && !self.is_released(own)
        };
        match self.entrants.iter().filter(is_unfinished).count() {
            _ if self.game_source().is_none() => Ok(()),
            _ if !self.is_final_due => Err(LiveError::NoFinal),
            0 => Ok(()),
            count => Err(LiveError::Unmarked(count)),
        }
    }
}

/// The oldest upload goes first, and an entrant has one check in the queue at a time. A check that
/// has met a delay gives way to a new one.
fn queue_checks(entrants: &mut [(usize, &mut Entrant)], queue: &TaskQueue<Task>) {
    let mut due = Vec::new();
    for (place, own) in entrants {
        let Some(next) = own.next_to_check() else {
            continue;
        };
        let gives_way = |number| own.upload(number).delay.is_some() && next.delay.is_none();
        if own.checking.is_none_or(gives_way) {
            let next = next.clone();
            if own.checking.replace(next.number).is_some() {
                queue.remove(Some(*place), Task::is_check);
            }
            due.push((*place, next));
        }
    }
    due.sort_by_key(|(_, upload)| upload.time);
    for (entrant, upload) in due {
        queue.add(
            Some(entrant),
            Priority::Urgent,
            Task::Check { entrant, upload },
        );
    }
}

/// Where another upload has come to count, this drops the earlier one's tasks.
fn queue_assessments(place: usize, own: &mut Entrant, is_final_due: bool, queue: &TaskQueue<Task>) {
    let number = own.counted().map(|upload| upload.number);
    if number != own.playing.as_ref().map(|playing| playing.number) {
        queue.remove(Some(place), |task| !task.is_check());
        own.playing = number.map(|number| CountedUpload {
            number,
            is_asked: [false; 2],
        });
    }
    let Some(playing) = &mut own.playing else {
        return;
    };
    let upload = &own.uploads[playing.number as usize - 1];
    for (stage, is_due, priority) in [
        (Stage::Practice, upload.has_passed(), Priority::High),
        (Stage::Final, is_final_due, Priority::Normal),
    ] {
        if is_due && !std::mem::replace(&mut playing.is_asked[stage as usize], true) {
            let task = Task::Assess {
                stage,
                entrant: place,
                upload: upload.clone(),
            };
            queue.add(Some(place), priority, task);
        }
    }
}
