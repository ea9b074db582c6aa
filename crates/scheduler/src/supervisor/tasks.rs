//! Decides whose task has a thread next: a multilevel feedback queue. It takes the time as an argument.
//!
//! A task loses a level each time that the time it has had doubles, and gives way at once to one of
//! a higher level. So a new task starts at once, and one of any length still ends.

use cake_plan::StopToken;
use parking_lot::{Condvar, Mutex};
use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

/// A task loses its first level after this.
const FIRST_TURN: Duration = Duration::from_secs(5);
/// An urgent task that takes longer than this goes on, and lets the next one begin.
const URGENT_TURN: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Someone is waiting for the task, which works on this machine. It takes a core and no slot, and
    /// never gives way. No other task begins while an urgent one waits for a core.
    Urgent,
    High,
    Normal,
    /// Idle tasks do not give way to each other, as that would only lose games that are under way.
    Idle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskId(u64);

/// A task's time on a thread.
pub struct Turn<T> {
    pub id: TaskId,
    pub owner: Option<usize>,
    pub task: T,
    /// This is stopped when the task must give way, or is no longer wanted.
    pub stop: StopToken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnEnd {
    Done,
    /// The task has work left, and may have another turn after this pause.
    AgainAfter(Duration),
}

/// How many tasks may be going at once.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub cores: usize,
    pub slots: usize,
}

/// Tasks that wait for a turn, or are having one. Any thread may change it.
pub struct TaskQueue<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    tasks: BTreeMap<TaskId, Queued<T>>,
    next_id: u64,
    /// Whether anything has changed since turns were last given.
    has_changed: bool,
}

struct Queued<T> {
    owner: Option<usize>,
    priority: Priority,
    /// The length of its earlier turns together.
    used: Duration,
    going: Option<Going>,
    not_before: Option<Instant>,
    task: T,
}

struct Going {
    since: Instant,
    stop: StopToken,
}

impl<T> Queued<T> {
    fn time_in_turn(&self, now: Instant) -> Duration {
        (self.going.as_ref()).map_or(Duration::ZERO, |going| now - going.since)
    }

    /// The lowest level goes first.
    fn level(&self, now: Instant) -> u32 {
        let used = self.used + self.time_in_turn(now);
        let turns = used.as_millis() / FIRST_TURN.as_millis();
        let lost = turns.checked_ilog2().map_or(0, |doublings| doublings + 1);
        match self.priority {
            Priority::Urgent => 0,
            Priority::High => lost,
            Priority::Normal => lost + 1,
            Priority::Idle => u32::MAX,
        }
    }

    /// Whether it could begin a turn, or keep the one that it has.
    fn is_ready(&self, now: Instant) -> bool {
        match &self.going {
            Some(going) => !going.stop.is_stopped(),
            None => self.not_before.is_none_or(|time| time <= now),
        }
    }

    fn stop(&self) {
        if let Some(going) = &self.going {
            going.stop.stop();
        }
    }

    fn begin(&mut self, id: TaskId, now: Instant) -> Turn<T>
    where
        T: Clone,
    {
        let stop = StopToken::new();
        self.going = Some(Going {
            since: now,
            stop: stop.clone(),
        });
        Turn {
            id,
            owner: self.owner,
            task: self.task.clone(),
            stop,
        }
    }
}

impl<T> Default for TaskQueue<T> {
    fn default() -> Self {
        TaskQueue {
            state: Mutex::new(State {
                tasks: BTreeMap::new(),
                next_id: 0,
                has_changed: false,
            }),
            changed: Condvar::new(),
        }
    }
}

impl<T: Clone> TaskQueue<T> {
    /// An owner has at most one urgent task going, and one other task.
    pub fn add(&self, owner: Option<usize>, priority: Priority, task: T) {
        let queued = Queued {
            owner,
            priority,
            used: Duration::ZERO,
            going: None,
            not_before: None,
            task,
        };
        self.change(|state| {
            state.tasks.insert(TaskId(state.next_id), queued);
            state.next_id += 1;
        });
    }

