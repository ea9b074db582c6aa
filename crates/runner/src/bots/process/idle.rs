//! The bots that wait for their next games. All threads share them, and with them the host's files,
//! memory and processes. They are the first to give way when any of that is short.

use super::Process;
use crate::bots::registry::{BotRegistry, ProgramId};
use crate::bots::sandbox::Role;
use crate::bots::spawn;
use cake_proto::BotLimits;
use parking_lot::{Condvar, Mutex, MutexGuard};
use rustix::process::{Resource, getrlimit};
use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

/// At least this many idle bots are kept, whatever their size.
const FEWEST_KEPT: usize = 4;
/// A process needs three pipes and three files of /proc, and a quarter is left for all else.
const FILES_A_PROCESS: u64 = 8;
const MOST_PROCESSES: u64 = 4_096;
const TASKS_A_PROCESS: u64 = spawn::tasks_of(Role::Bot { memory_bytes: 0 });
/// This many processes and threads are left for the host itself.
const SPARE_TASKS: u64 = 32;
/// After a shortage, matchups take turns for this long.
const TAKING_TURNS: Duration = Duration::from_secs(10);

/// The most processes that may play or wait at one time.
static CAPACITY: LazyLock<usize> = LazyLock::new(|| {
    let files = getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX);
    (files / FILES_A_PROCESS).min(MOST_PROCESSES) as usize
});
static IDLE_BYTES: LazyLock<u64> = LazyLock::new(|| spawn::memory_bytes() / 4);

static POOL: Mutex<Pool> = Mutex::new(Pool {
    idle: VecDeque::new(),
    reserved: 0,
    last_shortage: None,
    is_held_alone: false,
});
static HAS_ROOM: Condvar = Condvar::new();

struct Pool {
    /// The bot that has waited longest comes first.
    idle: VecDeque<Idle>,
    reserved: usize,
    last_shortage: Option<Instant>,
    /// There is one reservation, and no other is given until it is dropped.
    is_held_alone: bool,
}

impl Pool {
    fn is_taking_turns(&self) -> bool {
        (self.last_shortage).is_some_and(|time| time.elapsed() < TAKING_TURNS)
    }
}

pub struct Idle {
    pub registry: Weak<BotRegistry>,
    pub program: ProgramId,
    /// A process is not reused under other limits, which its peak memory so far might break.
    pub limits: BotLimits,
    /// The arena that used it last.
    pub owner: u64,
    pub process: Process,
}

/// Room for the processes of one matchup, until it is dropped.
pub struct Reservation(usize);

/// Waits while other threads' bots have their turn, or may need all the files or threads that are left.
pub fn reserve(processes: usize) -> Reservation {
    if processes == 0 {
        return Reservation(0);
    }
    let mut pool = POOL.lock();
    loop {
        let fits = make_room_for(processes, &mut pool) && pool.reserved + processes <= *CAPACITY;
        let must_be_alone = pool.is_held_alone || pool.is_taking_turns();
        if pool.reserved == 0 || (fits && !must_be_alone) {
            break;
        }
        HAS_ROOM.wait(&mut pool);
    }
    pool.is_held_alone = pool.is_taking_turns();
    pool.reserved += processes;
    Reservation(processes)
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut pool = POOL.lock();
        pool.reserved -= self.0;
        pool.is_held_alone &= pool.reserved > 0;
        drop(pool);
        HAS_ROOM.notify_all();
        trim();
    }
}

/// Whether one matchup is playing alone, so that no other is the cause of what it lacks.
pub fn is_held_alone() -> bool {
    POOL.lock().is_held_alone
}

/// Whether matchups have begun to take turns since the ones that are playing now began.
pub fn is_crowded() -> bool {
    let pool = POOL.lock();
    pool.is_taking_turns() && !pool.is_held_alone
}

/// Call it after a shortage, of which our own bots may be the cause.
pub fn give_way() {
    POOL.lock().last_shortage = Some(Instant::now());
    stop_where(|_| true);
}

/// Call it before a start, as a bot that plays single games has no reservation.
pub fn make_room() {
    make_room_for(1, &mut POOL.lock());
}

/// Stops those that have waited longest, until these processes and all that are reserved could each
/// start all the threads that they may have. Returns whether they could.
fn make_room_for(processes: usize, pool: &mut MutexGuard<Pool>) -> bool {
    loop {
        let tasks = (pool.reserved + processes) as u64 * TASKS_A_PROCESS;
        let fits = spawn::has_free_tasks(tasks + SPARE_TASKS);
        if fits || pool.idle.is_empty() {
            return fits;
        }
        // Counting tasks is slow, so several bots go at a time.
        let some = pool.idle.len().div_ceil(8);
        let evicted = pool.idle.drain(..some).collect();
        MutexGuard::unlocked(pool, || stop(evicted));
    }
}

/// Takes the process that was used last, so that spare copies grow old and go.
pub fn take(
    registry: &Arc<BotRegistry>,
    program: &ProgramId,
    limits: BotLimits,
) -> Option<Process> {
    let idle = &mut POOL.lock().idle;
    let place = idle.iter().rposition(|idle| {
        idle.program == *program
            && idle.limits == limits
            && idle.registry.as_ptr() == Arc::as_ptr(registry)
    })?;
    idle.remove(place).map(|idle| idle.process)
}

pub fn put(idle: Idle) {
    POOL.lock().idle.push_back(idle);
}

/// Stops those that have waited longest, until the rest fit.
pub fn trim() {
    let mut pool = POOL.lock();
    let mut bytes = 0;
    let affordable = pool.idle.iter().rev().take_while(|idle| {
        bytes += idle.process.running.usage().peak_bytes;
        bytes <= *IDLE_BYTES
    });
    let kept = (affordable.count().max(FEWEST_KEPT)).min(CAPACITY.saturating_sub(pool.reserved));
    let excess = pool.idle.len().saturating_sub(kept);
    let evicted = pool.idle.drain(..excess).collect();
    drop(pool);
    stop(evicted);
}

impl BotRegistry {
    /// Ends the waiting processes of a bot that will not play again soon.
    pub fn stop_idle(&self, hash: &str) {
        stop_where(|idle| idle.program.hash == hash && std::ptr::eq(idle.registry.as_ptr(), self));
    }
}

pub fn stop_where(is_chosen: impl Fn(&Idle) -> bool) {
    let mut pool = POOL.lock();
    let (chosen, others) = pool.idle.drain(..).partition(is_chosen);
    pool.idle = others;
    drop(pool);
    stop(chosen);
}

fn stop(bots: VecDeque<Idle>) {
    for idle in &bots {
        idle.process.running.begin_to_stop();
    }
}
