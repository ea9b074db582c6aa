//! Keeps a bot on the CPU of the thread that asks it, while its answers are quick.
//!
//! The two never run at once, and waking another CPU costs more than most lines do, above all in a
//! virtual machine. The thread itself stays free, so the kernel still spreads the load.

use procfs::process::Process;
use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Its calls may fail, which costs only time.
pub struct Affinity {
    bot: Pid,
    pinned_to: Option<usize>,
}

impl Affinity {
    pub fn new(bot: Pid) -> Affinity {
        Affinity {
            bot,
            pinned_to: None,
        }
    }

    pub fn follow_this_thread(&mut self) {
        let cpu = sched_getcpu();
        if cpu < CpuSet::MAX_CPU && self.pinned_to.replace(cpu) != Some(cpu) {
            let mut cpus = CpuSet::new();
            cpus.set(cpu);
            let _ = sched_setaffinity(Some(self.bot), &cpus);
        }
    }

    /// Frees all its threads, as any that it has started meanwhile are pinned too.
    pub fn release(&mut self) {
        if self.pinned_to.take().is_some()
            && let Ok(cpus) = sched_getaffinity(None)
            && let Ok(threads) = Process::new(self.bot.as_raw_pid()).and_then(|bot| bot.tasks())
        {
            for thread in threads.flatten().filter_map(|it| Pid::from_raw(it.tid)) {
                let _ = sched_setaffinity(Some(thread), &cpus);
            }
        }
    }
}
