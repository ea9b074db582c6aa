//! What the kernel tells of the processes and the memory that are left. It calls a process or a
//! thread a task.

use procfs::process::{Process, all_processes};
use procfs::{Current, LoadAverage};
use rustix::process::{Resource, getrlimit, getuid};
use std::fs;
use std::path::Path;

/// Whether the limits that can be read allow this many more tasks. A container may hide a limit.
pub fn has_free_tasks(wanted: u64) -> bool {
    fits_the_users_limit(wanted) && fits_own_cgroups(wanted)
}

/// How many processes the kernel has killed for lack of memory, since the machine began.
pub fn kills_for_memory() -> Option<i64> {
    procfs::vmstat().ok()?.remove("oom_kill")
}

fn fits_the_users_limit(wanted: u64) -> bool {
    let Some(limit) = getrlimit(Resource::Nproc).current else {
        return true;
    };
    let fits = |used: u64| used + wanted <= limit;
    // All the machine's tasks are far quicker to count than one user's.
    LoadAverage::current().is_ok_and(|load| fits(load.max.into()))
        || is_the_machines_root()
        || fits(tasks_of_this_user())
}

/// The limit binds a user who is root only inside a container.
fn is_the_machines_root() -> bool {
    let is_unchanged = |map: String| map.split_whitespace().take(2).eq(["0", "0"]);
    getuid().is_root() && fs::read_to_string("/proc/self/uid_map").map_or(true, is_unchanged)
}

fn tasks_of_this_user() -> u64 {
    let user = getuid().as_raw();
    let processes = all_processes().into_iter().flatten().flatten();
    let own = processes.filter(|process| process.uid().is_ok_and(|owner| owner == user));
    own.filter_map(|process| process.stat().ok())
        .map(|stat| stat.num_threads as u64)
        .sum()
}

fn fits_own_cgroups(wanted: u64) -> bool {
    let cgroups = Process::myself().and_then(|process| process.cgroups());
    cgroups.into_iter().flatten().all(|cgroup| {
        let top = match cgroup.hierarchy {
            0 => "/sys/fs/cgroup",
            _ if cgroup.controllers.iter().any(|name| name == "pids") => "/sys/fs/cgroup/pids",
            _ => return true,
        };
        fits_cgroup(Path::new(top), &cgroup.pathname, wanted)
    })
}

/// A cgroup is also bound by the limits of all those above it.
fn fits_cgroup(top: &Path, cgroup: &str, wanted: u64) -> bool {
    let mut levels = Path::new(cgroup.trim_start_matches('/')).ancestors();
    levels.all(|level| free_tasks_of(&top.join(level)).is_none_or(|free| free >= wanted))
}

/// `None` if the cgroup has no limit.
fn free_tasks_of(folder: &Path) -> Option<u64> {
    let number = |name: &str| -> Option<u64> {
        let text = fs::read_to_string(folder.join(name)).ok()?;
        text.trim().parse().ok()
    };
    Some(number("pids.max")?.saturating_sub(number("pids.current")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_cgroup_above_a_process_decides() {
        let top = tempfile::tempdir().unwrap();
        for (level, most, used) in [("", "900", 500), ("a", "100", 70), ("a/b", "max", 5)] {
            let folder = top.path().join(level);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("pids.max"), format!("{most}\n")).unwrap();
            fs::write(folder.join("pids.current"), format!("{used}\n")).unwrap();
        }
        let fits = |cgroup, wanted| fits_cgroup(top.path(), cgroup, wanted);
        assert!(fits("/a/b", 30) && !fits("/a/b", 31));
        // A container may see its own cgroup at the top, under a name that is not there.
        assert!(fits("/docker/1f", 400) && !fits("/docker/1f", 401));
    }
}
