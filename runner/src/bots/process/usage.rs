//! What a bot and all that it started have used, as Linux's /proc tells it.

use crate::measure::peak_resident_bytes;
use rustix::process::Pid;
use std::fs::{File, read_dir, read_to_string};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    /// The sum of each process's peak resident memory.
    pub peak_bytes: u64,
    /// Some thread is running, or waits only for a CPU or the disk.
    pub is_busy: bool,
}

/// Measures everything below one keeper, living or dead.
pub struct Meter {
    keeper: Pid,
    lone: Option<Lone>,
}

/// A bot of one thread and no children, as most are. While its footprint stays the same, three reads
/// of open files tell as much as a walk through /proc, which hundreds of bots could not afford.
struct Lone {
    stat: File,
    schedstat: File,
    children: File,
    footprint: Footprint,
    /// At the last walk: its own CPU time, and the usage of all.
    cpu: Duration,
    usage: Usage,
}

/// Counts of page faults (its own, and its dead children's), threads and resident pages.
type Footprint = [u64; 6];

impl Meter {
    pub fn new(keeper: Pid) -> Meter {
        Meter { keeper, lone: None }
    }

    pub fn read(&mut self) -> Usage {
        let unchanged = self.lone.as_ref().and_then(Lone::usage_if_unchanged);
        unchanged.unwrap_or_else(|| self.walk())
    }

    fn walk(&mut self) -> Usage {
        let mut usage = Usage::default();
        if let Some(keeper) = Stat::read(&folder_of(self.keeper)) {
            usage.cpu = keeper.reaped_cpu;
            usage.is_busy = keeper.is_busy;
        }
        let (mut unvisited, mut visited) = (children_of(self.keeper), Vec::new());
        while let Some(process) = unvisited.pop() {
            visited.extend(usage.add(process).map(|found| (process, found)));
            unvisited.extend(children_of(process));
        }
        self.lone = match visited[..] {
            [(process, (stat, cpu))] if stat.threads == 1 => Lone::open(process, stat, cpu, usage),
            _ => None,
        };
        usage
    }
}

impl Lone {
    fn open(process: Pid, stat: Stat, cpu: Duration, usage: Usage) -> Option<Lone> {
        let open = |name: &str| File::open(folder_of(process).join(name)).ok();
        Some(Lone {
            stat: open("stat")?,
            schedstat: open("schedstat")?,
            children: open(&format!("task/{}/children", process.as_raw_pid()))?,
            footprint: stat.footprint,
            cpu,
            usage,
        })
    }

    fn usage_if_unchanged(&self) -> Option<Usage> {
        let stat = Stat::parse(&read_again(&self.stat)?)?;
        if stat.footprint != self.footprint || !read_again(&self.children)?.is_empty() {
            return None;
        }
        let thread_cpu = time_on_cpu(&read_again(&self.schedstat)?);
        Some(Usage {
            cpu: self.usage.cpu + stat.cpu(thread_cpu).saturating_sub(self.cpu),
            is_busy: stat.is_busy,
            ..self.usage
        })
    }
}

impl Usage {
    /// Returns the process's state and its own CPU time, unless it has gone.
    fn add(&mut self, process: Pid) -> Option<(Stat, Duration)> {
        let folder = folder_of(process);
        let stat = Stat::read(&folder)?;
        let mut threads_cpu = Duration::ZERO;
        for thread in threads_of(process) {
            threads_cpu += time_on_cpu(&read_text(&thread.join("schedstat")));
            self.is_busy = self.is_busy || Stat::read(&thread).is_some_and(|stat| stat.is_busy);
        }
        self.cpu += stat.cpu(threads_cpu) + stat.reaped_cpu;
        self.peak_bytes += peak_resident_bytes(&folder);
        Some((stat, stat.cpu(threads_cpu)))
    }
}

#[derive(Clone, Copy)]
struct Stat {
    is_busy: bool,
    parent: i32,
    threads: u64,
    own_cpu: Duration,
    reaped_cpu: Duration,
    footprint: Footprint,
}

impl Stat {
    fn read(folder: &Path) -> Option<Stat> {
        Stat::parse(&read_text(&folder.join("stat")))
    }

