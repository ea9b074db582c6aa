//! The bots that wait for their next games. All threads share them, and with them the host's files
//! and memory.

use super::{Process, system};
use crate::bots::registry::{BotRegistry, lock};
use cake_proto::BotLimits;
use rustix::process::{Resource, getrlimit};
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError, Weak};

/// So many are kept, whatever their size.
const FEWEST_KEPT: usize = 4;
/// Three pipes and three files of /proc, and a quarter left for all else.
const FILES_A_PROCESS: u64 = 8;
const MOST_PROCESSES: u64 = 4_096;

/// Playing and idle ones together.
static CAPACITY: LazyLock<usize> = LazyLock::new(|| {
    let files = getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX);
    (files / FILES_A_PROCESS).min(MOST_PROCESSES) as usize
});
static IDLE_BYTES: LazyLock<u64> = LazyLock::new(|| system::memory_bytes() / 4);

static POOL: Mutex<Pool> = Mutex::new(Pool {
    idle: VecDeque::new(),
    reserved: 0,
});
static HAS_ROOM: Condvar = Condvar::new();

struct Pool {
    /// The longest idle first.
    idle: VecDeque<Idle>,
    reserved: usize,
}

pub struct Idle {
    pub registry: Weak<BotRegistry>,
    /// Two bots may have one hash, and only one of them the sandbox.
    pub name: String,
    pub hash: String,
    /// A process is not reused under other limits, which its peak memory so far might break.
    pub limits: BotLimits,
    /// The arena that used it last.
    pub owner: u64,
    pub process: Process,
}

/// Room for the processes of one matchup, until it is dropped.
pub struct Reservation(usize);

/// Waits while other threads' bots hold all the files that the host may open.
pub fn reserve(processes: usize) -> Reservation {
    let is_full = |pool: &mut Pool| {
        processes > 0 && pool.reserved > 0 && pool.reserved + processes > *CAPACITY
    };
    let waited = HAS_ROOM.wait_while(lock(&POOL), is_full);
    waited.unwrap_or_else(PoisonError::into_inner).reserved += processes;
    Reservation(processes)
}

impl Drop for Reservation {
    fn drop(&mut self) {
        lock(&POOL).reserved -= self.0;
        HAS_ROOM.notify_all();
        trim();
    }
}

/// The one that was used last, so that spare copies grow old and go.
pub fn take(
    registry: &Arc<BotRegistry>,
    name: &str,
    hash: &str,
    limits: BotLimits,
) -> Option<Process> {
    let idle = &mut lock(&POOL).idle;
    let place = idle.iter().rposition(|idle| {
        idle.hash == hash
            && idle.name == name
            && idle.limits == limits
            && idle.registry.as_ptr() == Arc::as_ptr(registry)
    })?;
    idle.remove(place).map(|idle| idle.process)
}

pub fn put(idle: Idle) {
    lock(&POOL).idle.push_back(idle);
}

/// Stops those that have waited longest, until the rest fit.
pub fn trim() {
    let mut pool = lock(&POOL);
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

pub fn stop_all() {
    stop_where(|_| true);
}

pub fn stop_where(is_chosen: impl Fn(&Idle) -> bool) {
    let mut pool = lock(&POOL);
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
