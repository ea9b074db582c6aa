//! The bots that wait for their next games. All threads share them, and with them the host's files
//! and memory.

use super::Process;
use crate::bots::registry::{BotRegistry, ProgramId};
use crate::bots::spawn;
use cake_proto::BotLimits;
use parking_lot::{Condvar, Mutex};
use rustix::process::{Resource, getrlimit};
use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Weak};

/// At least this many idle bots are kept, whatever their size.
const FEWEST_KEPT: usize = 4;
/// A process needs three pipes and three files of /proc, and a quarter is left for all else.
const FILES_A_PROCESS: u64 = 8;
const MOST_PROCESSES: u64 = 4_096;

/// The most processes that may play or wait at one time.
static CAPACITY: LazyLock<usize> = LazyLock::new(|| {
    let files = getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX);
    (files / FILES_A_PROCESS).min(MOST_PROCESSES) as usize
});
static IDLE_BYTES: LazyLock<u64> = LazyLock::new(|| spawn::memory_bytes() / 4);

static POOL: Mutex<Pool> = Mutex::new(Pool {
    idle: VecDeque::new(),
    reserved: 0,
});
static HAS_ROOM: Condvar = Condvar::new();

struct Pool {
    /// The bot that has waited longest comes first.
    idle: VecDeque<Idle>,
    reserved: usize,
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

/// Waits while other threads' bots hold all the files that the host may open.
pub fn reserve(processes: usize) -> Reservation {
    let is_full = |pool: &mut Pool| {
        processes > 0 && pool.reserved > 0 && pool.reserved + processes > *CAPACITY
    };
    let mut pool = POOL.lock();
    HAS_ROOM.wait_while(&mut pool, is_full);
    pool.reserved += processes;
    Reservation(processes)
}

impl Drop for Reservation {
    fn drop(&mut self) {
        POOL.lock().reserved -= self.0;
        HAS_ROOM.notify_all();
        trim();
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

pub fn stop_all() {
    stop_where(|_| true);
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
