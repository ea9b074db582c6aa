//! Gives each turn of a [`TaskQueue`] a thread.

use super::Supervisor;
use super::tasks::{Capacity, TaskQueue, Turn, TurnEnd};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

/// The most slots that a queue has, as each turn holds a connection to the store and a run's results.
pub const MOST_TURNS: usize = 64;
/// Turns are given again this often, even if the queue has not changed.
const TICK: Duration = Duration::from_millis(200);
/// The executor's threads are counted this often, as counting looks at every cell of every run.
const RECOUNT: Duration = Duration::from_secs(2);
/// A task for which the system has no thread waits this long.
const THREAD_RETRY: Duration = Duration::from_secs(1);

/// How many tasks may be going at once, apart from urgent ones.
#[derive(Clone, Copy, Debug)]
pub enum Slots {
    Fixed(usize),
    /// There is a slot for each thread that plays, whether it is this process's or a worker's.
    OnePerThread,
}

impl Supervisor {
    /// Calls `perform` for each turn, on a thread of its own, until the supervisor stops or
    /// `keep_going` returns `false`. It then stops the turns that are going, and waits for them.
    ///
    /// `keep_going` is called on this thread, after each change of the queue and five times a second.
    pub fn work_through<T: Clone + Send>(
        &self,
        queue: &TaskQueue<T>,
        slots: Slots,
        mut keep_going: impl FnMut() -> bool,
        perform: impl Fn(Turn<T>) -> TurnEnd + Sync,
    ) {
        let mut capacity = self.capacity(slots);
        let mut counted = Instant::now();
        let perform = &perform;
        std::thread::scope(|scope| {
            while !self.is_stopping() && keep_going() {
                if counted.elapsed() >= RECOUNT {
                    capacity = self.capacity(slots);
                    counted = Instant::now();
                }
                for turn in queue.give_turns(capacity, Instant::now()) {
                    let id = turn.id;
                    let take_turn = move || {
                        // A task that panics must leave the queue, or its caller would wait for ever.
                        let end = catch_unwind(AssertUnwindSafe(|| perform(turn)));
                        let told = end.as_ref().copied().unwrap_or(TurnEnd::Done);
                        queue.end_turn(id, told, Instant::now());
                        if let Err(panic) = end {
                            resume_unwind(panic);
                        }
                    };
                    let thread = std::thread::Builder::new().name("task".into());
                    if let Err(error) = thread.spawn_scoped(scope, take_turn) {
                        tracing::warn!("cannot start a thread: {error}; trying again");
                        queue.end_turn(id, TurnEnd::AgainAfter(THREAD_RETRY), Instant::now());
                    }
                }
                queue.wait_for_change(TICK);
            }
            queue.stop_all();
        });
    }

    fn capacity(&self, slots: Slots) -> Capacity {
        let slots = match slots {
            Slots::Fixed(slots) => slots,
            Slots::OnePerThread => {
                let workers = self.executor().overview().workers;
                workers.iter().map(|worker| worker.threads).sum()
            }
        };
        Capacity {
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            slots: slots.clamp(1, MOST_TURNS),
        }
    }
}