    /// Removes the tasks of `owner` that are `unwanted`, and stops those of them that are going.
    pub fn remove(&self, owner: Option<usize>, unwanted: impl Fn(&T) -> bool) {
        self.change(|state| {
            let matches = |_: &TaskId, queued: &mut Queued<T>| {
                queued.owner == owner && unwanted(&queued.task)
            };
            for (_, removed) in state.tasks.extract_if(.., matches) {
                removed.stop();
            }
        });
    }

    /// Whether the task has been neither done nor removed.
    pub fn contains(&self, id: TaskId) -> bool {
        self.state.lock().tasks.contains_key(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.state.lock().tasks.is_empty()
    }

    /// Shows each task with its owner, those that are going too. The queue is locked meanwhile.
    pub fn for_each(&self, mut visit: impl FnMut(Option<usize>, &T)) {
        for queued in self.state.lock().tasks.values() {
            visit(queued.owner, &queued.task);
        }
    }

    /// Stops the tasks that must give way, and returns the turns to begin.
    pub(super) fn give_turns(&self, capacity: Capacity, now: Instant) -> Vec<Turn<T>> {
        let mut state = self.state.lock();
        state.has_changed = false;
        let mut turns = Vec::new();
        if state.give_urgent_turns(capacity.cores, now, &mut turns) {
            state.give_other_turns(capacity.slots, now, &mut turns);
        }
        turns
    }

    pub(super) fn end_turn(&self, id: TaskId, end: TurnEnd, now: Instant) {
        self.change(|state| match (end, state.tasks.get_mut(&id)) {
            (TurnEnd::AgainAfter(pause), Some(queued)) => {
                queued.used += queued.time_in_turn(now);
                queued.going = None;
                queued.not_before = Some(now + pause);
            }
            _ => _ = state.tasks.remove(&id),
        });
    }

    pub(super) fn stop_all(&self) {
        self.state.lock().tasks.values().for_each(Queued::stop);
    }

    pub(super) fn wait_for_change(&self, timeout: Duration) {
        let is_quiet = |state: &mut State<T>| !state.has_changed;
        (self.changed).wait_while_for(&mut self.state.lock(), is_quiet, timeout);
    }

    fn change(&self, change: impl FnOnce(&mut State<T>)) {
        let mut state = self.state.lock();
        change(&mut state);
        state.has_changed = true;
        self.changed.notify_all();
    }
}

impl<T: Clone> State<T> {
    /// The oldest goes first. Returns `false` if any is left waiting for a core.
    fn give_urgent_turns(&mut self, cores: usize, now: Instant, turns: &mut Vec<Turn<T>>) -> bool {
        let urgent =
            (self.tasks.iter_mut()).filter(|(_, queued)| queued.priority == Priority::Urgent);
        let (going, waiting): (Vec<_>, Vec<_>) =
            urgent.partition(|(_, queued)| queued.going.is_some());
        let mut owners: HashSet<_> = going.iter().map(|(_, queued)| queued.owner).collect();
        let recent = (going.iter()).filter(|(_, queued)| queued.time_in_turn(now) < URGENT_TURN);
        let mut free_cores = cores.saturating_sub(recent.count());
        for (&id, queued) in waiting {
            if queued.is_ready(now) && owners.insert(queued.owner) {
                if free_cores == 0 {
                    return false;
                }
                free_cores -= 1;
                turns.push(queued.begin(id, now));
            }
        }
        true
    }

