//! Keeps a quick bot and the thread that asks it on one CPU.
//!
//! The two never run at once, and waking another CPU costs more than most answers do, above all in a
//! virtual machine. The thread must be held too, or the kernel wakes it on an idle CPU after every
//! other answer. It is freed now and then, so that the kernel can still spread the load.
//!
//! Every call here may fail, which costs only time.

use super::meter::children_of;
use procfs::process::Process;
use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use std::cell::RefCell;
use std::time::{Duration, Instant};

/// A thread is held on one CPU for this long, and is then free for [`FREE_ANSWERS`] answers.
const STAY: Duration = Duration::from_millis(100);
const FREE_ANSWERS: u32 = 4;
/// A bot has all CPUs for this long after its start and after a slow answer, as it may need them.
const FREEDOM: Duration = Duration::from_millis(50);

thread_local! {
    /// It is `None` while the thread may not be held.
    static THREAD: RefCell<Option<Thread>> = const { RefCell::new(None) };
}

struct Thread {
    /// The CPUs that it has when it is free.
    allowed: CpuSet,
    /// The CPU on which it is held, and since when.
    held: Option<(usize, Instant)>,
    free_answers_left: u32,
}

impl Thread {
    /// Returns the CPU on which it is held for the next answer, unless it is free.
    fn hold(&mut self, now: Instant) -> Option<usize> {
        if self.held.is_some_and(|(_, since)| now - since > STAY) {
            self.free();
            self.free_answers_left = FREE_ANSWERS;
        }
        if self.free_answers_left > 0 {
            self.free_answers_left -= 1;
        } else if self.held.is_none() {
            let cpu = sched_getcpu();
            let _ = sched_setaffinity(None, &only(cpu));
            self.held = Some((cpu, now));
        }
        self.held.map(|(cpu, _)| cpu)
    }

    fn free(&mut self) {
        if self.held.take().is_some() {
            let _ = sched_setaffinity(None, &self.allowed);
        }
    }
}

/// A thread may be held on a CPU until this is dropped.
pub struct Sharing(());

impl Drop for Sharing {
    fn drop(&mut self) {
        Affinity::free_this_thread();
        THREAD.set(None);
    }
}

/// Chooses the CPUs of all threads and processes below one warden.
pub struct Affinity {
    warden: Pid,
    pinned_to: Option<usize>,
    free_until: Instant,
}

impl Affinity {
    pub fn new(warden: Pid) -> Affinity {
        Affinity {
            warden,
            pinned_to: None,
            free_until: Instant::now() + FREEDOM,
        }
    }

    /// Lets this thread share a CPU with its bots, until the result is dropped.
    pub fn allow_sharing() -> Sharing {
        THREAD.set(sched_getaffinity(None).ok().map(|allowed| Thread {
            allowed,
            held: None,
            free_answers_left: 0,
        }));
        Sharing(())
    }

    /// Call it before starting a process, which would inherit the one CPU.
    pub fn free_this_thread() {
        THREAD.with_borrow_mut(|thread| thread.as_mut().map(Thread::free));
    }

    /// It does nothing unless this thread has allowed sharing.
    pub fn follow_this_thread(&mut self) {
        let now = Instant::now();
        if now >= self.free_until
            && let Some(cpu) = THREAD.with_borrow_mut(|thread| thread.as_mut()?.hold(now))
            && self.pinned_to.replace(cpu) != Some(cpu)
        {
            self.move_to(&only(cpu));
        }
    }

    /// Frees the bot and this thread.
    pub fn release(&mut self) {
        Affinity::free_this_thread();
        self.free_until = Instant::now() + FREEDOM;
        if self.pinned_to.take().is_some()
            && let Ok(cpus) = sched_getaffinity(None)
        {
            self.move_to(&cpus);
        }
    }

    /// The thread that answers may be any of the bot's, as in a JVM or behind a shell script.
    fn move_to(&self, cpus: &CpuSet) {
        let warden = Process::new(self.warden.as_raw_pid());
        let mut unvisited = warden.map_or(Vec::new(), |warden| children_of(&warden));
        while let Some(pid) = unvisited.pop() {
            let Ok(process) = Process::new(pid) else {
                continue;
            };
            let threads = process.tasks().into_iter().flatten().flatten();
            for thread in threads.filter_map(|thread| Pid::from_raw(thread.tid)) {
                let _ = sched_setaffinity(Some(thread), cpus);
            }
            unvisited.extend(children_of(&process));
        }
    }
}

/// The set is empty, and so refused, if the CPU's number is too large for it.
fn only(cpu: usize) -> CpuSet {
    let mut cpus = CpuSet::new();
    if cpu < CpuSet::MAX_CPU {
        cpus.set(cpu);
    }
    cpus
}
