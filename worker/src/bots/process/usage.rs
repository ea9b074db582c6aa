//! What a bot and all that it started have used, as Linux's /proc tells it.

use rustix::process::Pid;
use std::fs::{read_dir, read_to_string};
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

impl Usage {
    /// Of everything below the keeper, living or dead.
    pub fn below(keeper: Pid) -> Usage {
        let mut usage = Usage::default();
        if let Some(keeper) = Stat::read(&folder_of(keeper)) {
            usage.cpu = keeper.reaped_cpu;
            usage.is_busy = keeper.is_busy;
        }
        let mut unvisited = children_of(keeper);
        while let Some(process) = unvisited.pop() {
            usage.add(process);
            unvisited.extend(children_of(process));
        }
        usage
    }

    fn add(&mut self, process: Pid) {
        let folder = folder_of(process);
        let Some(stat) = Stat::read(&folder) else {
            return;
        };
        let mut threads_cpu = Duration::ZERO;
        for thread in threads_of(process) {
            threads_cpu += Duration::from_nanos(number_after(&thread.join("schedstat"), ""));
            self.is_busy = self.is_busy || Stat::read(&thread).is_some_and(|stat| stat.is_busy);
        }
        // The first is exact but forgets threads that have ended; the second counts in clock ticks.
        self.cpu += threads_cpu.max(stat.own_cpu) + stat.reaped_cpu;
        self.peak_bytes += 1024 * number_after(&folder.join("status"), "\nVmHWM:");
    }
}

struct Stat {
    is_busy: bool,
    parent: i32,
    own_cpu: Duration,
    reaped_cpu: Duration,
}

impl Stat {
    fn read(folder: &Path) -> Option<Stat> {
        let text = read_text(&folder.join("stat"));
        // The name before it may hold anything, brackets too.
        let fields: Vec<&str> = text
            .rsplit_once(')')?
            .1
            .split_whitespace()
            .take(15)
            .collect();
        let ticks = |at: usize| fields.get(at)?.parse::<u64>().ok();
        let time = |at: usize| {
            Some(Duration::from_millis(
                (ticks(at)? + ticks(at + 1)?) * 1_000 / rustix::param::clock_ticks_per_second(),
            ))
        };
        Some(Stat {
            is_busy: matches!(*fields.first()?, "R" | "D"),
            parent: fields.get(1)?.parse().ok()?,
            own_cpu: time(11)?,
            reaped_cpu: time(13)?,
        })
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

fn number_after(file: &Path, label: &str) -> u64 {
    let text = read_text(file);
    let word = text
        .split_once(label)
        .and_then(|(_, rest)| rest.split_whitespace().next());
    word.and_then(|word| word.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::{Command, Stdio};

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