    fn give_other_turns(&mut self, slots: usize, now: Instant, turns: &mut Vec<Turn<T>>) {
        let mut ready: Vec<_> = (self.tasks.iter_mut())
            .filter(|(_, queued)| queued.priority != Priority::Urgent && queued.is_ready(now))
            .collect();
        // Within a level, a task that is going keeps its turn.
        ready.sort_by_key(|(_, queued)| (queued.level(now), queued.going.is_none()));
        let mut owners = HashSet::new();
        for (&id, queued) in ready {
            let has_slot = owners.len() < slots && owners.insert(queued.owner);
            if !has_slot {
                queued.stop();
            } else if queued.going.is_none() {
                turns.push(queued.begin(id, now));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slots(slots: usize) -> Capacity {
        Capacity { cores: 1, slots }
    }

    fn ids(turns: &[Turn<()>]) -> Vec<u64> {
        turns.iter().map(|turn| turn.id.0).collect()
    }

    #[test]
    fn a_long_task_gives_way_to_a_new_one_and_gets_ever_longer_turns() {
        let queue = TaskQueue::default();
        let began = Instant::now();
        let at = |seconds| began + Duration::from_secs(seconds);
        queue.add(Some(0), Priority::High, ());
        queue.add(Some(1), Priority::High, ());
        let mut going = queue.give_turns(slots(1), at(0));
        let mut changes = Vec::new();
        for second in 1..=80 {
            let begun = queue.give_turns(slots(1), at(second));
            assert_eq!(going[0].stop.is_stopped(), !begun.is_empty());
            if !begun.is_empty() {
                queue.end_turn(going[0].id, TurnEnd::AgainAfter(Duration::ZERO), at(second));
                changes.push(second);
                going = begun;
            }
        }
        assert_eq!(changes, [5, 15, 30, 60]);
        queue.add(Some(2), Priority::Normal, ());
        assert_eq!(ids(&queue.give_turns(slots(1), at(81))), [2]);
        assert!(going[0].stop.is_stopped());
    }

    #[test]
    fn an_owner_has_one_task_going_and_the_higher_priority_goes_first() {
        let queue = TaskQueue::default();
        let now = Instant::now();
        queue.add(Some(0), Priority::Idle, ());
        queue.add(Some(1), Priority::Normal, ());
        queue.add(Some(1), Priority::Normal, ());
        let first = queue.give_turns(slots(3), now);
        assert_eq!(ids(&first), [1, 0]);
        queue.add(Some(2), Priority::High, ());
        assert_eq!(ids(&queue.give_turns(slots(2), now)), [3]);
        assert!(first[1].stop.is_stopped() && !first[0].stop.is_stopped());
        queue.remove(Some(1), |()| true);
        assert!(first[0].stop.is_stopped());
        assert!(!queue.contains(TaskId(1)) && queue.contains(TaskId(3)));
    }

    #[test]
    fn nothing_begins_while_an_urgent_task_waits_and_a_slow_one_frees_its_core() {
        let queue = TaskQueue::default();
        let now = Instant::now();
        queue.add(Some(0), Priority::High, ());
        for owner in [0, 0, 1] {
            queue.add(Some(owner), Priority::Urgent, ());
        }
        let first = queue.give_turns(slots(1), now);
        assert_eq!(ids(&first), [1]);
        assert_eq!(ids(&queue.give_turns(slots(1), now + URGENT_TURN)), [3, 0]);
        assert!(!first[0].stop.is_stopped());
        let later = now + 2 * URGENT_TURN;
        queue.end_turn(first[0].id, TurnEnd::Done, later);
        assert_eq!(ids(&queue.give_turns(slots(1), later)), [2]);
    }

    #[test]
    fn a_task_that_pauses_has_no_turn_until_the_pause_is_over() {
        let queue = TaskQueue::default();
        let now = Instant::now();
        let pause = Duration::from_secs(10);
        queue.add(None, Priority::Normal, ());
        let turn = queue.give_turns(slots(1), now).remove(0);
        queue.end_turn(turn.id, TurnEnd::AgainAfter(pause), now);
        assert!(queue.give_turns(slots(1), now + pause / 2).is_empty());
        assert_eq!(ids(&queue.give_turns(slots(1), now + pause)), [0]);
    }
}
