//! What a bot and its descendants have used, as /proc tells it.

use crate::bots::spawn::Usage;
use crate::measure::peak_resident_bytes;
use procfs::process::{Process, Schedstat, Stat, Task, all_processes};
use procfs::{Current, FromRead, Meminfo};
use rustix::process::Pid;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

/// Measures everything below one warden, living or dead.
pub struct Meter {
    warden: i32,
    single: Option<SingleThread>,
}

/// A bot of one thread and no children, as most are. While its counters stay the same, three reads
/// of open files tell as much as a walk through /proc, which hundreds of bots could not afford.
struct SingleThread {
    stat: File,
    schedstat: File,
    children: File,
    counters: [u64; 6],
    /// At the last walk: its own CPU time, and the usage of all.
    cpu: Duration,
    usage: Usage,
}

impl Meter {
    pub fn new(warden: Pid) -> Meter {
        Meter {
            warden: warden.as_raw_pid(),
            single: None,
        }
    }

    pub fn read(&mut self) -> Usage {
        let unchanged = self
            .single
            .as_ref()
            .and_then(SingleThread::usage_if_unchanged);
        unchanged.unwrap_or_else(|| self.walk())
    }

    /// A process that ends meanwhile is passed over.
    fn walk(&mut self) -> Usage {
        let mut usage = Usage::default();
        let mut unvisited = Vec::new();
        let mut visited = Vec::new();
        if let Some((warden, stat)) = open(self.warden) {
            (usage.cpu, usage.is_busy) = (reaped_cpu(&stat), is_busy(&stat));
            unvisited = children_of(&warden);
        }
        while let Some(pid) = unvisited.pop() {
            if let Some((process, stat)) = open(pid) {
                let cpu = add(&mut usage, &process, &stat);
                unvisited.extend(children_of(&process));
                visited.push((stat, cpu));
            }
        }
        if visited.len() > 1 {
            let shares = visited.iter().map(|(stat, _)| proportional_bytes(stat));
            usage.peak_bytes = usage.peak_bytes.max(shares.sum());
        }
        self.single = match &visited[..] {
            [(stat, cpu)] if stat.num_threads == 1 => SingleThread::open(stat, *cpu, usage),
            _ => None,
        };
        usage
    }
}

impl SingleThread {
    fn open(stat: &Stat, cpu: Duration, usage: Usage) -> Option<SingleThread> {
        let process = Process::new(stat.pid).ok()?;
        let open = |name: &str| process.open_relative(name).ok();
        Some(SingleThread {
            stat: open("stat")?,
            schedstat: open("schedstat")?,
            children: open(&format!("task/{}/children", stat.pid))?,
            counters: counters(stat),
            cpu,
            usage,
        })
    }

    fn usage_if_unchanged(&self) -> Option<Usage> {
        let stat: Stat = read_again(&self.stat)?;
        if counters(&stat) != self.counters || self.children.read_at(&mut [0], 0).ok()? > 0 {
            return None;
        }
        let schedstat: Schedstat = read_again(&self.schedstat)?;
        let cpu = own_cpu(&stat, schedstat.sum_exec_runtime);
        Some(Usage {
            cpu: self.usage.cpu + cpu.saturating_sub(self.cpu),
            is_busy: is_busy(&stat),
            is_halted: is_halted(&stat),
            ..self.usage
        })
    }
}

fn open(pid: i32) -> Option<(Process, Stat)> {
    let process = Process::new(pid).ok()?;
    let stat = process.stat().ok()?;
    Some((process, stat))
}

/// An open file as it is now, in one system call. `None` if its process has gone.
fn read_again<T: FromRead>(file: &File) -> Option<T> {
    let mut bytes = [0; 2048];
    let count = file.read_at(&mut bytes, 0).ok()?;
    T::from_read(&bytes[..count]).ok()
}

/// Returns the process's own CPU time.
fn add(usage: &mut Usage, process: &Process, stat: &Stat) -> Duration {
    let mut thread_nanos = 0;
    for thread in threads_of(process) {
        thread_nanos += thread.schedstat().map_or(0, |times| times.sum_exec_runtime);
        usage.is_busy = usage.is_busy || thread.stat().is_ok_and(|stat| is_busy(&stat));
    }
    usage.is_halted |= is_halted(stat);
    let cpu = own_cpu(stat, thread_nanos);
    usage.cpu += cpu + reaped_cpu(stat);
    // Some sandboxed kernels report no peak.
    let peak = peak_resident_bytes(Path::new(&format!("/proc/{}", stat.pid)));
    usage.peak_bytes = (usage.peak_bytes.max(peak)).max(stat.rss * procfs::page_size());
    cpu
}

