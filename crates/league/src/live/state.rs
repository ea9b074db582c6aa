//! What a live league knows, and from that the tasks that it still has to do.

use super::LiveError;
use super::entrant::{CountedUpload, Entrant, Upload};
use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::league::League;
use crate::moment::Moment;
use crate::runs::GameSource;
use crate::standings::{Meeting, Standings};
use crate::submission::Submission;
use cake_scheduler::supervisor::{Priority, TaskQueue};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub const STAGES: [Stage; 2] = [Stage::Practice, Stage::Final];
/// An entry's games with so many others make a run, and reach the board together.
const OPPONENTS_A_RUN: usize = 25;
/// An entry that takes longer for a game meets the others only when nothing else waits.
const SLOW_GAME_SECONDS: f64 = 0.05;
const NOT_LISTED: &str = "its author was not in the list of people when the marking was closed";

/// What the teacher has decided. The store has this as JSON, so no field may be renamed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// Each extended deadline, by the person's key.
    pub extensions: BTreeMap<String, Moment>,
    pub is_final_asked: bool,
    pub is_closed: bool,
    /// The key of each person whose row in the list gives another, by that other one.
    #[serde(default)]
    pub keys: BTreeMap<String, String>,
    /// A closed league has these, unless it was closed in store format 3.
    pub results: Option<ClosedResults>,
}

/// All that a closed league shows of its games. No later rule or toolchain changes it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClosedResults {
    pub full_marks: f64,
    /// The entrants are listed by their keys.
    pub entrants: BTreeMap<String, ClosedEntrant>,
    pub standings: [Standings; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ClosedEntrant {
    pub deadline: Option<Moment>,
    /// There is one for each stage.
    pub assessments: [Option<Assessment>; 2],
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
    /// Whether someone who has a checked upload is not in the list of people.
    pub lacks_someone: bool,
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

impl Decisions {
    fn closed_entrant(&self, key: &str) -> Option<&ClosedEntrant> {
        self.results.as_ref()?.entrants.get(key)
    }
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
    pub fn new(decisions: Decisions, entrants: Vec<Entrant>, league: &League) -> Self {
        let mut state = State {
            decisions,
            entrants,
            ..State::default()
        };
        state.set_deadlines(league);
        if !state.decisions.is_closed {
            state.entrants.iter_mut().for_each(Entrant::ask_for_checks);
        }
        state
    }

    /// This is `None` once the league's results are stored, as no game matters after that.
    pub fn game_source(&self) -> Option<GameSource> {
        match self.decisions.results {
            Some(_) => None,
            None if self.decisions.is_closed => Some(GameSource::Format3),
            None => Some(GameSource::Current),
        }
    }

    /// Makes the queue fit the uploads, the deadlines and the time.
    pub fn update(&mut self, league: &League, queue: &TaskQueue<Task>, now: Moment) {
        self.is_final_due = self.decisions.is_final_asked
            || self.decisions.is_closed
            || (league.rules.live.deadline).is_some_and(|deadline| now > deadline);
        self.set_deadlines(league);
        if !self.decisions.is_closed {
            self.entrants.iter_mut().for_each(Entrant::try_again_if_due);
            self.queue_checks(queue);
        }
        if self.game_source().is_some() {
            self.follow_counted_uploads(league, queue);
            self.queue_assessments(queue);
        }
    }

    fn set_deadlines(&mut self, league: &League) {
        for entrant in &mut self.entrants {
            let extension = self.decisions.extensions.get(&entrant.key);
            entrant.deadline = match self.decisions.closed_entrant(&entrant.key) {
                Some(closed) => closed.deadline,
                None => extension.copied().or(league.rules.live.deadline),
            };
        }
    }

    /// The oldest upload goes first, and an entrant has one check in the queue at a time. A check that
    /// has met a delay gives way to a new one.
    fn queue_checks(&mut self, queue: &TaskQueue<Task>) {
        let mut due = Vec::new();
        for (place, entrant) in self.entrants.iter().enumerate() {
            let Some(next) = entrant.next_to_check() else {
                continue;
            };
            let gives_way = |number| entrant.upload(number).delay.is_some() && next.delay.is_none();
            if entrant.checking.is_none_or(gives_way) {
                due.push((place, next.clone()));
            }
        }
        due.sort_by_key(|(_, upload)| upload.time);
        for (entrant, upload) in due {
            if (self.entrants[entrant].checking.replace(upload.number)).is_some() {
                queue.remove(Some(entrant), Task::is_check);
            }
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
                if is_due && !state.is_asked {
                    state.is_asked = true;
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
        if !self.decisions.is_closed {
            let meetings = &mut self.meetings[stage as usize];
            meetings.retain(|_, meeting| !meeting.is_outdated_by(own.id(), &assessment));
            self.version += 1;
        }
        if assessment.status == Status::Unmarked {
            self.entrants[entrant].try_again_later();
        } else if assessment.status == Status::Ok && !self.decisions.is_closed {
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
            playing.stages[stage as usize].assessed = Some((own, assessment));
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

    /// What is known of an entrant in a stage. They have no mark in the final for as long as the machine
    /// cannot check an upload that may count.
    pub fn assessment<'a>(&'a self, own: &'a Entrant, stage: Stage) -> Option<Cow<'a, Assessment>> {
        if self.decisions.results.is_some() {
            return match self.decisions.closed_entrant(&own.key) {
                Some(closed) => (closed.assessments[stage as usize].as_ref()).map(Cow::Borrowed),
                None if own.uploads.is_empty() => None,
                None => {
                    let cause = NOT_LISTED.to_owned();
                    let unmarked = Assessment::without_games(stage, Status::Unmarked, cause);
                    Some(Cow::Owned(unmarked))
                }
            };
        }
        let played = own.assessed(stage).map(|(_, assessment)| assessment);
        let is_marked = stage == Stage::Final && self.is_final_due;
        let Some(upload) = own.undecided().filter(|_| is_marked) else {
            return played.map(Cow::Borrowed);
        };
        let delay = upload.delay.as_deref().unwrap_or_default();
        let mut cause = format!("upload {} waits for its check: {delay}", upload.number);
        if let Some((counted, mark)) = own.counted().zip(played.and_then(Assessment::mark)) {
            cause += &format!(". Upload {} earns {mark}", counted.number);
        }
        let unmarked = Assessment::without_games(stage, Status::Unmarked, cause);
        Some(Cow::Owned(unmarked))
    }

    /// How many entrants have the status [`Status::Unmarked`] in the final.
    pub fn unmarked(&self) -> usize {
        let marked = (self.entrants.iter()).filter_map(|own| self.assessment(own, Stage::Final));
        marked.filter(|one| one.status == Status::Unmarked).count()
    }

    /// Returns an error unless everyone's mark is known, or why they have none.
    pub fn check_marked(&self) -> Result<(), LiveError> {
        let is_unfinished = |one: &&Entrant| {
            let is_unassessed = one.playing.is_some() && one.assessed(Stage::Final).is_none();
            is_unassessed || one.unchecked().next().is_some()
        };
        match self.entrants.iter().filter(is_unfinished).count() {
            _ if self.decisions.results.is_some() => Ok(()),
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