    fn parse(text: &str) -> Option<Stat> {
        // The name before it may hold anything, brackets too.
        let fields: Vec<&str> = text
            .rsplit_once(')')?
            .1
            .split_whitespace()
            .take(22)
            .collect();
        let count = |at: usize| fields.get(at)?.parse::<u64>().ok();
        let time = |at: usize| {
            Some(Duration::from_millis(
                (count(at)? + count(at + 1)?) * 1_000 / rustix::param::clock_ticks_per_second(),
            ))
        };
        let (threads, pages) = (count(17)?, count(21)?);
        Some(Stat {
            is_busy: matches!(*fields.first()?, "R" | "D"),
            parent: fields.get(1)?.parse().ok()?,
            threads,
            own_cpu: time(11)?,
            reaped_cpu: time(13)?,
            footprint: [count(7)?, count(8)?, count(9)?, count(10)?, threads, pages],
        })
    }

    /// The living threads' time is exact but forgets those that have ended; `own_cpu` counts in clock ticks.
    fn cpu(&self, threads_cpu: Duration) -> Duration {
        threads_cpu.max(self.own_cpu)
    }
}

pub fn children_of(parent: Pid) -> Vec<Pid> {
    static KERNEL_LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*KERNEL_LISTS_CHILDREN {
        return children_by_search(parent);
    }
    let lists =
        threads_of(parent).filter_map(|thread| read_to_string(thread.join("children")).ok());
    lists
        .collect::<String>()
        .split_whitespace()
        .filter_map(pid)
        .collect()
}

fn children_by_search(parent: Pid) -> Vec<Pid> {
    let processes = read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| pid(entry.file_name().to_str()?));
    processes
        .filter(|&process| {
            Stat::read(&folder_of(process)).is_some_and(|stat| stat.parent == parent.as_raw_pid())
        })
        .collect()
}

fn threads_of(process: Pid) -> impl Iterator<Item = PathBuf> {
    read_dir(folder_of(process).join("task"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

fn folder_of(process: Pid) -> PathBuf {
    PathBuf::from(format!("/proc/{}", process.as_raw_pid()))
}

fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

/// Empty if the process has gone meanwhile.
fn read_text(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// The beginning of an open file, as it is now. `None` if its process has gone.
fn read_again(file: &File) -> Option<String> {
    let mut bytes = [0; 1024];
    let count = file.read_at(&mut bytes, 0).ok()?;
    Some(String::from_utf8_lossy(&bytes[..count]).into_owned())
}

fn time_on_cpu(schedstat: &str) -> Duration {
    let nanos = schedstat.split_whitespace().next();
    Duration::from_nanos(nanos.and_then(|word| word.parse().ok()).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    #[test]
    fn the_shortcut_for_a_lone_bot_misses_no_time_memory_or_child() {
        let bot = "import sys\nfor line in sys.stdin: exec(line); print(flush=True)";
        // The shell stands in for the keeper; the second command keeps it from becoming the bot.
        let mut keeper = Command::new("sh")
            .args(["-c", r#"python3 -c "$0"; true"#, bot])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut meter = Meter::new(Pid::from_child(&keeper));
        let (mut stdin, mut stdout) = (keeper.stdin.take().unwrap(), keeper.stdout.take().unwrap());
        let mut after = |code: &str| {
            writeln!(stdin, "{code}").unwrap();
            stdout.read_exact(&mut [0]).unwrap();
            (meter.read(), meter.lone.is_some())
        };
        let (start, is_lone) = after("from time import process_time as cpu; import subprocess");
        assert!(is_lone);
        after("end = cpu() + 0.1");
        let (spun, _) = after("while cpu() < end: pass");
        assert!(spun.cpu - start.cpu > Duration::from_millis(80));
        let (swollen, _) = after("len(b'x' * (50 << 20))");
        assert!(swollen.peak_bytes > 50 << 20);
        after("child = subprocess.Popen('cat', 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)");
        let (family, is_lone) = after("child.stdin.write(b'x'); child.stdout.read(1)");
        assert!(family.peak_bytes > swollen.peak_bytes && !is_lone);
        drop(stdin);
        keeper.wait().unwrap();
    }

    #[test]
    fn both_ways_find_a_child() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let ourselves = rustix::process::getpid();
        for children in [children_of(ourselves), children_by_search(ourselves)] {
            assert!(children.contains(&Pid::from_child(&child)));
        }
        child.wait().unwrap();
    }
}
