//! What a live league knows, and from that the tasks that it still has to do.

use super::LiveError;
use super::entrant::{CountedUpload, Entrant, StageState, Upload};
use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::league::League;
use crate::moment::Moment;
use crate::standings::Meeting;
use crate::submission::Submission;
use cake_scheduler::supervisor::{Priority, TaskQueue};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub const STAGES: [Stage; 2] = [Stage::Practice, Stage::Final];
/// An entry's games with so many others make a run, and reach the board together.
const OPPONENTS_A_RUN: usize = 25;
/// An entry that takes longer for a game meets the others only when nothing else waits.
const SLOW_GAME_SECONDS: f64 = 0.05;

/// What the teacher has decided. The store has this as JSON, so no field may be renamed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// Each extended deadline, by the person's key.
    pub extensions: BTreeMap<String, Moment>,
    pub is_final_asked: bool,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct State {
    pub decisions: Decisions,
    pub entrants: Vec<Entrant>,
    /// The meetings among the uploads that count, by stage and then by players.
    pub meetings: [BTreeMap<[String; 2], Arc<Meeting>>; 2],
    /// This grows whenever the standings may have changed.
    pub version: u64,
    pub is_final_due: bool,
}

/// A task's owner in the queue is its entrant's place, or `None` for the games among the baselines.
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
    Meet(Round),
}

/// The games of `own` with `others` and the baselines, and of the baselines with each other.
#[derive(Clone)]
pub struct Round {
    pub stage: Stage,
    pub own: Option<Submission>,
    pub others: Vec<Submission>,
    /// The meetings that need not be played. They are fixed at the first turn, so that each later
    /// turn goes on with the same run.
    pub known: Option<Vec<Meeting>>,
}

impl Task {
    pub fn meet(stage: Stage, own: Option<Submission>, others: Vec<Submission>) -> Task {
        Task::Meet(Round {
            stage,
            own,
            others,
            known: None,
        })
    }

    pub fn is_check(&self) -> bool {
        matches!(self, Task::Check { .. })
    }
}

impl State {
    /// Makes the queue fit the uploads, the deadlines and the time.
    pub fn update(&mut self, league: &League, queue: &TaskQueue<Task>, now: Moment) {
        let deadline = league.rules.live.deadline;
        self.is_final_due = self.decisions.is_final_asked
            || self.decisions.is_closed
            || deadline.is_some_and(|deadline| now > deadline);
        for entrant in &mut self.entrants {
            let extension = self.decisions.extensions.get(&entrant.key);
            entrant.deadline = extension.copied().or(deadline);
        }
        self.queue_checks(queue);
        self.follow_counted_uploads(league, queue);
        self.queue_assessments(queue);
    }

    /// The oldest upload goes first, and an entrant has one check in the queue at a time.
    fn queue_checks(&mut self, queue: &TaskQueue<Task>) {
        let mut due = Vec::new();
        for (place, entrant) in self.entrants.iter().enumerate() {
            if !entrant.is_check_queued {
                due.extend(entrant.unchecked().next().map(|next| (place, next.clone())));
            }
        }
        due.sort_by_key(|(_, upload)| upload.time);
        for (entrant, upload) in due {
            self.entrants[entrant].is_check_queued = true;
            let task = Task::Check { entrant, upload };
            queue.add(Some(entrant), Priority::Urgent, task);
        }
    }