/// Its resident memory, with each shared page divided among the processes that share it.
fn proportional_bytes(stat: &Stat) -> u64 {
    let rollup = Process::new(stat.pid).and_then(|process| process.smaps_rollup());
    let share = rollup.ok().and_then(|rollup| {
        let total = rollup.memory_map_rollup.into_iter().next()?;
        total.extension.map.get("Pss").copied()
    });
    share.unwrap_or(stat.rss * procfs::page_size())
}

/// What this process may use: the machine's memory, or its container's.
pub fn memory_bytes() -> u64 {
    let limit = |file: &str| std::fs::read_to_string(file).ok()?.trim().parse().ok();
    let files = [
        "/sys/fs/cgroup/memory.max",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes",
    ];
    let machine = Meminfo::current().map_or(0, |memory| memory.mem_total);
    files.into_iter().filter_map(limit).fold(machine, u64::min)
}

/// Page faults (its own, and its dead children's), threads and resident pages.
fn counters(stat: &Stat) -> [u64; 6] {
    let threads = stat.num_threads as u64;
    [
        stat.minflt,
        stat.cminflt,
        stat.majflt,
        stat.cmajflt,
        threads,
        stat.rss,
    ]
}

fn is_busy(stat: &Stat) -> bool {
    matches!(stat.state, 'R' | 'D')
}

fn is_halted(stat: &Stat) -> bool {
    stat.state == 'T'
}

/// The living threads' time is exact, but leaves out threads that have ended. Ticks are coarse.
fn own_cpu(stat: &Stat, thread_nanos: u64) -> Duration {
    Duration::from_nanos(thread_nanos).max(from_ticks(stat.utime + stat.stime))
}

fn reaped_cpu(stat: &Stat) -> Duration {
    from_ticks((stat.cutime + stat.cstime) as u64)
}

fn from_ticks(ticks: u64) -> Duration {
    Duration::from_millis(ticks * 1_000 / procfs::ticks_per_second())
}

fn threads_of(process: &Process) -> impl Iterator<Item = Task> {
    process.tasks().into_iter().flatten().flatten()
}

pub(super) fn children_of(parent: &Process) -> Vec<i32> {
    static KERNEL_LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*KERNEL_LISTS_CHILDREN {
        return children_by_search(parent);
    }
    let children = threads_of(parent).flat_map(|thread| thread.children().unwrap_or_default());
    children.map(|pid| pid as i32).collect()
}

fn children_by_search(parent: &Process) -> Vec<i32> {
    let processes = all_processes().into_iter().flatten().flatten();
    processes
        .filter(|process| process.stat().is_ok_and(|stat| stat.ppid == parent.pid))
        .map(|process| process.pid)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    #[test]
    fn the_shortcut_for_a_single_thread_misses_no_time_memory_or_child() {
        let bot = "import sys\nfor line in sys.stdin: exec(line); print(flush=True)";
        // The shell stands in for the warden; the second command keeps it from becoming the bot.
        let mut warden = Command::new("sh")
            .args(["-c", r#"python3 -c "$0"; true"#, bot])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut meter = Meter::new(Pid::from_child(&warden));
        let mut stdin = warden.stdin.take().unwrap();
        let mut stdout = warden.stdout.take().unwrap();
        let mut after = |code: &str| {
            writeln!(stdin, "{code}").unwrap();
            stdout.read_exact(&mut [0]).unwrap();
            (meter.read(), meter.single.is_some())
        };
        let (start, is_single) = after("from time import process_time as cpu; import subprocess");
        assert!(is_single);
        // A name that the kernel has cut in the middle of a character.
        after(r"open('/proc/self/comm', 'wb', 0).write(b'caf\xc3')");
        after("end = cpu() + 0.1");
        let (spun, _) = after("while cpu() < end: pass");
        assert!(spun.cpu - start.cpu > Duration::from_millis(80));
        let (grown, _) = after("len(b'x' * (50 << 20))");
        assert!(grown.peak_bytes > 50 << 20);
        after("child = subprocess.Popen('cat', 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)");
        let (family, is_single) = after("child.stdin.write(b'x'); child.stdout.read(1)");
        assert!(family.peak_bytes >= grown.peak_bytes && !is_single);
        drop(stdin);
        warden.wait().unwrap();
    }

    #[test]
    fn both_ways_find_a_child() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let ourselves = Process::myself().unwrap();
        for children in [children_of(&ourselves), children_by_search(&ourselves)] {
            assert!(children.contains(&(child.id() as i32)));
        }
        child.wait().unwrap();
    }
}
