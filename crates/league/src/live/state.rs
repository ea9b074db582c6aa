//! What a live league knows, and from that the games that it still has to play.

use super::LiveError;
use super::entrant::{Entrant, Entry, Progress, Received};
use super::queue::{Priority, Queue};
use crate::{Assessment, League, Meeting, Moment, Stage, Status, Submission};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub const STAGES: [Stage; 2] = [Stage::Practice, Stage::Final];
/// An entry's games with so many others make a run, and reach the board together.
const OPPONENTS_A_RUN: usize = 25;
/// An entry that takes longer for a game meets the others only when nothing else waits.
const SLOW_GAME_SECONDS: f64 = 0.05;

/// The teacher's, as they are stored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// By the person's key.
    pub extensions: BTreeMap<String, Moment>,
    pub is_final_asked: bool,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct State {
    pub decisions: Decisions,
    pub entrants: Vec<Entrant>,
    /// By stage and players. Only those of the uploads that count are kept.
    pub meetings: [BTreeMap<[String; 2], Arc<Meeting>>; 2],
    /// Grows whenever the standings may have changed.
    pub version: u64,
    pub is_final_due: bool,
    pub queue: Queue<Task>,
}

#[derive(Clone)]
pub enum Task {
    Assess {
        stage: Stage,
        entrant: usize,
        upload: Received,
    },
    /// The games of `own` with `others` and the baselines, and of the baselines with each other.
    Meet {
        stage: Stage,
        own: Option<Submission>,
        others: Vec<Submission>,
        /// Fixed at its first turn, so that each later one goes on with the same run.
        known: Option<Vec<Meeting>>,
    },
}

impl State {
    /// Makes the queue fit the uploads, the deadlines and the time.
    pub fn update(&mut self, league: &League, now: Moment) {
        let deadline = league.rules.live.deadline;
        self.is_final_due = self.decisions.is_final_asked
            || self.decisions.is_closed
            || deadline.is_some_and(|deadline| now > deadline);
        let mut has_changed = false;
        for (place, entrant) in self.entrants.iter_mut().enumerate() {
            let extension = self.decisions.extensions.get(&entrant.key);
            entrant.deadline = extension.copied().or(deadline);
            let Some(upload) = entrant.counted().cloned() else {
                continue;
            };
            if entrant.entry.as_ref().map(|entry| entry.number) != Some(upload.number) {
                self.queue.remove_all_of(place);
                (entrant.entry, has_changed) = (None, true);
            }
            let entry = entrant.entry.get_or_insert_with(|| Entry {
                number: upload.number,
                stages: Default::default(),
            });
            for (stage, is_due, priority) in [
                (Stage::Practice, upload.has_passed(), Priority::High),
                (Stage::Final, self.is_final_due, Priority::Normal),
            ] {
                let progress = &mut entry.stages[stage as usize];
                if is_due && matches!(progress, Progress::Unasked) {
                    *progress = Progress::Queued;
                    let task = Task::Assess {
                        stage,
                        entrant: place,
                        upload: upload.clone(),
                    };
                    self.queue.add(Some(place), priority, task);
                }
            }
        }
        if has_changed {
            let ids = self.ids(league);
            for meetings in &mut self.meetings {
                meetings.retain(|_, meeting| meeting.is_among(&ids));
            }
            self.version += 1;
        }
    }

    /// Of the uploads that count, and the baselines.
    fn ids(&self, league: &League) -> HashSet<String> {
        league.with_baselines(self.entrants.iter().filter_map(Entrant::submission_id))
    }

    /// Also queues its games with those that were assessed before it, so each pair is queued once.
    pub fn add_assessment(&mut self, entrant: usize, own: Submission, assessment: Assessment) {
        let stage = assessment.stage;
        let is_slow = |assessment: &Assessment| {
            let results = assessment.results.as_ref();
            results.is_some_and(|results| results.wall_seconds_per_game > SLOW_GAME_SECONDS)
        };
        let assessed = self
            .entrants
            .iter()
            .filter_map(|other| other.assessed(stage));
        let (mut quick, mut slow) = (Vec::new(), Vec::new());
        for (other, theirs) in assessed.filter(|(_, theirs)| theirs.status == Status::Ok) {
            match is_slow(&assessment) || is_slow(theirs) {
                true => slow.push(other.clone()),
                false => quick.push(other.clone()),
            }
        }
        if assessment.status == Status::Ok {
            let mut meet = |priority, others: &[Submission]| {
                let task = Task::meet(stage, Some(own.clone()), others.to_vec());
                self.queue.add(Some(entrant), priority, task);
            };
            let (first, rest) = quick.split_at(quick.len().min(OPPONENTS_A_RUN));
            meet(Priority::Normal, first);
            (rest.chunks(OPPONENTS_A_RUN)).for_each(|others| meet(Priority::Normal, others));
            slow.chunks(1).for_each(|other| meet(Priority::Idle, other));
        }
        if let Some(entry) = &mut self.entrants[entrant].entry {
            entry.stages[stage as usize] = Progress::Assessed(own, assessment.into());
        }
    }

    pub fn add_meetings(&mut self, league: &League, stage: Stage, meetings: Vec<Meeting>) {
        let ids = self.ids(league);
        for meeting in meetings.into_iter().filter(|one| one.is_among(&ids)) {
            let place = self.meetings[stage as usize].entry(meeting.players.clone());
            place.or_insert_with(|| meeting.into());
        }
        self.version += 1;
    }

    /// Before a task's first turn: leaves out opponents that have been replaced, and looks up the
    /// meetings that it need not play.
    pub fn prepare(&self, league: &League, task: &mut Task) {
        if let Task::Meet {
            stage,
            own,
            others,
            known: known @ None,
        } = task
        {
            let current = self.ids(league);
            others.retain(|other| current.contains(other.id()));
            let ids = league.with_baselines(own.iter().chain(&*others).map(Submission::id));
            let meetings = self.meetings[*stage as usize].values();
            let among = meetings.filter(|meeting| meeting.is_among(&ids));
            *known = Some(among.map(|meeting| Meeting::clone(meeting)).collect());
        }
    }

    pub fn unchecked(&self) -> usize {
        self.entrants.iter().flat_map(Entrant::unchecked).count()
    }

    /// An error unless everyone's mark is known.
    pub fn check_marked(&self) -> Result<(), LiveError> {
        let is_unmarked = |one: &&Entrant| {
            let is_unassessed = one.entry.is_some() && one.assessed(Stage::Final).is_none();
            is_unassessed || one.unchecked().next().is_some()
        };
        match self.entrants.iter().filter(is_unmarked).count() {
            _ if !self.is_final_due => Err(LiveError::NoFinal),
            0 => Ok(()),
            count => Err(LiveError::Unmarked(count)),
        }
    }
}

impl Task {
    pub fn meet(stage: Stage, own: Option<Submission>, others: Vec<Submission>) -> Task {
        Task::Meet {
            stage,
            own,
            others,
            known: None,
        }
    }
}