    /// Where another upload has come to count, this forgets the earlier one's tasks and meetings.
    fn follow_counted_uploads(&mut self, league: &League, queue: &TaskQueue<Task>) {
        let mut has_changed = false;
        for (place, entrant) in self.entrants.iter_mut().enumerate() {
            let number = entrant.counted().map(|upload| upload.number);
            if number != entrant.playing.as_ref().map(|playing| playing.number) {
                queue.remove(Some(place), |task| !task.is_check());
                entrant.playing = number.map(|number| CountedUpload {
                    number,
                    stages: Default::default(),
                });
                has_changed = true;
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

    fn queue_assessments(&mut self, queue: &TaskQueue<Task>) {
        for (place, entrant) in self.entrants.iter_mut().enumerate() {
            let upload = entrant.counted().cloned();
            let (Some(upload), Some(playing)) = (upload, &mut entrant.playing) else {
                continue;
            };
            for (stage, is_due, priority) in [
                (Stage::Practice, upload.has_passed(), Priority::High),
                (Stage::Final, self.is_final_due, Priority::Normal),
            ] {
                let state = &mut playing.stages[stage as usize];
                if is_due && matches!(state, StageState::Unasked) {
                    *state = StageState::Queued;
                    let task = Task::Assess {
                        stage,
                        entrant: place,
                        upload: upload.clone(),
                    };
                    queue.add(Some(place), priority, task);
                }
            }
        }
    }

    /// The ids of the uploads that count, and the names of the baselines.
    fn ids(&self, league: &League) -> HashSet<String> {
        league.with_baselines(self.entrants.iter().filter_map(Entrant::submission_id))
    }

    /// This also queues its games with those that were assessed before it, so each pair is queued once.
    pub fn add_assessment(
        &mut self,
        queue: &TaskQueue<Task>,
        entrant: usize,
        own: Submission,
        assessment: Assessment,
    ) {
        let stage = assessment.stage;
        if assessment.status == Status::Ok {
            let mut quick = Vec::new();
            let mut slow = Vec::new();
            let assessed = (self.entrants.iter()).filter_map(|other| other.assessed(stage));
            for (other, theirs) in assessed.filter(|(_, theirs)| theirs.status == Status::Ok) {
                match is_slow(&assessment) || is_slow(theirs) {
                    true => slow.push(other.clone()),
                    false => quick.push(other.clone()),
                }
            }
            let meet = |priority, others: &[Submission]| {
                let task = Task::meet(stage, Some(own.clone()), others.to_vec());
                queue.add(Some(entrant), priority, task);
            };
            // The first round is queued even with no opponents, as it has the games with the baselines.
            let (first, rest) = quick.split_at(quick.len().min(OPPONENTS_A_RUN));
            meet(Priority::Normal, first);
            (rest.chunks(OPPONENTS_A_RUN)).for_each(|others| meet(Priority::Normal, others));
            slow.chunks(1).for_each(|other| meet(Priority::Idle, other));
        }
        if let Some(playing) = &mut self.entrants[entrant].playing {
            playing.stages[stage as usize] = StageState::Assessed(own, assessment.into());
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

    /// Readies a round for its first turn: leaves out the opponents that have been replaced, and looks
    /// up the meetings that it need not play.
    pub fn prepare(&self, league: &League, round: &mut Round) {
        let current = self.ids(league);
        round.others.retain(|other| current.contains(other.id()));
        let members = round.own.iter().chain(&round.others);
        let ids = league.with_baselines(members.map(Submission::id));
        let meetings = self.meetings[round.stage as usize].values();
        let among = meetings.filter(|meeting| meeting.is_among(&ids));
        round.known = Some(among.map(|meeting| Meeting::clone(meeting)).collect());
    }

    pub fn unchecked(&self) -> usize {
        self.entrants.iter().flat_map(Entrant::unchecked).count()
    }

    /// Returns an error unless everyone's mark is known.
    pub fn check_marked(&self) -> Result<(), LiveError> {
        let is_unmarked = |one: &&Entrant| {
            let is_unassessed = one.playing.is_some() && one.assessed(Stage::Final).is_none();
            is_unassessed || one.unchecked().next().is_some()
        };
        match self.entrants.iter().filter(is_unmarked).count() {
            _ if !self.is_final_due => Err(LiveError::NoFinal),
            0 => Ok(()),
            count => Err(LiveError::Unmarked(count)),
        }
    }
}

fn is_slow(assessment: &Assessment) -> bool {
    let results = assessment.results.as_ref();
    results.is_some_and(|results| results.wall_seconds_per_game > SLOW_GAME_SECONDS)
}
